package train

import (
	"bytes"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"gossipdex/internal/linalg"
	"gossipdex/internal/random"
	"gossipdex/internal/sim"
	"gossipdex/pkg/gossip"
	"gossipdex/pkg/ingest"
	"gossipdex/pkg/model"
	"gossipdex/pkg/pca"
	"gossipdex/pkg/search"
	"gossipdex/pkg/signature"
	"gossipdex/pkg/table"
	"gossipdex/pkg/vec"
	"gossipdex/pkg/wire"
)

// decaying draws vectors about the given mean, whose deviation along coordinate i is (i+1)^−decay.
func decaying(rows, dim int, mean, decay float64) vec.Matrix {
	rng, x := rand.New(rand.NewPCG(1, 2)), linalg.Zeros(rows, dim)
	for i := range x.Floats {
		x.Floats[i] = float32(mean + rng.NormFloat64()*math.Pow(float64(i%dim+1), -decay))
	}
	return x
}

// dealt gives the rows of a column to the nodes in turn.
func dealt(t *testing.T, c table.Column, nodes int, load func(table.Table, *ingest.VectorLayout) (*Data, error)) *Data {
	t.Helper()
	owners := make([]uint32, c.Len())
	for row := range owners {
		owners[row] = uint32(row % nodes)
	}
	in := table.Of(table.Meta{}, table.NewBatch(c, table.NewNumbers(table.Node, owners)))
	layout, err := ingest.FindVectors(in, ingest.Options{})
	if err != nil {
		t.Fatal(err)
	}
	data, err := load(in, layout)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func projected(t *testing.T, x vec.Matrix, nodes, dims int, change func(*ProjectionOptions)) *model.Projection {
	t.Helper()
	o := ProjectionOptions{Rules: pca.DefaultRules(), Simulation: DefaultSimulation()}
	o.Dims, o.Metric = dims, search.L2
	o.Network.Encoded = true
	change(&o)
	p, err := Projection(dealt(t, table.NewVectors(table.Vector, x), nodes, Load), o)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func dense(m vec.Matrix) *mat.Dense {
	d := mat.NewDense(m.Rows(), m.Dim, nil)
	d.Apply(func(i, j int, _ float64) float64 { return float64(m.Floats[i*m.Dim+j]) }, d)
	return d
}

// shareOfBest is the variance in the span of p's axes, over what a singular value decomposition keeps.
func shareOfBest(x vec.Matrix, p *model.Projection) float64 {
	centred := dense(x)
	for j := range x.Dim {
		mean := mat.Sum(centred.ColView(j)) / float64(x.Rows())
		for i := range x.Rows() {
			centred.Set(i, j, centred.At(i, j)-mean)
		}
	}
	var all, axes mat.SVD
	var basis, along mat.Dense
	all.Factorize(centred, mat.SVDNone)
	axes.Factorize(dense(p.Axes), mat.SVDThin)
	axes.VTo(&basis)
	along.Mul(centred, &basis)
	return math.Pow(mat.Norm(&along, 2)/mat.Norm(mat.NewVecDense(p.Axes.Rows(), all.Values(nil)[:p.Axes.Rows()]), 2), 2)
}

func TestPCAKeepsWhatASingularValueDecompositionKeeps(t *testing.T) {
	for name, x := range map[string]vec.Matrix{
		"rounded": decaying(120, 1100, 0, 0.3), "flat": decaying(600, 80, 0, 0), "steep and far": decaying(600, 60, 100, 2), "whole": decaying(99, 12, 5, 1),
	} {
		p := projected(t, x, 12, 8, func(o *ProjectionOptions) { o.Network.Loss = 0.1 })
		if share := shareOfBest(x, p); share < 0.99 || p.Rank() != 8 {
			t.Errorf("%s: %d axes kept %.4f of the best", name, p.Rank(), share)
		}
	}
}

func TestPCAOfFewVectorsHasFewAxes(t *testing.T) {
	x := decaying(5, 1100, 1, 0)
	for metric, rank := range map[search.Metric]int{search.L2: 4, search.Cosine: 4, search.Dot: 5} {
		p := projected(t, x, 3, 16, func(o *ProjectionOptions) { o.Metric = metric })
		if p.Rank() != rank || p.Kept() < 0.99 || !linalg.IsZero(p.Axes.Slice(rank, 16).Floats) {
			t.Errorf("%s: %d axes keep %g", metric, p.Rank(), p.Kept())
		}
	}
}

func TestPCASurvivesFaultsAndIsTheSameOnAnyCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	x := decaying(900, 200, 0, 0.5)
	faults := func(o *ProjectionOptions) { o.Network.Crash, o.Network.Duplicate, o.Network.Delay = 0.2, 0.1, 0.3 }
	one := projected(t, x, 20, 40, faults)
	if runtime.GOMAXPROCS(3); !reflect.DeepEqual(one, projected(t, x, 20, 40, faults)) {
		t.Error("the model depends on the number of cores")
	}
	if share := shareOfBest(x, one); share < 0.98 || len(one.Training.Crashed) != 4 {
		t.Errorf("kept %.4f of the best after the crash of %v", share, one.Training.Crashed)
	}
}

// bagsAbout makes bags of up to 40 vectors. Only those of every fourth lie about the second word, and
// none about the third.
func bagsAbout(t *testing.T, dim int) (*Data, *model.Model) {
	words, offsets := linalg.Zeros(3, dim), []int{0}
	words.Floats[dim], words.Floats[2*dim] = 100, 900
	x := decaying(80*40, dim, 0, 1)
	for bag := range 80 {
		offsets = append(offsets, offsets[bag]+min(bag, 40))
		for row := offsets[bag]; row < offsets[bag+1] && bag%4 == 0; row++ {
			x.Floats[row*dim] += 100
		}
	}
	return dealt(t, table.NewLists(table.Bag, table.NewVectors("", x), offsets), 7, LoadBags), model.OfWords(words)
}

func TestEncodersLearnWhatWasPlanted(t *testing.T) {
	const dim = 48
	data, codebook := bagsAbout(t, dim)
	for _, protocol := range TaskProtocols {
		learn := func(kind signature.Kind) signature.Statistics {
			o := EncoderOptions{Simulation: DefaultSimulation(), Seed: 1, For: kind, Codebook: codebook, Iterations: 3}
			o.Protocol, o.Network.Loss = protocol, 0.2
			o.Network.Encoded = true
			m, err := Encoder(data, o)
			if err != nil {
				t.Fatal(err)
			}
			return m.Statistics
		}
		near := func(what string, got float32, want, within float64) {
			if !(math.Abs(float64(got)-want) <= within) {
				t.Errorf("%s: %s is %g, want %g", protocol, what, got, want)
			}
		}
		for word, holders := range []float64{60, 19, 1} { // of 79 bags that are not empty
			near("an idf", learn(signature.KindBoW).IDF.Floats[word], math.Log(80/holders), 1e-6)
		}
		turned := learn(signature.KindVLAD)
		for axis := range 3 {
			near("an axis's own coordinate", float32(math.Abs(float64(turned.Axes.Floats[axis*dim+axis]))), 1, 0.02)
		}
		var total float32
		for _, variance := range turned.AxisVariances.Row(1) {
			total += variance
		}
		near("the variance of unit residuals", total, 1, 0.02)
		mixture := learn(signature.KindFisher)
		near("a prior", mixture.Prior.Floats[1], 580./2380, 0.002)
		near("a mean", mixture.Mean.Floats[dim], 100, 0.15)
		near("a variance", mixture.Variances.Floats[0], 1, 0.15)
	}
}

func TestTasksSurviveTheWire(t *testing.T) {
	bags, codebook := bagsAbout(t, 48)
	vectors := dealt(t, table.NewVectors(table.Vector, decaying(30, 1024, 0, 1)), 7, Load)
	check := func(name string, data *Data, newTask func(vec.Blocks) gossip.Codec) {
		run, size := DefaultSimulation(), len(data.Shards)
		want, _, err := run.runTask(data, job{newTask: func(i int) gossip.Codec { return newTask(data.Shards[i]) }, rounds: 1, seed: 1})
		if err != nil {
			t.Fatal(err)
		}
		network, nodes := sim.New(size, run.Network, 1, 1), make([]gossip.Node, size)
		for i := range nodes {
			task := newTask(data.Shards[i])
			port := wirePort{network.Port(i), task, func(b []byte) []byte {
				for _, damaged := range [][]byte{b[:len(b)-1], slices.Concat(b[:len(b)/4], bytes.Repeat([]byte{0xff}, 1+len(b)))} {
					if _, err := gossip.Decode(damaged, task); err == nil {
						t.Fatalf("%s: took a damaged message", name)
					}
				}
				return b
			}}
			nodes[i] = gossip.NewElectedTree(gossip.Config{Port: port, Task: task, Adopted: func(gossip.State) {}}, size, random.New(1, "tickets", i))
		}
		network.Run(nodes)
		for i, node := range nodes {
			if !bytes.Equal(wire.Marshal(node.(gossip.TaskNode).State()), wire.Marshal(want)) {
				t.Errorf("%s: node %d differs from the simulation", name, i)
			}
		}
	}
	check("pca", vectors, pca.Rules{Dim: 1024, Dims: 4, Metric: search.Cosine, Iterations: 3}.Tasks())
	for _, kind := range signature.Kinds {
		check(kind.Name, bags, signature.Learning{For: kind, Cells: codebook.Codebooks[0].Cells, Axes: 5, Iterations: 2}.Tasks())
	}
}
