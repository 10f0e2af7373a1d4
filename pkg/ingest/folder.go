package ingest

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"unique"

	"gossipdex/internal/files"
	"gossipdex/internal/parallel"
	"gossipdex/pkg/table"
)

// folder is a folder, or a tar or zip archive, whose files are the shards of one table. shards.go says
// which files those are. Each is opened once for its columns and again for its rows, so that thousands
// take no more descriptors or buffers than a few.
type folder struct {
	name    string
	options Options
}

func isArchive(s source) bool { return s.IsArchive() }

func readArchive(s source) (table.Table, error) {
	return folder{name: s.name, options: s.options}.read(s.Members(s.name))
}

// read makes one table of the members. If any is a .siftgeo file, only those count, and they stream.
func (f folder) read(members iter.Seq2[files.Member, error]) (table.Table, error) {
	var all []files.Member
	next, stop := iter.Pull2(members)
	for m, err, more := next(); more; m, err, more = next() {
		if err == nil && isSiftgeoMember(m) {
			return readSiftgeo(f.name, func(yield func(files.Member, error) bool) {
				defer stop()
				for more && yield(m, err) {
					m, err, more = next()
				}
			}), nil
		}
		if err == nil && !isSidecar(m) {
			m, err = m.Kept()
		}
		if err != nil {
			stop()
			return table.Table{}, err
		}
		all = append(all, m)
	}
	shards, err := findShards(all, f.options.IDs)
	if err != nil {
		return table.Table{}, files.WithPath(f.name, err)
	}
	if names := passedOver(all, shards, f.options.IDs); len(names) > 0 {
		f.options.note("%s: passing over %d of its files: %s", f.name, len(names), table.Abridge(names))
	}
	t, err := f.readShards(shards)
	t.Name = f.name
	return t, err
}

func (f folder) readShards(shards []files.Member) (table.Table, error) {
	columns, err := f.arrayColumns(shards)
	if err != nil {
		return table.Table{}, err
	}
	if columns != nil {
		return f.readArrays(columns)
	}
	if err := checkOneSet(shards); err != nil {
		return table.Table{}, files.WithPath(f.name, err)
	}
	return f.stack(shards, f.readShard)
}

func (f folder) readShard(m files.Member, in *files.Input) (table.Table, error) {
	if in.IsArchive() && (files.Extension(m.Name) != npzExtension || files.Extension(f.name) == npzExtension) {
		return table.Table{}, fmt.Errorf("%s: it is an archive within a folder or an archive; name it by itself", m.Path)
	}
	t, err := readAnyFormat(m.Path, in, f.options)
	if err != nil {
		return table.Table{}, err
	}
	return withPartitionKeys(t, m.Name, f.options)
}

// shardReader makes the table of a member's content.
type shardReader func(files.Member, *files.Input) (table.Table, error)

// shard is a table that is not open.
type shard struct {
	table.Table
	member files.Member
	// columns spells out the schema.
	columns string
	isCSV   bool
}

// stack returns the rows of the members, one after another.
func (f folder) stack(members []files.Member, read shardReader) (table.Table, error) {
	var tables []table.Table
	var first, last shard
	describe := func(m files.Member) (shard, error) { return describeShard(m, read) }
	for s, err := range parallel.Map(parallel.Items(members), parallel.Workers(), describe) {
		switch {
		case err != nil:
			return table.Table{}, err
		case s.Batches == nil:
			continue
		case tables == nil:
			first = s
		case s.columns == last.columns && maps.Equal(s.Meta.Numerals, last.Meta.Numerals):
			s.Schema = last.Schema // those of wide tables add up
			s.Meta.Numerals = last.Meta.Numerals
		}
		if err := first.accept(s, f.options.Header); err != nil {
			return table.Table{}, err
		}
		tables = append(tables, s.Table)
		last = s
	}
	if tables == nil {
		return table.Table{}, files.WithPath(f.name, ErrEmpty)
	}
	all, err := table.Join(tables)
	if err != nil {
		return table.Table{}, err
	}
	return all.AsOneInput(), nil
}

