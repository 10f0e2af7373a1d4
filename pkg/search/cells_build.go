package search

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gossipdex/internal/linalg"
	"gossipdex/internal/parallel"
	"gossipdex/internal/random"
	"gossipdex/pkg/kernel"
	"gossipdex/pkg/kmeans"
	"gossipdex/pkg/vec"
)

// IndexOptions shape a VectorIndex.
type IndexOptions struct {
	// Cells is the most to learn; 0 is the root of the number of vectors.
	Cells int
	// Metric is the one that searches will use. If it is empty, the index serves both Cosine and L2.
	Metric Metric
	Seed   uint64
}

// An index needs only a rough codebook.
const samplesPerWord, iterations = 48, 6

// IndexVectors learns cells on a sample, and measures how far a search must look. It keeps data, which must not change.
func IndexVectors(data vec.Blocks, o IndexOptions) (*VectorIndex, error) {
	if rows := data.Rows(); rows == 0 || rows > MaxVectors {
		return nil, fmt.Errorf("an index holds from 1 to %d vectors, not %d", MaxVectors, rows)
	}
	if o.Cells < 0 || o.Cells > MaxCells {
		return nil, fmt.Errorf("an index has up to %d cells, not %d", MaxCells, o.Cells)
	}
	stored := narrowed(data)
	source := kernel.NewIndex(stored)
	k := min(source.Rows(), cmp.Or(o.Cells, int(math.Sqrt(float64(source.Rows())))))
	drawn := draw(source.Rows(), calibrationQueries+samplesPerWord*k, random.New(o.Seed, "index sample", 0))

	// The queries of the calibration come first, and train only where the data is small.
	sample := gather(source, drawn[max(0, len(drawn)-samplesPerWord*k):])
	words := learnWords(sample, k, o)
	x := &VectorIndex{shape: source.Shape(), routes: learnRoutes(words, sample, o)}
	cells := x.fill(words, x.routes.assign(stored, words))
	order := sortByCell(cells, x.sizes)
	x.ReadPage = func(number int, buffer *[]byte) ([]byte, error) {
		p := x.pages[number]
		*buffer = vec.Resized(*buffer, max(x.sizeOf(p), 16))[:x.sizeOf(p)] // smaller ones are not aligned
		rows, vectors := x.split(p, *buffer)
		copy(rows, order[p.first:])
		source.Gather(vectors.Memory(), rows)
		return *buffer, nil
	}

	if o.Metric == Dot {
		x.longest = longest(data)
	}
	metrics := []Metric{o.Metric}
	if o.Metric == "" {
		metrics = []Metric{Cosine, L2}
	}
	tried := drawn[:min(len(drawn), calibrationQueries)]
	for _, metric := range metrics {
		x.calibrations = append(x.calibrations, x.calibrate(metric, source, cells, tried))
	}
	return x, nil
}

// narrowed returns data as bytes if all of it can be, and else as floats.
func narrowed(data vec.Blocks) vec.Blocks {
	blocks := make(vec.Blocks, len(data))
	parallel.For(len(data), func(_, i int) {
		const glance = 1024 // spares most floats the memory
		floats := data[i].Floats
		blocks[i] = data[i]
		if data[i].IsBytes() || !kernel.ToBytes(make([]uint8, min(glance, len(floats))), floats[:min(glance, len(floats))]) {
			return
		}
		if bytes := make([]uint8, len(floats)); kernel.ToBytes(bytes, floats) {
			blocks[i] = vec.Matrix{Dim: data[i].Dim, Bytes: bytes}
		}
	})
	if slices.ContainsFunc(blocks, func(m vec.Matrix) bool { return !m.IsBytes() }) {
		for i, block := range data {
			blocks[i] = block.Widened()
		}
	}
	return blocks
}

func longest(data vec.Blocks) float32 {
	var m measured
	var square float32
	for _, block := range data {
		m.measure(block, Dot)
		square = slices.Max(append(m.squares, square))
	}
	return sqrt(square)
}

// draw picks up to count different rows, in a random order.
func draw(rows, count int, rng *rand.Rand) []uint32 {
	all := make([]uint32, rows)
	for i := range all {
		all[i] = uint32(i)
	}
	count = min(count, rows)
	for i := range count {
		j := i + rng.IntN(rows-i)
		all[i], all[j] = all[j], all[i]
	}
	return slices.Clone(all[:count])
}

func gather(source *kernel.Index, rows []uint32) vec.Matrix {
	m := source.Shape()
	if m.IsBytes() {
		m.Bytes = make([]uint8, len(rows)*m.Dim)
	} else {
		m.Floats = make([]float32, len(rows)*m.Dim)
	}
	source.Gather(m.Memory(), rows)
	return m
}

// learnWords starts from the last rows of a shuffled sample, as the first may be the calibration's queries. Such rows
// give cells of more even sizes than k-means++, which favours outliers.
func learnWords(sample vec.Matrix, k int, o IndexOptions) vec.Matrix {
	if o.Metric == Cosine && !sample.IsBytes() {
		sample = linalg.UnitRows(sample)
	}
	data := vec.Blocks{sample}
	rules := kmeans.Rules{K: kmeans.CountDistinct(data, k), Iterations: iterations, Seed: o.Seed}
	words := rules.Run(data, sample.Slice(sample.Rows()-rules.K, sample.Rows()).Clone().Widened(), nil).Best.Means()
	if o.Metric != Cosine {
		return words
	}
	// Among words of one length, the nearest is the one at the least angle. Bytes are scored fastest at their own length.
	length := math.Sqrt(float64(kernel.Dot(words.Floats, words.Floats)) / float64(words.Rows()))
	words = linalg.UnitRows(words)
	kernel.Scale(words.Floats, float32(length))
	return words
}

// fill makes a cell for each word in use, and turns each vector's word into its cell.
func (x *VectorIndex) fill(words vec.Matrix, nearest []int32) (cells []int32) {
	counts := make([]int, words.Rows())
	for _, word := range nearest {
		counts[word]++
	}
	cellOf := slices.Repeat([]int32{-1}, len(counts))
	x.words.Dim = words.Dim
	for word, count := range counts {
		if count > 0 {
			cellOf[word] = int32(len(x.sizes))
			x.sizes = append(x.sizes, count)
			x.words.Floats = append(x.words.Floats, words.Row(word)...)
		}
	}
	for row, word := range nearest {
		nearest[row] = cellOf[word]
	}
	x.routes.renumber(cellOf)
	x.paginate()
	return nearest
}

// sortByCell lists the rows cell after cell.
func sortByCell(cells []int32, sizes []int) []uint32 {
	next := make([]int, len(sizes))
	for cell := 1; cell < len(sizes); cell++ {
		next[cell] = next[cell-1] + sizes[cell-1]
	}
	order := make([]uint32, len(cells))
	for row, cell := range cells {
		order[next[cell]] = uint32(row)
		next[cell]++
	}
	return order
}
