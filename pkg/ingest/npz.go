package ingest

import (
	"cmp"
	"fmt"
	"iter"
	"path"
	"slices"
	"strings"

	"gossipdex/internal/files"
	"gossipdex/pkg/table"
)

const npzExtension = ".npz"

// usualNames are the columns that arrays of these names stand for.
var usualNames = map[string]string{"id": table.ID, "ids": table.ID, "label": table.Label, "labels": table.Label}

// arrayColumn is one array of an .npz file, or a numbered series of .npy files.
type arrayColumn struct {
	name    string
	members []files.Member
	// lengths are the members' counts of rows.
	lengths    []int
	hasVectors bool
	// err is why the array cannot be read, which matters only if it is wanted.
	err error
}

// arrayColumns returns nil unless the members are arrays that stand side by side, as in an .npz file or
// where ids.npy lies beside the vectors.
func (f folder) arrayColumns(members []files.Member) ([]*arrayColumn, error) {
	if slices.ContainsFunc(members, func(m files.Member) bool { return files.Extension(m.Name) != ".npy" }) {
		return nil, nil
	}
	isNPZ := files.Extension(f.name) == npzExtension || members[0].Name == "arr_0.npy"
	var columns []*arrayColumn
	byName := map[string]*arrayColumn{}
	for _, m := range members {
		name := arrayName(m)
		if isNPZ {
			name = strings.TrimSuffix(m.Name, ".npy")
		}
		var h array
		err := m.Use(func(in *files.Input) (err error) {
			h, err = readColumnHeader(m, in)
			return err
		})
		if err == nil && len(h.shape) == 0 {
			continue // a scalar describes the whole
		}
		if h.shape == nil {
			return nil, err
		}
		if byName[name] == nil {
			byName[name] = &arrayColumn{name: name}
			columns = append(columns, byName[name])
		}
		c := byName[name]
		c.members = append(c.members, m)
		c.lengths = append(c.lengths, h.shape[0])
		c.hasVectors = c.hasVectors || len(h.shape) > 1
		c.err = cmp.Or(c.err, err)
	}
	if !isNPZ && len(columns) == 1 && columns[0].hasVectors && columns[0].name != f.options.VectorColumn {
		return nil, nil
	}
	return columns, nil
}

// arrayName is the series of an .npy file. One that has only a number, as ids/0.npy, takes its folder's.
func arrayName(m files.Member) string {
	parent := path.Base(path.Dir(m.Name))
	if parent == "." || strings.Contains(parent, "=") {
		parent = ""
	}
	return cmp.Or(series(m), serial.ReplaceAllString(parent, ""), table.Vector)
}

// readColumnHeader takes ids or labels of the shape (n, 1) as a plain column.
func readColumnHeader(m files.Member, in *files.Input) (array, error) {
	h, err := readNPYHeader(in)
	if usualNames[arrayName(m)] != "" && len(h.shape) == 2 && h.shape[1] == 1 {
		h.shape = h.shape[:1]
	}
	return h, files.WithPath(m.Path, err)
}

// readArrays makes a table with a column for each array. --vector-column chooses among several arrays
// of vectors, and then leaves out the arrays that cannot be of the same rows.
func (f folder) readArrays(columns []*arrayColumn) (table.Table, error) {
	lead, err := f.leadingArray(columns)
	if err != nil {
		return table.Table{}, err
	}
	isChosen := f.options.VectorColumn != ""
	vectors, err := f.readColumn(lead)
	if err != nil {
		return table.Table{}, err
	}
	for _, c := range columns {
		usual := usualNames[strings.ToLower(c.name)]
		isAligned := c.err == nil && areAligned(c.lengths, lead.lengths)
		switch {
		case c == lead || !isAligned && isChosen && usual == "":
			continue
		case c.err != nil:
			return table.Table{}, c.err
		case !isAligned:
			return table.Table{}, fmt.Errorf("%s: its rows (%d) are not those of %s (%d); %s", c.members[0].Path, sum(c.lengths), lead.members[0].Name,
				sum(lead.lengths), "--vector-column leaves out such arrays, except ids and labels")
		}
		if err := checkPaired(c.members, lead.members); err != nil {
			return table.Table{}, err
		}
		if usual != "" && c.name != f.options.IDColumn && !slices.ContainsFunc(columns, func(c *arrayColumn) bool { return c.name == usual }) {
			c.name = usual
		}
		more, err := f.readColumn(c)
		if err != nil {
			return table.Table{}, err
		}
		vectors = beside(vectors, more)
	}
	return vectors, nil
}

// areAligned reports whether two series cover the same rows: shard by shard, unless one is a single file.
func areAligned(a, b []int) bool {
	return slices.Equal(a, b) || min(len(a), len(b)) == 1 && sum(a) == sum(b)
}