// describeShard returns a table that opens m again for its batches. It has none if m is empty text,
// which is what Spark and partition write for no rows.
func describeShard(m files.Member, read shardReader) (shard, error) {
	var t table.Table
	var isCSV bool
	err := m.Use(func(in *files.Input) (err error) {
		isCSV = !binaryName.MatchString(m.Name) && startsLikeCSV(in)
		t, err = read(m, in)
		return err
	})
	if errors.Is(err, ErrEmpty) && !binaryName.MatchString(m.Name) {
		return shard{}, nil
	}
	if err != nil {
		return shard{}, err
	}
	columns := spellColumns(t.Schema)
	t.Batches = shardBatches(m, read, unique.Make(columns))
	return shard{t, m, columns, isCSV}, nil
}

func startsLikeCSV(in *files.Input) bool {
	head, _ := in.Head(8) // the reader reports the error
	return !table.IsArrow(head) && !table.IsParquet(head) && !bytes.HasPrefix(bytes.TrimLeft(head, "\ufeff \t\r\n"), []byte("{"))
}

var errChanged = errors.New("it changed while the folder was being read")

func shardBatches(m files.Member, read shardReader, columns unique.Handle[string]) iter.Seq2[table.Batch, error] {
	return func(yield func(table.Batch, error) bool) {
		err := m.Use(func(in *files.Input) error {
			t, err := read(m, in)
			if err != nil {
				return err
			}
			if spellColumns(t.Schema) != columns.Value() {
				return files.WithPath(m.Path, errChanged)
			}
			t.Batches(yield)
			return nil
		})
		if err != nil {
			yield(table.Batch{}, err)
		}
	}
}

func spellColumns(schema table.Batch) string {
	var text strings.Builder
	for _, c := range schema.Columns() {
		fmt.Fprintln(&text, c.Name(), c.Type())
	}
	return text.String()
}

// accept returns an error unless other can be a shard of the same table. Within a numbered series,
// columns may come and go, as they do in JSON Lines and in tables that grow over years.
func (s shard) accept(other shard, header Header) error {
	if s.Name == other.Name {
		return nil
	}
	if kind := other.Meta.Kind; kind == table.KindIndex || kind == table.KindCodebook {
		return other.Errorf("it is a whole %s, and no shard of one table with %s; %s", kind, s.member.Name, nameTheFiles)
	}
	if s.columns == other.columns {
		return nil
	}
	mine := s.Schema.Without(table.UnnamedIndex).Names()
	theirColumns := other.Schema.Without(table.UnnamedIndex)
	theirs := theirColumns.Names()
	added := theirColumns.Without(mine...).Names()
	if len(added) == 0 && len(mine) == len(theirs) {
		return nil
	}
	difference := fmt.Sprintf("its columns (%s) are not those of %s (%s)", table.Abridge(theirs), s.member.Name, table.Abridge(mine))
	isHeaderGuessed := header != HeaderYes && header != HeaderNo && (s.mayLackHeader() || other.mayLackHeader())
	switch {
	case isHeaderGuessed:
		return other.Errorf("%s; say whether the files have headers with --header yes or --header no, or %s", difference, nameTheFiles)
	case len(added) < len(theirs) && series(s.member) == series(other.member):
		return nil
	}
	return other.Errorf("%s; %s", difference, nameTheFiles)
}

// mayLackHeader reports whether the names of the columns were invented, or could be a row of words.
func (s shard) mayLackHeader() bool {
	names := s.Schema.Names()
	isInvented := func(name string) bool { return strings.HasPrefix(name, inventedPrefix) }
	return s.isCSV && (slices.ContainsFunc(names, isInvented) || !slices.ContainsFunc(names, isReserved))
}
