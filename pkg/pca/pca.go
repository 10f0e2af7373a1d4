package pca

import (
	"errors"
	"fmt"
	"slices"

	"gossipdex/pkg/gossip"
	"gossipdex/pkg/search"
	"gossipdex/pkg/vec"
)

// Rules is what all nodes must agree on beforehand.
type Rules struct {
	// Dim is the dimension of the vectors, and Dims the number of axes to find, which is no greater.
	Dim, Dims int
	// Metric decides what is analysed: unit vectors under a cosine, and no mean is taken off under Dot,
	// as that would reorder inner products.
	Metric search.Metric
	// Iterations caps the multiplications. Tolerance is the share of the variance kept below which a
	// gain counts as none.
	Iterations int
	Tolerance  float64
	// Whitening is that of the Model.
	Whitening float64
	// Exact sends four bytes a number even where one would do.
	Exact bool
	Seed  uint64
}

// MaxDims bounds the eigenproblem of each round.
const MaxDims = 2048

// The usual tolerances. A round on one machine costs no traffic, so there it goes on for longer.
const (
	NetworkTolerance = 5e-3
	LocalTolerance   = 1e-4
)

// DefaultRules suit a network. They lack Dim and Metric.
func DefaultRules() Rules {
	return Rules{Dims: 128, Iterations: 50, Tolerance: NetworkTolerance, Seed: 1}
}

// Check returns an error unless the rules can be followed.
func (r Rules) Check() error {
	switch {
	case r.Dims < 1 || r.Dims > MaxDims:
		return fmt.Errorf("a PCA needs from 1 to %d axes", MaxDims)
	case r.Iterations < 2:
		return errors.New("a PCA needs two iterations")
	case r.Dims > r.Dim:
		return fmt.Errorf("its vectors have dimension %d, too few for %d axes", r.Dim, r.Dims)
	}
	return nil
}

// Fit finds the first dims axes of vectors that are all in one place, about their mean.
func Fit(x vec.Matrix, dims int) (Model, error) {
	if at := vec.FirstBeyondLimit(x.Floats); at >= 0 {
		return Model{}, fmt.Errorf("the vectors hold %g, which is not a finite number within ±%g", x.Floats[at], vec.MaxMagnitude)
	}
	r := DefaultRules()
	r.Dim, r.Dims = x.Dim, dims
	r.Metric, r.Tolerance, r.Exact = search.L2, LocalTolerance, true
	if err := r.Check(); err != nil {
		return Model{}, err
	}
	m, _, err := r.Outcome(gossip.RunAlone(r.Tasks()(vec.Blocks{x}), nil))
	return m, err
}

// Outcome turns a final state into a model.
func (r Rules) Outcome(final gossip.State) (m Model, iterations int, err error) {
	s := final.(*state)
	m = Model{Metric: r.Metric, Mean: s.mean, Axes: s.axes, Variances: s.variances, Total: s.total, Whitening: r.Whitening}
	if m.Rank() == 0 {
		return Model{}, 0, fmt.Errorf("a PCA needs vectors that differ under %s, with a variance below %g", r.Metric, MaxVariance)
	}
	m.HasFaintAxes = slices.ContainsFunc(m.Variances, func(v float32) bool { return v > 0 && v < floor*m.Variances[0] })
	return m, s.iteration, nil
}

// Width is the number of rows in Q.
func (r Rules) Width() int { return min(r.Dim, r.Dims+max(16, r.Dims/4)) }
