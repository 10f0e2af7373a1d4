package copies

import (
	"cmp"
	"math/bits"
	"slices"

	"gossipdex/internal/parallel"
	"gossipdex/internal/random"
	"gossipdex/pkg/search"
)

// These bound the work for one picture, however many there are.
const (
	tableCount = 6
	// window is how many entries of a bucket a feature looks at.
	window = 24
	// maxHits is how many of those it keeps, over all tables.
	maxHits = 16
	// maxCandidates is how many others a picture is compared with.
	maxCandidates = 24
)

// hitDistance is tighter than maxDistance, as a feature meets far more strangers here than in one other picture.
const hitDistance = 12

// feature is maxFeatures times a picture's number, plus a row of its sketch.
type feature uint32

func (f feature) picture() int { return int(f / maxFeatures) }
func (f feature) row() int     { return int(f % maxFeatures) }

// hashTable files features under some bits of their codes, so that near codes often share a bucket.
type hashTable struct {
	// keyBits marks those bits. Codes that have pivot, an odd one among them, are filed as their mirror images.
	keyBits, pivot code
	// Bucket b is entries[starts[b]:starts[b+1]], in order.
	starts  []uint32
	entries []feature
}

func (t *hashTable) bucketOf(c code) int {
	if c&t.pivot != 0 {
		c = c.mirrored()
	}
	const golden = 0x9e3779b97f4a7c15
	key := uint64(c&t.keyBits) * golden
	bucket, _ := bits.Mul64((key^key>>32)*golden, uint64(len(t.starts)-1))
	return int(bucket)
}

// near gives the entries round f in its bucket. Those of a crowded one thus form a chain, which holds a group together.
func (t *hashTable) near(f feature, c code) []feature {
	b := t.bucketOf(c)
	bucket := t.entries[t.starts[b]:t.starts[b+1]]
	if len(bucket) <= window {
		return bucket
	}
	at, _ := slices.BinarySearch(bucket, f)
	return bucket[min(max(at-window/2, 0), len(bucket)-window):][:window]
}

// index finds the pictures that share features with one of its own.
type index struct {
	sketches []Sketch
	codes    []code // by feature
	tables   []hashTable
}

func newIndex(sketches []Sketch) *index {
	x := &index{sketches: sketches, codes: make([]code, len(sketches)*maxFeatures), tables: make([]hashTable, tableCount)}
	count := 0
	for i := range sketches {
		s := &sketches[i]
		s.codes = append(x.codes[i*maxFeatures:][:0], s.codes...) // moved, so as not to be held twice
		count += len(s.codes)
	}
	parallel.For(len(x.tables), func(_, i int) { x.tables[i] = x.newTable(i, count) })
	return x
}

// newTable takes more bits for more features, which keeps the buckets about the same size.
func (x *index) newTable(number, count int) hashTable {
	const perBucket = 8
	t := hashTable{starts: make([]uint32, count/perBucket+2), entries: make([]feature, count)}
	for _, bit := range random.New(0, "key", number).Perm(codeBits)[:bits.Len(uint(count))] {
		t.keyBits |= 1 << bit
	}
	odd := t.keyBits & oddBits
	t.pivot = odd & -odd
	for _, s := range x.sketches {
		for _, c := range s.codes {
			t.starts[t.bucketOf(c)]++
		}
	}
	for b := 1; b < len(t.starts); b++ {
		t.starts[b] += t.starts[b-1]
	}
	for i, s := range slices.Backward(x.sketches) {
		for row, c := range slices.Backward(s.codes) {
			b := t.bucketOf(c)
			t.starts[b]--
			t.entries[t.starts[b]] = feature(i*maxFeatures + row)
		}
	}
	return t
}

// hit says that a row of the sketch in hand is like another picture's feature.
type hit struct {
	row, distance int
	other         feature
	isMirrored    bool
}

// view is equal for the hits that may agree on a transform.
func (h hit) view() int {
	if h.isMirrored {
		return 2*h.other.picture() + 1
	}
	return 2 * h.other.picture()
}

// appendHits adds the nearest features to f, of the pictures that are wanted.
func (x *index) appendHits(hits []hit, f feature, isWanted func(other int) bool) []hit {
	first, c := len(hits), x.codes[f]
	for i := range x.tables {
		for _, other := range x.tables[i].near(f, c) {
			plain, mirrored := c.distance(x.codes[other]), c.mirrored().distance(x.codes[other])
			if distance := min(plain, mirrored); distance <= hitDistance && isWanted(other.picture()) {
				hits = append(hits, hit{f.row(), distance, other, mirrored < plain})
			}
		}
	}
	slices.SortFunc(hits[first:], func(a, b hit) int { return cmp.Or(a.distance-b.distance, cmp.Compare(a.other, b.other)) })
	return hits[:first+min(maxHits, len(slices.Compact(hits[first:])))]
}

// candidate is a picture of which some features agree with those of the one in hand.
type candidate struct {
	picture    int
	isMirrored bool
	// support grows with the number of those features, and ties go to the nearest code.
	support int
}

// candidates lists the wanted pictures that are most likely to be copies of one.
func (x *index) candidates(picture int, isWanted func(other int) bool) []candidate {
	own := &x.sketches[picture]
	var hits []hit
	for row := range own.codes {
		hits = x.appendHits(hits, feature(picture*maxFeatures+row), isWanted)
	}
	slices.SortStableFunc(hits, func(a, b hit) int { return cmp.Or(a.view()-b.view(), a.distance-b.distance) })
	var found []candidate
	var pairs []search.Pair
	for i, h := range hits {
		other := h.other.picture()
		pairs = append(pairs, pairUp(own.places[h.row], x.sketches[other].places[h.other.row()], h.isMirrored))
		if i+1 < len(hits) && hits[i+1].view() == h.view() {
			continue
		}
		nearest := hits[i+1-len(pairs)].distance
		found = append(found, candidate{other, h.isMirrored, len(agreeing(pairs))*hitDistance - nearest})
		pairs = pairs[:0]
	}
	slices.SortStableFunc(found, func(a, b candidate) int { return b.support - a.support })
	return found[:min(len(found), maxCandidates)]
}
