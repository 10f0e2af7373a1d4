package kmeans

import (
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"sync"
	"testing"

	"gossipdex/pkg/vec"
)

// clumpedRows draws vectors around a few dozen centres between 0 and 255, and then shifts them.
func clumpedRows(rng *rand.Rand, rows, dim int, shift float64) vec.Matrix {
	centres := make([]float64, 40*dim)
	for i := range centres {
		centres[i] = 40 + 170*rng.Float64()
	}
	m := vec.Matrix{Dim: dim, Floats: make([]float32, 0, rows*dim)}
	for range rows {
		for _, c := range centres[rng.IntN(40)*dim:][:dim] {
			m.Floats = append(m.Floats, float32(shift+c+80*(rng.Float64()-0.5)))
		}
	}
	return m
}

func truncatedToBytes(m vec.Matrix) vec.Matrix {
	bytes := make([]uint8, len(m.Floats))
	for i, v := range m.Floats {
		bytes[i] = uint8(v)
	}
	return vec.Matrix{Dim: m.Dim, Bytes: bytes}
}

// raggedBlocks cuts m into empty, tiny and large blocks.
func raggedBlocks(rng *rand.Rand, m vec.Matrix) (blocks vec.Blocks) {
	for lo := 0; lo < m.Rows(); {
		hi := min(lo+rng.IntN(1<<rng.IntN(13)), m.Rows())
		blocks, lo = append(blocks, m.Slice(lo, hi)), hi
	}
	return blocks
}

func exactDistance(a, b []float32) (sum float64) {
	for i, v := range a {
		d := float64(v) - float64(b[i])
		sum += d * d
	}
	return sum
}

// assignChecked compares a pass of s, whose vectors are x, with one made naively in float64.
func assignChecked(t *testing.T, s *Shard, x, words vec.Matrix) Cells {
	t.Helper()
	got, k, dim := s.Assign(words), words.Rows(), words.Dim
	count, distortion, sums := make([]float64, k), make([]float64, k), make([]float64, k*dim)
	floats := x.Widened().Floats
	for i, j := range s.Words() {
		row := floats[i*dim:][:dim]
		d := exactDistance(row, words.Floats[int(j)*dim:])
		for other := range k {
			if nearer := exactDistance(row, words.Floats[other*dim:]); nearer < d*(1-1e-6) {
				t.Fatalf("row %d has word %d at %v, but word %d is at %v", i, j, d, other, nearer)
			}
		}
		count[j]++
		distortion[j] += d
		for at, v := range row {
			sums[int(j)*dim+at] += float64(v)
		}
	}
	if !slices.Equal(got.Count, count) || len(s.Words()) != x.Rows() {
		t.Fatalf("the counts are %v, want %v", got.Count, count)
	}
	for j, want := range distortion {
		if !(math.Abs(got.Distortion[j]-want) <= 1e-8*(want+1)) {
			t.Fatalf("cell %d has distortion %v, want %v", j, got.Distortion[j], want)
		}
	}
	for i, sum := range sums {
		want := float64(words.Floats[i])
		if n := count[i/dim]; n > 0 {
			want = sum / n
		}
		if !(math.Abs(float64(got.Mean[i])-want) <= 1e-7*math.Abs(want)) {
			t.Fatalf("cell %d has %v in its mean, want %v", i/dim, got.Mean[i], want)
		}
	}
	return got
}

func TestAssignFollowsNaiveLloyd(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, c := range []struct {
		name    string
		x       vec.Matrix
		k       int
		bounded bool
	}{
		{"bytes", truncatedToBytes(clumpedRows(rng, 3000, 68, 0)), 9, false},
		{"bytes with bounds", truncatedToBytes(clumpedRows(rng, 15000, 16, 0)), 450, true},
		{"floats with bounds", clumpedRows(rng, 6600, 32, 0), 200, true},
		{"bytes in several sections", truncatedToBytes(clumpedRows(rng, 3*stretchRows+7, 5, 0)), 3, false},
		{"floats in several sections", clumpedRows(rng, 2*stretchRows+7, 2, 4e6), 3, false},
		{"far from the origin", clumpedRows(rng, 3000, 3, 4e6), 10, false},
		{"a small shard", clumpedRows(rng, 100, 20, 0), 64, false},
		{"one word", clumpedRows(rng, 100, 1, 0), 1, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			s, words := NewShard(raggedBlocks(rng, c.x)), c.x.Slice(0, c.k).Widened()
			skipped := false
			for pass := range 12 {
				words.Floats = assignChecked(t, s, c.x, words).Mean
				skipped = skipped || s.pruning.grouped && s.pruning.bounds.share < 0.5
				switch pass {
				case 5: // a word leaps, as in codeword shifting
					copy(words.Floats, c.x.Slice(77, 78).Widened().Floats)
				case 7:
					slices.Reverse(words.Floats)
				case 9:
					words = words.Append(c.x.Slice(90, 93))
				}
			}
			if c.bounded && !skipped {
				t.Error("bounds never skipped half the words")
			}
		})
	}
}

func TestAnOutlierLeavesNoTraceInItsFormerCell(t *testing.T) {
	for _, at := range []int{0, 500} {
		x := clumpedRows(rand.New(rand.NewPCG(2, 1)), 1000, 2, 0)
		x.Floats[2*at] = 1e15
		s := NewShard(vec.Blocks{x})
		s.Assign(vec.Matrix{Dim: 2, Floats: []float32{100, 100, -1e15, 0}})
		assignChecked(t, s, x, vec.Matrix{Dim: 2, Floats: []float32{100, 100, 1e15, 0}})
	}
}

