package train

import (
	"bytes"
	"maps"
	"slices"

	"gossipdex/pkg/kmeans"
	"gossipdex/pkg/kmeans/distributed"
	"gossipdex/pkg/model"
	"gossipdex/pkg/table"
	"gossipdex/pkg/vec"
)

// traceSample is how many nodes' codebooks a trace follows.
const traceSample = 8

// history keeps what the nodes held at the end of each iteration; without a trace, of the last few.
type history struct {
	Options
	data      *Data
	snapshots map[int]*snapshot
	latest    int
}

// snapshot is the end of one iteration.
type snapshot struct {
	// cost is the traffic when the first node got there.
	cost model.Training
	// consensus is the paper's equation 10: the nodes' own cells, joined index by index.
	consensus kmeans.Cells
	// sample holds the words of the nodes that the trace follows.
	sample map[int]vec.Matrix
}

func newHistory(data *Data, o Options) *history {
	return &history{Options: o, data: data, snapshots: map[int]*snapshot{}}
}

func (h *history) record(node, iteration int, words vec.Matrix, own kmeans.Cells, cost model.Training) {
	if iteration > h.latest && !h.Trace {
		delete(h.snapshots, iteration-distributed.SettlingIterations)
	}
	h.latest = max(h.latest, iteration)
	s := h.snapshots[iteration]
	if s == nil {
		s = &snapshot{cost: cost, sample: map[int]vec.Matrix{}}
		h.snapshots[iteration] = s
	}
	if own.Count != nil {
		if s.consensus.Count == nil {
			s.consensus = kmeans.EmptyCells(words)
		}
		s.consensus.Add(own)
	}
	if h.Trace && node%max(1, len(h.data.Nodes)/traceSample) == 0 {
		s.sample[node] = words.Clone()
	}
}

// settle keeps one of a model's codebooks if all are equal to the bit, and otherwise notes their consensus.
func (h *history) settle(m *model.Model) {
	differs := func(c model.Codebook) bool { return !bytes.Equal(c.Words().Memory(), m.Codebooks[0].Words().Memory()) }
	if !slices.ContainsFunc(m.Codebooks, differs) {
		m.Codebooks = m.Codebooks[:1]
	} else if s := h.snapshots[m.Training.Iterations]; s != nil {
		m.Training.Consensus = s.consensus.Mean
	}
}

// trace scores the sampled codebooks of each iteration on all the data. Its last row is the model.
func (h *history) trace(final *model.Model) table.Table {
	var rows []table.Batch
	followed := 1
	for _, iteration := range slices.Sorted(maps.Keys(h.snapshots)) {
		// An iteration that few nodes reached, having run on by themselves, would only seem to agree.
		sampled := len(h.snapshots[iteration].sample)
		if iteration < final.Training.Iterations && 2*sampled >= followed && !h.Protocol.StartsAlone {
			rows = append(rows, h.traceRow(h.modelAt(iteration)))
			followed = sampled
		}
	}
	meta := table.Meta{Kind: table.KindTrace, Stages: final.Meta.Stages}
	last := *final
	last.Meta = table.Meta{}                                // the data is already in the form that the similarity asks for
	all, _ := table.Concat(append(rows, h.traceRow(&last))) // cannot fail for a few numbers
	return table.Of(meta, all)
}

func (h *history) modelAt(iteration int) *model.Model {
	s := h.snapshots[iteration]
	m := &model.Model{Origin: h.data.Layout.Origin, Training: s.cost}
	m.Training.Iterations = iteration
	for _, node := range slices.Sorted(maps.Keys(s.sample)) {
		// Across a partition, one side may be in mid-breath.
		if words := s.sample[node]; len(m.Codebooks) == 0 || words.Rows() == m.Words().Rows() {
			m.Codebooks = append(m.Codebooks, model.Codebook{Node: h.data.Nodes[node], Cells: kmeans.EmptyCells(words)})
		}
	}
	h.settle(m)
	return m
}

func (h *history) traceRow(m *model.Model) table.Batch {
	score := model.NewScore(m, traceSample)
	for i, shard := range h.data.Shards {
		score.Add(h.data.Nodes[i], shard)
	}
	count := func(name string, n int) table.Column { return table.NewNumbers(name, []int64{int64(n)}) }
	figure := func(name string, x float64) table.Column { return table.NewNumbers(name, []float64{x}) }
	return table.NewBatch(count("iteration", m.Training.Iterations), count("words", m.Words().Rows()),
		figure("mqe", score.MQE()), figure("rec", score.REC()), figure("pmm", score.PMM()),
		figure("messages_per_node", m.Training.MessagesPerNode), figure("bytes_per_node", m.Training.BytesPerNode))
}
