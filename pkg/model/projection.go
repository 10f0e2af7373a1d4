package model

import (
	"cmp"
	"encoding/json"
	"slices"

	"gossipdex/pkg/ingest"
	"gossipdex/pkg/search"
	"gossipdex/pkg/table"
	"gossipdex/pkg/vec"
)

// KindProjection is the kind of a PCA model's table.
const KindProjection table.Kind = "pca"

// Columns of that table, beside table.Vector.
const (
	componentColumn = "component"
	varianceColumn  = "variance"
	// meanComponent numbers the row that holds the mean and the total variance.
	meanComponent = -1
)

// Projection is the outcome of a principal component analysis.
type Projection struct {
	// Name is the file that it came from.
	Name string
	// Meta.Similarity is the metric that it serves. Under a cosine it applies to unit vectors.
	Meta table.Meta
	Mean []float32
	// Axes are orthonormal, or zero past the rank of the data. Variances has the data's along each.
	Axes      vec.Matrix
	Variances []float32
	// Total is the variance in all directions together.
	Total float32
	// Whitening is the share of the way, from 0 to 1, by which the variances are to be evened out.
	Whitening float64
	Training  Training
}

// projectionDetails is the JSON in a Projection's metadata.
type projectionDetails struct {
	Training
	Whitening float64 `json:"whitening"`
}

// Metric is the similarity of the vectors that it takes.
func (p *Projection) Metric() search.Metric { return search.Metric(p.Meta.Similarity) }

// Rank is the number of axes along which the data varies.
func (p *Projection) Rank() int {
	return len(slices.DeleteFunc(slices.Clone(p.Variances), func(v float32) bool { return v == 0 }))
}

// Kept is the share of the total variance that lies along the axes.
func (p *Projection) Kept() (share float64) {
	for _, v := range p.Variances {
		share += float64(v) / float64(p.Total)
	}
	return min(share, 1)
}

// Accept returns an error unless the vectors of t are of the kind that it was learnt on.
func (p *Projection) Accept(t table.Table, layout *ingest.VectorLayout) error {
	return table.VectorType{Name: p.Name, Dim: p.Axes.Dim, Space: p.Meta.Space}.Accept(layout.Type(t))
}

// Table has a row for the mean, and then one for each axis.
func (p *Projection) Table() (_ table.Table, err error) {
	meta := p.Meta
	meta.Kind, meta.IDColumn = KindProjection, ""
	meta.Details, err = json.Marshal(projectionDetails{p.Training, p.Whitening})
	components := []int32{meanComponent}
	for i := range p.Variances {
		components = append(components, int32(i))
	}
	return table.Of(meta, table.NewBatch(
		table.NewNumbers(componentColumn, components),
		table.NewVectors(table.Vector, vec.Matrix{Dim: p.Axes.Dim, Floats: slices.Concat(p.Mean, p.Axes.Floats)}),
		table.NewNumbers(varianceColumn, slices.Concat([]float32{p.Total}, p.Variances)),
	)), err
}

// ReadProjection loads what Projection.Table wrote. It needs the metadata, which says how to apply it.
func ReadProjection(t table.Table) (*Projection, error) {
	if t.Meta.Kind != KindProjection {
		return nil, t.WrongKind("a PCA model", "gossiptrain pca did not write it as Arrow or Parquet")
	}
	var details projectionDetails
	err := json.Unmarshal(t.Meta.Details, &details)
	if err != nil || details.Whitening < 0 || details.Whitening > 1 || !slices.Contains(search.Metrics, search.Metric(t.Meta.Similarity)) {
		return nil, t.Errorf("damaged metadata: it does not say how to project")
	}
	all, err := t.ReadAll()
	if err != nil {
		return nil, err
	}
	components, componentsErr := table.Numbers[int32](all.Column(componentColumn))
	variances, variancesErr := table.Numbers[float32](all.Column(varianceColumn))
	vectors, err := all.Column(table.Vector).Vectors()
	if err = cmp.Or(componentsErr, variancesErr, err); err != nil {
		return nil, err
	}
	for row, component := range components {
		if int(component) != meanComponent+row || !isVariance(variances[row]) {
			return nil, all.Errorf(row, "a PCA model numbers its rows from %d, and has no negative variance", meanComponent)
		}
	}
	if all.Rows() < 2 || variances[0] == 0 {
		return nil, t.Errorf("the PCA model has no axes")
	}
	vectors = vectors.Widened()
	return &Projection{
		Name: t.Name, Meta: t.Meta, Mean: vectors.Row(0), Axes: vectors.Slice(1, vectors.Rows()),
		Variances: variances[1:], Total: variances[0], Whitening: details.Whitening, Training: details.Training,
	}, nil
}