func TestACellThatStartsEmptyGetsItsOwnOrigin(t *testing.T) {
	x := clumpedRows(rand.New(rand.NewPCG(2, 2)), 1000, 2, 4e6)
	s := NewShard(vec.Blocks{x})
	s.Assign(vec.Matrix{Dim: 2, Floats: []float32{4e6, 4e6, -1e15, 0}})
	assignChecked(t, s, x, x.Slice(0, 2))
}

func TestACellForgetsTheOriginOfItsFormerVectors(t *testing.T) {
	x, far := line(slices.Repeat([]float32{7e14, 0.001}, 200)...), line(7e14, 0)
	// Cell 0 loses the large vector, and takes the small one in the same pass or the next.
	for _, passes := range [][]vec.Matrix{{far, line(-1e14, 7e14)}, {far, line(-1e15, 0), line(-1e14, 7e14)}} {
		s := NewShard(vec.Blocks{x})
		var cells Cells
		for _, words := range passes {
			cells = s.Assign(words)
		}
		if !slices.Equal(cells.Mean, []float32{0.001, 7e14}) {
			t.Errorf("after %d passes the means are %v", len(passes), cells.Mean)
		}
	}
}

// Only a cell of many millions stays stale from one pass to the next, so this one is made so.
func TestRowsEnterAndLeaveACellThatStayedStale(t *testing.T) {
	x := clumpedRows(rand.New(rand.NewPCG(2, 3)), 1000, 2, 0)
	s := NewShard(vec.Blocks{x})
	s.Assign(x.Slice(0, 3))
	s.tally.trust[0] = stale
	assignChecked(t, s, x, x.Slice(3, 6))
}

func TestWordsOnTheirVectorsHaveNoDistortion(t *testing.T) {
	for _, words := range []vec.Matrix{{Dim: 2, Floats: []float32{0.1, 7.3, 4e6, -2}}, {Dim: 2, Floats: []float32{1, 7, 255, 3}}} {
		x := vec.Matrix{Dim: 2, Floats: slices.Repeat(words.Floats, 333)}
		s := NewShard(vec.Blocks{x.Narrowed()})
		s.Assign(vec.Matrix{Dim: 2, Floats: make([]float32, 4)})
		if got, want := s.Assign(words), (Cells{[]float64{333, 333}, words.Floats, []float64{0, 0}}); !reflect.DeepEqual(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestAssignIntoKeepsNothingOfTheOldCells(t *testing.T) {
	x := clumpedRows(rand.New(rand.NewPCG(10, 1)), 50, 4, 0)
	s, few := NewShard(vec.Blocks{x}), NewShard(vec.Blocks{x.Slice(0, 3)})
	cells := s.Assign(x.Slice(0, 20))
	if few.AssignInto(&cells, x.Slice(30, 40)); !reflect.DeepEqual(cells, few.Assign(x.Slice(30, 40))) {
		t.Errorf("got %v", cells)
	}
}

func TestAnEmptyShardKeepsTheWords(t *testing.T) {
	for _, data := range []vec.Blocks{nil, {{}}, {{Dim: 2}}} {
		assignChecked(t, NewShard(data), vec.Matrix{Dim: 2}, vec.Matrix{Dim: 2, Floats: []float32{1, 2, 3, 4}})
	}
}

func lloydPasses(data vec.Blocks, words vec.Matrix, passes int) (all []Cells) {
	s := NewShard(data)
	for range passes {
		all = append(all, s.Assign(words))
		words.Floats = all[len(all)-1].Mean
	}
	return all
}

func TestResultsDoNotDependOnThreadsOrBlocks(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	rng := rand.New(rand.NewPCG(3, 1))
	floats := clumpedRows(rng, 2*stretchRows+7, 24, 0)
	for _, x := range []vec.Matrix{floats, truncatedToBytes(floats)} {
		runtime.GOMAXPROCS(1)
		want := lloydPasses(vec.Blocks{x}, floats.Slice(0, 200), 5)
		runtime.GOMAXPROCS(5)
		if got := lloydPasses(raggedBlocks(rng, x), floats.Slice(0, 200), 5); !reflect.DeepEqual(got, want) {
			t.Errorf("the cells differ (bytes: %v)", x.IsBytes())
		}
	}
}

func TestSmallShardsShareScratchSafely(t *testing.T) {
	x := clumpedRows(rand.New(rand.NewPCG(4, 1)), 800, 16, 0)
	var nodes sync.WaitGroup
	for node := range 8 {
		data, words := vec.Blocks{x.Slice(100*node, 100*node+100)}, x.Slice(node, 30+2*node)
		want := lloydPasses(data, words, 10)
		nodes.Go(func() {
			if !reflect.DeepEqual(lloydPasses(data, words, 10), want) {
				t.Errorf("node %d got other cells", node)
			}
		})
	}
	nodes.Wait()
}

func TestASmallShardKeepsNothingPerWord(t *testing.T) {
	x := clumpedRows(rand.New(rand.NewPCG(5, 1)), 440, 128, 0)
	s := NewShard(vec.Blocks{truncatedToBytes(x)})
	for range 3 {
		s.Assign(x.Slice(0, 64))
	}
	if s.tally != nil || s.pruning.bounds != nil {
		t.Error("the shard keeps sums or bounds")
	}
}
