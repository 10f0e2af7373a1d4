package kmeans

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"gossipdex/pkg/vec"
)

// ErrTooFewDistinct says that the data cannot fill as many cells as were asked for.
var ErrTooFewDistinct = errors.New("too few distinct vectors")

// CountDistinct returns the number of distinct vectors, or limit if there are more.
func CountDistinct(data vec.Blocks, limit int) int {
	found, _ := firstDistinct(data, limit) // too few is an answer here
	return len(found)
}

// firstDistinct returns the first k vectors that differ from each other, and reads no further.
func firstDistinct(data vec.Blocks, k int) ([]vec.Matrix, error) {
	if k < 1 {
		return nil, fmt.Errorf("a codebook needs at least one word, not %d", k)
	}
	var seen rowSet
	var found []vec.Matrix
	for _, block := range data {
		for i := 0; i < block.Rows() && len(found) < k; i++ {
			if row := block.Slice(i, i+1); seen.add(row) {
				found = append(found, row)
			}
		}
	}
	if len(found) < k {
		return found, fmt.Errorf("%w: %d among %d, for %d words", ErrTooFewDistinct, len(found), data.Rows(), k)
	}
	return found, nil
}

// rowSet is a set of vectors of one element type, compared by value.
type rowSet struct {
	members map[string]bool
	key     []byte
}

// add reports whether row is new to the set.
func (s *rowSet) add(row vec.Matrix) bool {
	s.key = append(s.key[:0], row.Bytes...)
	for _, v := range row.Floats {
		if v == 0 {
			v = 0 // -0 has other bits
		}
		s.key = binary.LittleEndian.AppendUint32(s.key, math.Float32bits(v))
	}
	if s.members[string(s.key)] {
		return false
	}
	if s.members == nil {
		s.members = map[string]bool{}
	}
	s.members[string(s.key)] = true
	return true
}
