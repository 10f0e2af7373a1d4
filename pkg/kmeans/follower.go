package kmeans

import (
	"math/rand/v2"
	"sync"

	"gossipdex/pkg/kernel"
	"gossipdex/pkg/vec"
)

// Follower makes the passes of a run over one node's vectors.
type Follower struct {
	shard      *Shard
	rng        *rand.Rand
	last, best passError
}

type passError struct {
	pass  int // as Plan.BestPass
	error float64
}

// NewFollower keeps data, without copying it. It draws its samples from rng.
func NewFollower(data vec.Blocks, rng *rand.Rand) *Follower {
	return &Follower{shard: NewShard(data), rng: rng}
}

// Measure makes the pass that a plan asks for, into cells. q holds the plan's words.
func (f *Follower) Measure(cells *Sparse, p Plan, q *kernel.Quantizer) (errors Comparison) {
	if share := p.Share(); share < 1 {
		f.measureSample(cells, share, q)
		return Comparison{}
	}
	if f.last.pass == p.BestPass {
		f.best = f.last
	}
	f.shard.measure(cells, q)
	_, distortion := cells.Totals()
	f.last = passError{p.Iteration + 1, distortion}
	if p.BestPass > 0 && f.best.pass == p.BestPass {
		return Comparison{Now: distortion, Then: f.best.error}
	}
	return Comparison{}
}

var spareSamples = sync.Pool{New: func() any { return new([]float32) }}

// measureSample takes a vector at random from each run of 1/share. Each pass has a sample of its own,
// or the words would settle on the quirks of one.
func (f *Follower) measureSample(cells *Sparse, share float64, q *kernel.Quantizer) {
	rows := f.shard.rows
	picked := make([]int32, 0, int(share*float64(rows.Rows()))+1)
	for run := 0.0; ; run++ {
		row := int((run + f.rng.Float64()) / share)
		if row >= rows.Rows() {
			break
		}
		picked = append(picked, int32(row))
	}
	var sample vec.Blocks
	if len(picked) > 0 {
		room := spareSamples.Get().(*[]float32)
		defer spareSamples.Put(room)
		sample = vec.Blocks{gather(room, rows, picked)}
	}
	NewShard(sample).measure(cells, q)
}
