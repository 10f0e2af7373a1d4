package model

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"

	"gossipdex/pkg/ingest"
	"gossipdex/pkg/ingest/prepare"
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
	// Origin is as for a Model: the mean is about it, and the table holds the true one.
	Origin []float64
	// Recipe is as for a Model.
	Recipe *prepare.Recipe
	pca.Model
	Training Training
}

// projectionDetails is the JSON in a Projection's metadata.
type projectionDetails struct {
	details
	Whitening    float64 `json:"whitening"`
	HasFaintAxes bool    `json:"faint_axes,omitempty"`
	Noise        float32 `json:"noise,omitempty"`
}

// VectorType describes the vectors that the PCA was learnt on.
func (p *Projection) VectorType() table.VectorType {
	return table.VectorType{Name: p.Name, Dim: p.Axes.Dim, Space: p.Meta.Space}
}

// Input is as for a Model.
func (p *Projection) Input(options ingest.Options) ingest.Options {
	options.Recipe = p.Recipe
	return options
}

// Table has a row for the mean, and then one for each axis.
func (p *Projection) Table() (_ table.Table, err error) {
	meta := p.Meta
	meta.Kind, meta.IDColumn, meta.Similarity = KindProjection, "", string(p.Metric)
	meta.Details, err = json.Marshal(projectionDetails{details{p.Training, p.Origin, p.Recipe}, p.Whitening, p.HasFaintAxes, p.Noise})
	components := []int32{meanComponent}
	for i := range p.Variances {
		components = append(components, int32(i))
	}
	vectors := table.NewVectors(table.Vector, p.mean().Clone().Append(p.Axes))
	if p.Origin != nil {
		vectors = table.NewFixedLists(table.Vector, table.NewNumbers("", p.rows()), p.Axes.Dim)
	}
	return table.Of(meta, table.NewBatch(
		table.NewNumbers(componentColumn, components),
		vectors,
		table.NewNumbers(varianceColumn, slices.Concat([]float32{p.Total}, p.Variances)),
	)), err
}

func (p *Projection) mean() vec.Matrix { return vec.Matrix{Dim: p.Axes.Dim, Floats: p.Mean} }

// rows has the true mean, and then the axes.
func (p *Projection) rows() []float64 { return append(p.mean().Plus(p.Origin), p.Axes.Plus(nil)...) }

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
	mean, err := (&table.Narrowing{Origin: details.Origin}).Vectors(all.Slice(0, 1).Column(table.Vector))
	if err != nil || details.Origin != nil && len(details.Origin) != mean.Dim {
		return nil, t.Errorf("damaged metadata: the origin does not fit the mean")
	}
	return &Projection{Name: t.Name, Meta: t.Meta, Origin: details.Origin, Recipe: details.Recipe, Training: details.Training, Model: pca.Model{
		Metric: metric, Mean: mean.Widened().Floats, Axes: vectors.Widened().Slice(1, vectors.Rows()),
		Variances: variances[1:], Total: variances[0], Whitening: details.Whitening, HasFaintAxes: details.HasFaintAxes, Noise: details.Noise,
	}}, nil
}
