package kernel

import "gossipdex/pkg/vec"

// Cover keeps weighted vectors' squared distances to the nearest of a growing set of words, and
// estimates what further words would gain. It is the inner loop of greedy k-means++.
//
// Its vectors stay packed in panels. Gains and Add may run at once on different panels.
type Cover struct {
	x      Selection
	screen screen
	trials vec.Matrix
	list   []int32
	depth  int // lines in a panel
	panels []byteLine
	// For each panel:
	weight, norms, distance []line
	ceiling                 []line // a score under it may shorten the distance
}

// MaxTrials is the most words that a Cover can try at once.
const MaxTrials = 2 * tileWords

// NewCover starts with one word. It keeps x, which has at least one row, and copies weight.
func NewCover(x vec.Matrix, weight, word []float32) *Cover {
	require(len(weight) == x.Rows(), unequalLengths)
	if !scoresAsBytes(x) {
		x = x.Widened()
	}
	panels := vec.CeilDiv(x.Rows(), PanelRows)
	c := &Cover{x: whole(x)}
	for _, lines := range []*[]line{&c.weight, &c.norms, &c.distance, &c.ceiling} {
		*lines = make([]line, panels)
	}
	copy(vec.Reinterpret[float32](c.weight), weight)
	c.screen.centreOn(spread(x, PanelRows), x.IsBytes())
	c.depth = c.screen.linesPerPanel(x.Dim)
	c.panels = make([]byteLine, panels*c.depth)
	c.Try(vec.Matrix{Dim: x.Dim, Floats: word})
	var at starts
	for i := range panels {
		c.x.locate(&at, i*PanelRows)
		c.screen.load(c.panels[i*c.depth:], &c.norms[i], &at, x.RowBytes())
		c.distance[i] = unscored
		c.Add(i, 0)
	}
	return c
}

// spread returns n rows from all over x, as floats.
func spread(x vec.Matrix, n int) vec.Matrix {
	rows := vec.Matrix{Dim: x.Dim}
	for i := range n {
		at := i * x.Rows() / n
		rows.Floats = x.Slice(at, at+1).AppendFloats(rows.Floats)
	}
	return rows
}

// Panels is the number of panels. Panel p has the rows from p·PanelRows on.
func (c *Cover) Panels() int { return len(c.weight) }

// Try sets the words that Gains and Add refer to, and keeps them until the next Try.
func (c *Cover) Try(trials vec.Matrix) {
	require(trials.Dim == c.x.shape.Dim && !trials.IsBytes() && trials.Rows() > 0 && trials.Rows() <= MaxTrials, "unfit trial words")
	c.trials = trials
	c.screen.setWords(trials)
	c.list = wholeTiles(appendRange(c.list[:0], trials.Rows()))
}

// Gains estimates, for each panel from first on and each trial word, how much that word would take
// from the panel's weighted sum of squared distances.
func (c *Cover) Gains(first int, gains [][MaxTrials]float32) {
	s := searches.Get().(*search)
	defer s.release()
	s.scores = vec.Resized(s.scores, MaxTrials)
	trials := c.trials.Rows()
	for i := range gains {
		p := first + i
		c.screen.score(s.scores, c.list, c.panels[p*c.depth:][:c.depth], &s.lowest, nil)
		use.gains(gains[i][:trials], s.scores, &c.ceiling[p], &c.weight[p])
	}
}

// Add makes a trial word one of the words of a panel, by exact distances.
func (c *Cover) Add(panel, trial int) {
	s := searches.Get().(*search)
	defer s.release()
	s.x, s.words = c.x, c.trials.Slice(trial, trial+1)
	c.x.locate(s.at, panel*PanelRows)
	rows := min(PanelRows, c.x.count-panel*PanelRows)
	s.place, s.lowest = [PanelRows]int32{}, line{}
	s.measure(s.place[:rows], s.lowest[:])
	distance, ceiling, norms := &c.distance[panel], &c.ceiling[panel], &c.norms[panel]
	for i, d := range &s.lowest {
		distance[i] = min(distance[i], d)
		ceiling[i] = distance[i] - norms[i]*(1-c.screen.slack.perNorm)
	}
}

// Costs returns the weighted squared distances of a panel's rows, and zeros past the last row.
func (c *Cover) Costs(panel int) (costs [PanelRows]float64) {
	for i, d := range &c.distance[panel] {
		costs[i] = float64(d) * float64(c.weight[panel][i])
	}
	return costs
}