// checkPaired returns an error unless two aligned series are numbered alike.
func checkPaired(a, b []files.Member) error {
	if len(a) != len(b) { // one is a single file
		return nil
	}
	theirs := serialNumbers(b)
	for i, mine := range serialNumbers(a) {
		if !slices.Equal(mine, theirs[i]) {
			return fmt.Errorf("%s: it would go with %s, which has another number; number the two series alike", a[i].Path, b[i].Name)
		}
	}
	return nil
}

// serialNumbers returns the numbers in each member's name, without those that all share, as in emb768_0.
func serialNumbers(members []files.Member) [][]string {
	all := make([][]string, len(members))
	for i, m := range members {
		for _, digits := range digitRun.FindAllString(m.Name, -1) {
			all[i] = append(all[i], strings.TrimLeft(digits, "0"))
		}
	}
	for place, number := range slices.Backward(slices.Clone(all[0])) {
		if slices.ContainsFunc(all, func(numbers []string) bool { return place >= len(numbers) || numbers[place] != number }) {
			continue
		}
		for i := range all {
			all[i] = slices.Delete(all[i], place, place+1)
		}
	}
	return all
}

func sum(lengths []int) (total int) {
	for _, length := range lengths {
		total += length
	}
	return total
}

// leadingArray returns the vectors whose rows the table has. If no flag names them, they get the
// name that they would have in an .npy file.
func (f folder) leadingArray(columns []*arrayColumn) (*arrayColumn, error) {
	var candidates []*arrayColumn
	var names []string
	for _, c := range columns {
		if c.hasVectors && c.name == f.options.VectorColumn {
			return c, c.err
		}
		if c.hasVectors {
			candidates = append(candidates, c)
			names = append(names, c.name)
		}
	}
	switch {
	case len(candidates) == 0:
		return nil, cmp.Or(columns[0].err, fmt.Errorf("%s: none of its arrays has the shape (rows, dimension); numpy.stack makes one of many vectors", f.name))
	case len(candidates) > 1:
		if slices.ContainsFunc(candidates, func(c *arrayColumn) bool { return !areAligned(c.lengths, candidates[0].lengths) }) {
			return nil, fmt.Errorf("%s: the arrays %s all hold vectors; choose one with --vector-column, or %s", f.name, table.Abridge(names), nameTheFiles)
		}
	default:
		candidates[0].name = ""
	}
	return candidates[0], candidates[0].err
}

func (f folder) readColumn(c *arrayColumn) (table.Table, error) {
	if err := checkOneSet(c.members); err != nil {
		return table.Table{}, files.WithPath(f.name, err)
	}
	return f.stack(c.members, func(m files.Member, in *files.Input) (table.Table, error) {
		h, err := readColumnHeader(m, in)
		if err == nil && (len(h.shape) == 0 || len(h.shape) == 1 && c.hasVectors) {
			err = files.WithPath(m.Path, h.wrongShape())
		}
		if err != nil {
			return table.Table{}, err
		}
		h.name = c.name
		t, err := h.read(source{Input: in, name: m.Path})
		if err != nil {
			return table.Table{}, err
		}
		return withPartitionKeys(t, m.Name, f.options)
	})
}

// beside returns t with the columns of more, which has as many rows.
func beside(t, more table.Table) table.Table {
	batches := t.Batches
	t.Schema = t.Schema.With(more.Schema.Columns()...)
	t.Batches = func(yield func(table.Batch, error) bool) {
		next, stop := iter.Pull2(more.Batches)
		defer stop()
		side := rowReader{Table: more, next: next}
		for b, err := range batches {
			var rows table.Batch
			if err == nil {
				rows, err = side.read(b.Rows())
			}
			if !yield(b.With(rows.Columns()...), err) || err != nil {
				return
			}
		}
	}
	return t
}

// rowReader cuts a table into batches of any sizes.
type rowReader struct {
	table.Table
	next    func() (table.Batch, error, bool)
	pending table.Batch
	used    int
}

func (r *rowReader) read(wanted int) (table.Batch, error) {
	parts := []table.Batch{r.Schema}
	for wanted > 0 {
		if r.used == r.pending.Rows() {
			b, err, found := r.next()
			if err != nil || !found {
				return table.Batch{}, cmp.Or(err, r.Errorf("%w", errChanged))
			}
			r.pending = b
			r.used = 0
		}
		n := min(wanted, r.pending.Rows()-r.used)
		parts = append(parts, r.pending.Slice(r.used, r.used+n))
		r.used += n
		wanted -= n
	}
	return table.Concat(parts)
}
