package encode

import (
	"cmp"

	"gossipdex/internal/collection"
	"gossipdex/pkg/model"
	"gossipdex/pkg/search"
	"gossipdex/pkg/table"
	"gossipdex/pkg/vec"
	"gossipdex/pkg/wire"
)

// Project gives each vector's coordinates along the axes of a PCA. Under a cosine they are stored as
// bytes unless asFloats is set. Under the other metrics they have no fixed range, so they are always floats.
func Project(in Source, p *model.Projection, asFloats bool) (table.Table, error) {
	var err error
	in.Table, err = collection.WithoutCells(in.Table)
	if err := cmp.Or(err, collection.RefuseBags(in.Table, in.Layout)); err != nil {
		return table.Table{}, err
	}
	in.Layout.Origin = p.Origin
	metric := p.Metric
	switch {
	case metric.IsAngular() && asFloats:
		metric = search.Cosine
	case metric.IsAngular():
		metric = search.Cosine128
	}
	meta := in.meta(table.KindVectors, p.Meta, map[string]any{"projected_bytes": metric == search.Cosine128})
	meta.Similarity = string(metric)
	meta.Space.Fingerprint = fingerprint(func(e *wire.Encoder) {
		e.String(string(p.Metric + metric))
		e.String(p.Meta.Space.String())
		e.Float64s(p.Origin...)
		e.Float32s(p.Mean...)
		e.Float32s(p.Axes.Floats...)
		e.Float32s(p.Scales()...)
	}).String()
	return in.stream(transform{meta, p.VectorType(), max(1, table.BatchBytes/4/p.Axes.Dim), func(c chunk) ([]table.Column, error) {
		short := p.Project(c.vectors.Matrix)
		if metric == search.Cosine128 {
			bytes := make([]uint8, len(short.Floats))
			search.ToBytes(bytes, short.Floats)
			short = vec.Matrix{Dim: short.Dim, Bytes: bytes}
		}
		return []table.Column{table.NewVectors(table.Vector, short)}, nil
	}})
}
