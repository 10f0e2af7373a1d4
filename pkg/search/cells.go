package search

import (
	"errors"
	"math"
	"slices"

	"gossipdex/pkg/vec"
	"gossipdex/pkg/wire"
)

// VectorIndex is an inverted file of dense vectors, each of which lies in the cell of a near word. A search
// scores only the cells near each query, as many as a recall needs. Goroutines may share it.
type VectorIndex struct {
	// ReadPage gives the bytes of a page, aligned to 4. They may lie in buffer, until that is used again.
	ReadPage func(page int, buffer *[]byte) ([]byte, error)

	// shape has the vectors' dimension and element type, and no rows.
	shape        vec.Matrix
	words        vec.Matrix
	sizes        []int // of each cell; none is empty
	routes       routes
	calibrations []calibration
	// longest is the greatest length of a vector, if the index is calibrated for Dot.
	longest float32

	rows  int
	pages []page
}

// The limits of a VectorIndex.
const (
	MaxVectors = math.MaxInt32
	MaxCells   = 1 << 16
)

// page is a run of one cell's vectors. Its bytes are the row of each as a uint32, and then the vectors.
type page struct{ cell, first, count int }

// pageBytes bounds a page of several vectors, so that a core's memory does not grow with the cells.
const pageBytes = 2 << 20

// paginate numbers the vectors cell after cell, and cuts each cell into even pages.
func (x *VectorIndex) paginate() {
	most := max(1, pageBytes/x.shape.RowBytes())
	for cell, size := range x.sizes {
		step := vec.CeilDiv(size, vec.CeilDiv(size, most))
		for done := 0; done < size; done += step {
			x.pages = append(x.pages, page{cell, x.rows + done, min(step, size-done)})
		}
		x.rows += size
	}
}

// Rows is the number of vectors.
func (x *VectorIndex) Rows() int { return x.rows }

// Dim is their dimension.
func (x *VectorIndex) Dim() int { return x.shape.Dim }

// Cells is the number of cells.
func (x *VectorIndex) Cells() int { return len(x.sizes) }

// Pages is the number of pages, which are all that Encode leaves out.
func (x *VectorIndex) Pages() int { return len(x.pages) }

func (x *VectorIndex) sizeOf(p page) int { return p.count * (4 + x.shape.RowBytes()) }

// newBuffer has room for any page and what a file puts around it, so that it never has to grow.
func (x *VectorIndex) newBuffer() []byte {
	const framing = 1024
	largest := slices.MaxFunc(x.pages, func(a, b page) int { return a.count - b.count })
	return make([]byte, x.sizeOf(largest)+framing)
}

func (x *VectorIndex) split(p page, data []byte) (rows []uint32, vectors vec.Matrix) {
	return vec.Reinterpret[uint32](data[:4*p.count]), x.shape.Over(data[4*p.count:])
}

// ErrBadPage says that ReadPage gave something else than was written.
var ErrBadPage = errors.New("a page does not fit its cell")

func (x *VectorIndex) read(number int, buffer *[]byte) (rows []uint32, vectors vec.Matrix, err error) {
	data, err := x.ReadPage(number, buffer)
	if err != nil {
		return nil, vec.Matrix{}, err
	}
	if len(data) != x.sizeOf(x.pages[number]) {
		return nil, vec.Matrix{}, ErrBadPage
	}
	rows, vectors = x.split(x.pages[number], data)
	for _, row := range rows {
		if int64(row) >= int64(x.rows) {
			return nil, vec.Matrix{}, ErrBadPage
		}
	}
	return rows, vectors, nil
}

// Vectors reads them all back, in the order of their rows.
func (x *VectorIndex) Vectors() (vec.Matrix, error) {
	size := x.shape.RowBytes()
	memory := vec.Reinterpret[byte](make([]float32, vec.CeilDiv(x.rows*size, 4)))[:x.rows*size]
	buffer := x.newBuffer()
	for number := range x.pages {
		rows, vectors, err := x.read(number, &buffer)
		if err != nil {
			return vec.Matrix{}, err
		}
		for i, row := range rows {
			copy(memory[int(row)*size:], vectors.Slice(i, i+1).Memory())
		}
	}
	return x.shape.Over(memory), nil
}

// Encode writes all but the pages.
func (x *VectorIndex) Encode(e *wire.Encoder) {
	e.Uint(uint64(x.Dim()))
	e.Bool(x.shape.IsBytes())
	e.Uint(uint64(len(x.sizes)))
	for _, size := range x.sizes {
		e.Uint(uint64(size))
	}
	e.Float32s(x.words.Floats...)
	x.routes.Encode(e)
	wire.EncodeList(e, x.calibrations)
	e.Float32s(x.longest)
}

// DecodeVectorIndex reads what Encode wrote, for an index of at most so many pages. The caller sets ReadPage.
func DecodeVectorIndex(d *wire.Decoder, pages int) *VectorIndex {
	dim := d.Int(vec.MaxDim)
	x := &VectorIndex{shape: vec.Matrix{Dim: dim}}
	if !d.Bool() {
		x.shape.Floats = []float32{}
	}
	room := min(MaxVectors, pages*max(1, pageBytes/max(1, x.shape.RowBytes())))
	x.sizes = wire.DecodeList(d, pages, 1, func(d *wire.Decoder) int {
		size := d.Int(room)
		d.Require(size > 0, "a cell is empty")
		room -= size
		return size
	})
	x.words = vec.Matrix{Dim: dim, Floats: d.Float32s(len(x.sizes)*dim, -math.MaxFloat32, math.MaxFloat32)}
	x.routes = decodeRoutes(d, len(x.sizes), dim)
	x.calibrations = wire.DecodeList(d, len(Metrics), 1, decodeCalibration)
	x.longest = d.Float32(0, math.Inf(1))
	if d.Require(dim > 0 && len(x.sizes) > 0, "it has no vectors") {
		x.paginate()
	}
	return x
}
