package partition

import (
	"math/rand/v2"

	"gossipdex/pkg/ingest"
	"gossipdex/pkg/kernel"
	"gossipdex/pkg/kmeans"
	"gossipdex/pkg/table"
	"gossipdex/pkg/vec"
)

// The cells only need to be compact, so they are learnt quickly, on a sample.
const (
	samplePerNode = 32
	minimumSample = 4096
	clusterPasses = 10
)

// byCluster learns a cell for each node in a first pass, and returns the table for the second.
func byCluster(t table.Table, o Options, rng *rand.Rand) (table.Table, placer, error) {
	sample := reservoir{capacity: max(minimumSample, samplePerNode*o.Nodes), rng: rng}
	o.Vectors.Chooses = true
	t, err := t.Spool(func(b table.Batch) error {
		points, err := rowPoints(b, o.Vectors)
		sample.add(points)
		return err
	})
	if err != nil {
		return table.Table{}, nil, err
	}
	var quantizer *kernel.Quantizer
	if sample.seen > 0 {
		words, err := sample.cluster(o.Nodes)
		if err != nil {
			return table.Table{}, nil, t.Errorf("%w", err)
		}
		quantizer = kernel.NewQuantizer(words)
	}
	return t, func(b table.Batch) ([]uint32, error) {
		points, err := rowPoints(b, o.Vectors)
		cells := make([]int32, b.Rows())
		nodes := make([]uint32, b.Rows())
		if points.Rows() > 0 {
			quantizer.Nearest(points, cells, nil)
		}
		for row, cell := range cells {
			nodes[row] = uint32(cell)
		}
		return nodes, err
	}, nil
}

// rowPoints returns one point a row: its vector, or the mean of its bag.
func rowPoints(b table.Batch, layout *ingest.VectorLayout) (vec.Matrix, error) {
	v, err := layout.Read(b)
	if err != nil || !layout.IsBags {
		return v.Widened(), err
	}
	means := vec.Matrix{Dim: v.Dim, Floats: make([]float32, b.Rows()*v.Dim)}
	origin := vec.Matrix{Dim: v.Dim, Floats: make([]float32, v.Dim)}
	for row := range b.Rows() {
		bag := v.Of(row)
		mean := means.Slice(row, row+1).Floats
		if bag.Rows() > 0 {
			kernel.AddResiduals(mean, bag, origin, make([]int32, bag.Rows()))
			kernel.Scale(mean, 1/float32(bag.Rows()))
		}
	}
	return means, nil
}

// reservoir is a uniform sample of a stream of points.
type reservoir struct {
	points         vec.Matrix
	capacity, seen int
	rng            *rand.Rand
}

func (r *reservoir) add(points vec.Matrix) {
	for i := range points.Rows() {
		point := points.Slice(i, i+1)
		r.seen++
		if r.seen <= r.capacity {
			r.points = r.points.Append(point)
		} else if slot := r.rng.IntN(r.seen); slot < r.capacity {
			copy(r.points.Slice(slot, slot+1).Floats, point.Floats)
		}
	}
}

// cluster returns up to k centres: fewer if the sample has fewer distinct points.
func (r *reservoir) cluster(k int) (vec.Matrix, error) {
	data := vec.Blocks{r.points.Narrowed()}
	words, err := kmeans.Seed(data, kmeans.CountDistinct(data, k), r.rng)
	if err != nil {
		return vec.Matrix{}, err
	}
	shard := kmeans.NewShard(data)
	for range clusterPasses {
		words.Floats = shard.Assign(words).Mean
	}
	return words, nil
}
