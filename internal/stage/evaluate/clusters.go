package evaluate

import (
	"cmp"
	"fmt"
	"slices"

	"gossipdex/internal/batch"
	"gossipdex/internal/clustering"
	"gossipdex/internal/parallel"
	"gossipdex/internal/report/profile"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/ingest/prepare"
	"gossipdex/pkg/model"
	"gossipdex/pkg/table"
)

const (
	// mostUnnamed is the dimension past which no one coordinate without a name is worth its memory.
	mostUnnamed = 1024
	// mostClasses tells a label that numbers its classes from one that measures something.
	mostClasses = 100
)

// Clusters describes the cells of a model by the rows of a table, which it holds a few batches at a time.
func Clusters(m *model.Model, t table.Table, layout *ingest.VectorLayout) (*profile.Profiles, error) {
	if m.Recipe != nil && layout.Recipe() == nil {
		return nil, t.Errorf("it holds prepared vectors; give the table that they were made of, which has the columns and their units")
	}
	layout.Origin = m.Origin
	p := profiling{model: m, data: t, layout: layout, assigner: newAssigner(m), sizes: make([]int, len(m.Codebooks[0].Count))}
	p.findColumns()
	for b, err := range t.Batches {
		if err == nil {
			err = p.add(b)
		}
		if err != nil {
			return nil, err
		}
	}
	if slices.Max(p.sizes) == 0 {
		return nil, t.Errorf("it holds no vectors")
	}
	return p.result(), nil
}

// profiling is one pass of Clusters.
type profiling struct {
	model    *model.Model
	data     table.Table
	layout   *ingest.VectorLayout
	assigner assigner
	sizes    []int
	columns  []*profiledColumn
}

// profiledColumn is a column of the table, or a coordinate of its lists. One in the role of a Code has both tallies.
type profiledColumn struct {
	prepare.Field
	numbers    *clustering.Numbers
	categories *clustering.Categories
	// coordinate is its place in a list, or -1.
	coordinate int
	isPrepared bool
	// fault is why it could not be read. Only a column that the model does not use can have one.
	fault error
}

func (p *profiling) newColumn(field prepare.Field, known []string) *profiledColumn {
	c := &profiledColumn{Field: field, coordinate: -1}
	if field.Role == prepare.Number || field.Role == prepare.Code {
		c.numbers = clustering.NewNumbers(len(p.sizes))
	}
	if field.Role != prepare.Number {
		c.categories = clustering.NewCategories(len(p.sizes), known)
	}
	return c
}

// findColumns lists them in the table's order, and the coordinates of a list last.
func (p *profiling) findColumns() {
	p.columns = p.coordinates()
	if len(p.columns) > mostUnnamed && ingest.IsInvented(p.columns[0].Name) {
		p.columns = nil
	}
	for _, field := range p.layout.OtherFields(p.data) {
		p.columns = append(p.columns, p.newColumn(field, nil))
	}
	places := map[string]int{}
	for i, name := range p.data.Schema.Names() {
		places[name] = i
	}
	place := func(c *profiledColumn) int {
		if i, found := places[c.Name]; found {
			return i
		}
		return len(places)
	}
	slices.SortStableFunc(p.columns, func(a, b *profiledColumn) int { return place(a) - place(b) })
}

func (p *profiling) coordinates() (columns []*profiledColumn) {
	switch recipe := p.layout.Recipe(); {
	case recipe != nil:
		for i, field := range recipe.Fields() {
			columns = append(columns, p.newColumn(field, recipe.Columns[i].Categories))
			columns[i].isPrepared = true
		}
	case p.layout.IsWide:
		for _, name := range p.layout.Columns {
			columns = append(columns, p.newColumn(prepare.Field{Name: name, Role: prepare.Number}, nil))
		}
	default:
		names := p.layout.Space.Columns
		for j := range min(p.model.VectorType().Dim, max(len(names), mostUnnamed+1)) {
			field := prepare.Field{Name: ingest.InventedName(j), Role: prepare.Number}
			if j < len(names) {
				field.Name = names[j]
			}
			columns = append(columns, p.newColumn(field, nil))
			columns[j].coordinate = j
		}
	}
	return columns
}

func (p *profiling) add(b table.Batch) error {
	v, err := p.layout.Read(b)
	if err := cmp.Or(err, p.model.VectorType().Accept(p.layout.Type(p.data))); err != nil || v.Rows() == 0 {
		return err
	}
	words := p.assigner.assign(v.Matrix)
	byRow := clustering.MembersOf(words, v.Offsets, len(p.sizes))
	byVector := byRow
	if p.layout.IsBags {
		byVector = clustering.MembersOf(words, batch.Range(len(words)+1), len(p.sizes))
	}
	for _, cluster := range byRow {
		p.sizes[cluster.Word] += len(cluster.Rows)
	}
	parallel.For(len(p.columns), func(_, i int) {
		switch c := p.columns[i]; {
		case c.isPrepared:
			c.add(v.Cells[c.Name], byRow)
		case c.coordinate >= 0:
			c.add(coordinateCells(v, c.coordinate, p.layout.Origin), byVector)
		default:
			c.read(b, p.data.Meta.Numerals, byRow)
		}
	})
	return nil
}

func coordinateCells(v ingest.Vectors, j int, origin []float64) prepare.Cells {
	values := make([]float64, v.Rows())
	for i := range values {
		if v.IsBytes() {
			values[i] = float64(v.Bytes[i*v.Dim+j])
		} else {
			values[i] = float64(v.Floats[i*v.Dim+j])
		}
		if origin != nil {
			values[i] += origin[j]
		}
	}
	return prepare.Cells{Values: values}
}

func (c *profiledColumn) read(b table.Batch, numerals table.Numerals, members clustering.Members) {
	if c.fault != nil || c.numbers == nil && c.categories.IsSpent() {
		return
	}
	var cells prepare.Cells
	cells, c.fault = ingest.ReadCells(b.Column(c.Name), c.Role, numerals)
	if c.fault == nil {
		c.add(cells, members)
	}
}

func (c *profiledColumn) add(cells prepare.Cells, members clustering.Members) {
	if c.numbers != nil {
		c.numbers.Add(cells, members)
	}
	if c.categories != nil {
		c.categories.Add(cells, members)
	}
}

// traits has none for text that names the rows rather than groups them.
func (c *profiledColumn) traits() (traits []clustering.Trait) {
	if c.categories != nil && (c.numbers == nil || c.categories.Distinct() <= mostClasses) {
		traits = c.categories.Traits()
	}
	if traits == nil && c.numbers != nil {
		traits = c.numbers.Traits()
	}
	return traits
}

func (p *profiling) result() *profile.Profiles {
	result := &profile.Profiles{Sizes: p.sizes}
	var distinct []string
	for _, c := range p.columns {
		switch traits := c.traits(); {
		case c.fault != nil:
			result.Notes = append(result.Notes, fmt.Sprintf("%v; the column is left out", c.fault))
		case traits == nil:
			distinct = append(distinct, c.Name)
		default:
			result.Columns = append(result.Columns, profile.Column{Name: c.Name, Traits: traits})
		}
	}
	if distinct != nil {
		result.Notes = append(result.Notes, fmt.Sprintf("%s: leaving out %s, whose values are nearly all distinct or over %d in number",
			p.data.Name, table.Abridge(distinct), clustering.MostValues))
	}
	return result
}
