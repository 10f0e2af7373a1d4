package search

import (
	"errors"
	"slices"
	"sync"

	"gossipdex/internal/batch"
	"gossipdex/pkg/vec"
)

// InvertedFile holds sparse signatures, and for each word the list of those that have it. Calls may overlap.
type InvertedFile interface {
	Format() SparseFormat
	// Weights has the Weight of each signature.
	Weights() []float32
	// List may read the list into buffer, where it lasts until that is used again.
	List(word uint32, buffer *[]byte) (List, error)
	Signature(row int) (Sparse, error)
}

// Shortlists gives each query's shortlist, which Options.Settle makes its answer. A score of 0 is no match.
// The queries are compact if the file is, and else of its format.
func Shortlists(file InvertedFile, queries []Sparse, o Options) ([][]Match, error) {
	if file.Format().Compact {
		return searchCompact(file, queries, o)
	}
	return searchFull(file, queries, o)
}

// MaxRows bounds the signatures of an inverted file.
const MaxRows = 1 << (32 - angleBits)

// posting is a signature's row, and below that its word's angle if it is compact.
type posting uint32

func (p posting) row() int { return int(p >> angleBits) }

// List is what the signatures that have one word hold for it, by rising row.
type List struct {
	postings   []posting
	weights    []float32 // unless they are compact
	directions []uint8
}

// postingBytes is the size of a List for each of its signatures.
func (f SparseFormat) postingBytes() int {
	if f.Compact {
		return 4 + f.Width
	}
	return 8 + f.Width
}

// listIn takes bytes that are aligned to 4 as a List, without a copy.
func (f SparseFormat) listIn(data []byte) List {
	count := len(data) / f.postingBytes()
	directions := len(data) - count*f.Width
	return List{vec.Reinterpret[posting](data[:4*count]), vec.Reinterpret[float32](data[4*count : directions]), data[directions:]}
}

var errBadList = errors.New("a list does not fit its signatures")

// ReadList takes what JoinLists gave as a list of a file with so many rows.
func (f SparseFormat) ReadList(data []byte, rows int) (List, error) {
	if len(data)%f.postingBytes() != 0 {
		return List{}, errBadList
	}
	list := f.listIn(data)
	if len(data) > 0 && slices.Max(list.postings).row() >= rows {
		return List{}, errBadList
	}
	return list, nil
}

// JoinLists makes one list of the bytes of one word's lists in several files, whose rows count from firstRows.
func (f SparseFormat) JoinLists(parts [][]byte, firstRows []int) []byte {
	size := 0
	for _, part := range parts {
		size += len(part)
	}
	joined := make([]byte, size)
	whole, at := f.listIn(joined), 0
	for i, part := range parts {
		list := f.listIn(part)
		for j, p := range list.postings {
			whole.postings[at+j] = p + posting(firstRows[i]<<angleBits)
		}
		if !f.Compact {
			copy(whole.weights[at:], list.weights)
		}
		copy(whole.directions[at*f.Width:], list.directions)
		at += len(list.postings)
	}
	return joined
}

// Inverted is an InvertedFile in memory.
type Inverted struct {
	Signatures []Sparse
	// Lists gives the words in use, rising, and the bytes of each one's list. Its first call makes them.
	Lists func() (words []uint32, lists [][]byte)

	format  SparseFormat
	weights []float32
}

// Invert takes up to MaxRows signatures, all of which the format Fits.
func Invert(signatures []Sparse, format SparseFormat) *Inverted {
	x := &Inverted{format: format, Signatures: signatures}
	x.weights = batch.Map(signatures, func(s Sparse) float32 { return s.Weight })
	x.Lists = sync.OnceValues(x.makeLists)
	return x
}

func (x *Inverted) makeLists() (words []uint32, lists [][]byte) {
	const alignment = 4
	format := x.format
	counts, total := countWords(x.Signatures)
	space := make([]byte, total*format.postingBytes()+alignment*len(counts))
	unfilled := make([]List, len(counts))
	for word, count := range counts {
		if size := count * format.postingBytes(); size > 0 {
			words = append(words, uint32(word))
			lists = append(lists, space[:size])
			unfilled[word] = format.listIn(space[:size])
			space = space[vec.CeilDiv(size, alignment)*alignment:]
		}
	}
	clear(counts)
	for row, s := range x.Signatures {
		for i, word := range s.Words {
			list, at := &unfilled[word], counts[word]
			counts[word]++
			list.postings[at] = posting(row << angleBits)
			if format.Compact {
				list.postings[at] |= posting(s.Spots[i].Angle % angleSteps)
			} else {
				list.weights[at] = s.Weights[i]
			}
			copy(list.directions[at*format.Width:], s.Directions[i*format.Width:][:format.Width])
		}
	}
	return words, lists
}

// countWords gives how many signatures have each word, up to the last in use, and the sum of that.
func countWords(signatures []Sparse) (counts []int, total int) {
	for _, s := range signatures {
		if last := len(s.Words) - 1; last >= 0 && int(s.Words[last]) >= len(counts) {
			counts = append(counts, make([]int, int(s.Words[last])+1-len(counts))...)
		}
		for _, word := range s.Words {
			counts[word]++
		}
		total += len(s.Words)
	}
	return counts, total
}

// Format implements InvertedFile.
func (x *Inverted) Format() SparseFormat { return x.format }

// Weights implements InvertedFile.
func (x *Inverted) Weights() []float32 { return x.weights }

// List implements InvertedFile, and never fails.
func (x *Inverted) List(word uint32, _ *[]byte) (List, error) {
	words, lists := x.Lists()
	at, isUsed := slices.BinarySearch(words, word)
	if !isUsed {
		return List{}, nil
	}
	return x.format.listIn(lists[at]), nil
}

// Signature implements InvertedFile, and never fails.
func (x *Inverted) Signature(row int) (Sparse, error) { return x.Signatures[row], nil }
