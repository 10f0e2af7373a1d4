package train

import (
	"maps"
	"slices"

	"gossipdex/internal/sim"
	"gossipdex/pkg/kmeans"
	"gossipdex/pkg/model"
	"gossipdex/pkg/table"
	"gossipdex/pkg/vec"
)

// traceSample is how many nodes' codebooks a trace follows.
const traceSample = 8

// observer watches a run from outside, as no node can.
type observer struct {
	Options
	data    *Data
	network *sim.Network // nil for Central
	// reached is each node's latest iteration, and furthest the greatest so far.
	reached  []int
	furthest int
	lastSeen float64
	moments  map[int]*moment
}

// moment is the end of one iteration.
type moment struct {
	// traffic is the count when the first node got there.
	traffic sim.Traffic
	// consensus is the paper's equation 10: the nodes' own cells, joined index by index.
	consensus kmeans.Cells
	// sample holds the words of the nodes that the trace follows.
	sample map[int]vec.Matrix
}

func newObserver(data *Data, o Options) *observer {
	return &observer{Options: o, data: data, reached: make([]int, len(data.Nodes)), moments: map[int]*moment{}}
}

func (w *observer) see(node, iteration int, words vec.Matrix, own kmeans.Cells) {
	if w.reached[node] = iteration; iteration > w.furthest {
		if w.furthest = iteration; w.Progress != nil {
			w.Progress(iteration)
		}
		if !w.Trace {
			delete(w.moments, iteration-settlingIterations) // only the last is needed
		}
	}
	m := w.moments[iteration]
	if m == nil {
		m = &moment{sample: map[int]vec.Matrix{}}
		w.moments[iteration] = m
	}
	if w.network != nil {
		if w.lastSeen = w.network.Now(); m.traffic.Messages == 0 {
			m.traffic = w.network.Traffic()
		}
	}
	if own.Count != nil {
		if m.consensus.Count == nil {
			m.consensus = kmeans.EmptyCells(words)
		}
		m.consensus.Add(own)
	}
	if w.Trace && node%max(1, len(w.reached)/traceSample) == 0 {
		m.sample[node] = kmeans.EmptyCells(words).Means()
	}
}

func (w *observer) consensus(iteration int) []float32 {
	if m := w.moments[iteration]; m != nil {
		return m.consensus.Mean
	}
	return nil
}

func (w *observer) perNode(t sim.Traffic) (messages, bytes float64) {
	return float64(t.Messages) / float64(len(w.reached)), float64(t.Bytes) / float64(len(w.reached))
}

// trace scores the sampled codebooks of each iteration on all the data. Its last row is the model.
func (w *observer) trace(final *model.Model) table.Table {
	var rows []table.Batch
	followed := 1
	for _, iteration := range slices.Sorted(maps.Keys(w.moments)) {
		// An iteration that few nodes reached, having run on by themselves, would only seem to agree.
		m := w.moments[iteration]
		if iteration < final.Training.Iterations && 2*len(m.sample) >= followed && w.Protocol.iteratesTogether() {
			rows, followed = append(rows, w.traceRow(w.modelAt(iteration, m))), len(m.sample)
		}
	}
	meta := final.Meta
	meta.Kind, meta.Space = table.KindTrace, table.Space{}
	all, _ := table.Concat(append(rows, w.traceRow(final))) // cannot fail for a few numbers
	return table.Of(meta, all)
}

func (w *observer) modelAt(iteration int, at *moment) *model.Model {
	m := &model.Model{Training: model.Training{Iterations: iteration}}
	m.Training.MessagesPerNode, m.Training.BytesPerNode = w.perNode(at.traffic)
	for _, node := range slices.Sorted(maps.Keys(at.sample)) {
		// Across a partition, one side may be in mid-breath.
		if words := at.sample[node]; len(m.Codebooks) == 0 || words.Rows() == m.Words().Rows() {
			m.Codebooks = append(m.Codebooks, model.Codebook{Node: w.data.Nodes[node], Cells: kmeans.EmptyCells(words)})
		}
	}
	return settle(m, at.consensus.Mean)
}

func (w *observer) traceRow(m *model.Model) table.Batch {
	score := model.NewScore(m, traceSample)
	for i, shard := range w.data.Shards {
		score.Add(w.data.Nodes[i], shard)
	}
	count := func(name string, n int) table.Column { return table.NewNumbers(name, []int64{int64(n)}) }
	figure := func(name string, x float64) table.Column { return table.NewNumbers(name, []float64{x}) }
	return table.NewBatch(count("iteration", m.Training.Iterations), count("words", m.Words().Rows()),
		figure("mqe", score.MQE()), figure("rec", score.REC()), figure("pmm", score.PMM()),
		figure("messages_per_node", m.Training.MessagesPerNode), figure("bytes_per_node", m.Training.BytesPerNode))
}
