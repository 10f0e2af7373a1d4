package model

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"

	"gossipdex/pkg/pca"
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

// Projection is a PCA, with the record of how it was learnt.
type Projection struct {
	// Name is the file that it came from.
	Name string
	Meta table.Meta
	pca.Model
	Training Training
}

// projectionDetails is the JSON in a Projection's metadata.
type projectionDetails struct {
	Training
	Whitening float64 `json:"whitening"`
}

// VectorType describes the vectors that the PCA was learnt on.
func (p *Projection) VectorType() table.VectorType {
	return table.VectorType{Name: p.Name, Dim: p.Axes.Dim, Space: p.Meta.Space}
}

// Table has a row for the mean, and then one for each axis.
func (p *Projection) Table() (_ table.Table, err error) {
	meta := p.Meta
	meta.Kind, meta.IDColumn, meta.Similarity = KindProjection, "", string(p.Metric)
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
	metric := search.Metric(t.Meta.Similarity)
	err := json.Unmarshal(t.Meta.Details, &details)
	if err != nil || details.Whitening < 0 || details.Whitening > 1 || !slices.Contains(search.Metrics, metric) {
		return nil, t.Errorf("damaged metadata: it does not say how to project")
	}
	all, err := t.ReadAll()
	if err != nil {
		return nil, err
	}
	components, componentsErr := table.Numbers[int32](all.Column(componentColumn))
	variances, variancesErr := table.Numbers[float32](all.Column(varianceColumn))
	vectors, err := all.Column(table.Vector).Vectors()
	if err := cmp.Or(componentsErr, variancesErr, err); err != nil {
		return nil, err
	}
	for row, component := range components {
		if int(component) != meanComponent+row || !(variances[row] >= 0 && variances[row] <= math.MaxFloat32) {
			return nil, all.Errorf(row, "a PCA model numbers its rows from %d, and has no negative variance", meanComponent)
		}
	}
	if all.Rows() < 2 || variances[0] == 0 {
		return nil, t.Errorf("the PCA model has no axes")
	}
	vectors = vectors.Widened()
	return &Projection{Name: t.Name, Meta: t.Meta, Training: details.Training, Model: pca.Model{
		Metric: metric, Mean: vectors.Row(0), Axes: vectors.Slice(1, vectors.Rows()),
		Variances: variances[1:], Total: variances[0], Whitening: details.Whitening,
	}}, nil
}
