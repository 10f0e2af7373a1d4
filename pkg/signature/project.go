package signature

import (
	"cmp"
	"math"

	"gossipdex/internal/collection"
	"gossipdex/internal/linalg"
	"gossipdex/pkg/kernel"
	"gossipdex/pkg/model"
	"gossipdex/pkg/search"
	"gossipdex/pkg/table"
	"gossipdex/pkg/vec"
	"gossipdex/pkg/wire"
)

// Project gives each vector's coordinates along the axes of a PCA. Under a cosine they are cut to unit
// length, and stored as bytes unless asFloats is set; a zero vector stays one. Under the other metrics
// lengths count and have no fixed range, so they are always floats.
func Project(in Source, p *model.Projection, asFloats bool) (table.Table, error) {
	var err error
	in.Table, err = collection.WithoutCells(in.Table)
	if err = cmp.Or(err, in.RequireVectors()); err != nil {
		return table.Table{}, err
	}
	metric, scales := p.Metric(), whiteningScales(p)
	if metric.IsAngular() {
		if metric = search.Cosine128; asFloats {
			metric = search.Cosine
		}
	}
	meta := in.meta(table.KindVectors, p.Meta, map[string]any{"projected_bytes": metric == search.Cosine128})
	meta.Similarity, meta.Space.Fingerprint = string(metric), fingerprint(func(e *wire.Encoder) {
		e.String(string(p.Metric() + metric))
		e.String(p.Meta.Space.String())
		e.Float32s(p.Mean...)
		e.Float32s(p.Axes.Floats...)
		e.Float32s(scales...)
	}).String()
	return in.stream(transform{meta, p.Accept, max(1, table.BatchBytes/4/p.Axes.Dim), func(l lot) ([]table.Column, error) {
		short := project(l.vectors.Matrix, p, scales)
		if metric == search.Cosine128 {
			bytes := make([]uint8, len(short.Floats))
			search.ToBytes(bytes, short.Floats)
			short = vec.Matrix{Dim: short.Dim, Bytes: bytes}
		}
		return []table.Column{table.NewVectors(table.Vector, short)}, nil
	}})
}

// whiteningScales gives what each coordinate is multiplied by.
func whiteningScales(p *model.Projection) []float32 {
	const floor = 1e-6 // of the first variance; an axis with less is mostly rounding error
	scales := make([]float32, len(p.Variances))
	for i, variance := range p.Variances {
		if variance > 0 {
			scales[i] = float32(math.Pow(max(float64(variance), floor*float64(p.Variances[0])), -p.Whitening/2))
		}
	}
	return scales
}

func project(x vec.Matrix, p *model.Projection, scales []float32) vec.Matrix {
	metric, short := p.Metric(), linalg.Zeros(x.Rows(), len(scales))
	if x = metric.Values(x); metric.IsAngular() {
		x = linalg.UnitRows(x)
	}
	kernel.Dots(centred(x, p.Mean), p.Axes, short.Floats)
	for i := range x.Rows() {
		row := short.Row(i)
		for j, scale := range scales {
			row[j] *= scale
		}
		if !metric.IsAngular() {
			continue
		}
		if linalg.Normalise(row); linalg.IsZero(x.Row(i)) {
			clear(row) // or it would be minus the mean, and match every other empty image
		}
	}
	return short
}
