package chord_test

import (
	"cmp"
	"fmt"
	"slices"
	"testing"

	"gossipdex/internal/random"
	"gossipdex/internal/sim/chord"
	"gossipdex/pkg/freecore"
	"gossipdex/pkg/freecore/keywords"
	"gossipdex/pkg/search"
	"gossipdex/pkg/vec"
)

// smallImages have few whole coordinates, so that scores are exact and often tie, and few cells, so
// that their lists overflow. Some are bytes and some floats.
func smallImages(count int) []freecore.Publication {
	rng := random.New(1, "images", 0)
	images := make([]freecore.Publication, count)
	for i := range images {
		s := &freecore.Signature{Space: "test", Vector: vec.Matrix{Dim: 3}}
		for _, cell := range rng.Perm(6)[:3] {
			s.Cells, s.Vector.Bytes = append(s.Cells, uint32(cell)), append(s.Vector.Bytes, uint8(rng.IntN(8)))
		}
		if i%3 == 0 {
			s.Vector = s.Vector.Widened()
		}
		tags := keywords.NewSet([]string{"all", fmt.Sprint("tag", i%7)}[:i%3])
		images[i] = freecore.Publication{Stamp: freecore.Stamp(i), ID: fmt.Sprint(i), Keywords: tags, Signature: s}
	}
	return images
}

// nearestByScan gives the matches of a query under L2, and how many images it had to score.
func nearestByScan(images []freecore.Publication, q freecore.Query) (matches []freecore.Match, scored int) {
	for _, image := range images {
		isProbed := false
		for i, cell := range q.Like.Cells {
			j := slices.Index(image.Signature.Cells, cell)
			isProbed = isProbed || j >= 0 && (q.Like.Probes == 0 || (i+1)*(j+1) <= q.Like.Probes)
		}
		lacksTag := slices.ContainsFunc(q.Keywords, func(word string) bool { return !slices.Contains(image.Keywords, word) })
		if lacksTag || !isProbed && len(q.Keywords) == 0 {
			continue
		}
		scored++
		match := freecore.Match{Stamp: image.Stamp, ID: image.ID}
		for i, x := range image.Signature.Vector.Widened().Floats {
			d := float64(x - q.Like.Vector.Widened().Floats[i])
			match.Score -= d * d
		}
		if !slices.Contains(q.Exclude, image.ID) && (q.Like.MinScore == nil || match.Score >= *q.Like.MinScore) {
			matches = append(matches, match)
		}
	}
	slices.SortFunc(matches, func(a, b freecore.Match) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Stamp, b.Stamp))
	})
	return freecore.Best(matches, q.Top), scored
}

func TestLikeEqualsAScanOfTheProbedCells(t *testing.T) {
	network, err := chord.New(chord.Config{Scheme: freecore.Fast{Shape: freecore.DefaultShape}, Nodes: 50, Replicas: 2, Seed: 1})
	if err != nil {
		t.Fatal(err)
	}
	images, held := smallImages(2000), new(chord.Storage)
	publish := func(some []freecore.Publication, op freecore.Op) {
		if _, err := network.Publish(held, some, op, func(int) {}); err != nil {
			t.Fatal(err)
		}
	}
	publish(images, freecore.Add)
	publish(images[:1000], freecore.Remove)
	publish(images[:300], freecore.Add) // out of the order of stamps
	images, lists := slices.Delete(images, 300, 1000), held.Snapshot()

	incomplete, threshold := 0, -2.0
	for i, image := range images[:70] {
		like := &freecore.Like{Signature: *image.Signature, Metric: search.L2, MinScore: []*float64{nil, &threshold}[i%2]}
		like.Probes = i / 2 % 6
		query := freecore.Query{Like: like, Top: i % 5 * 4, Exclude: []string{image.ID}}
		query.Keywords = [][]string{nil, {"all"}, nil, {"all", "tag2"}, nil, {"none"}, nil}[i%7]
		want, scored := nearestByScan(images, query)
		got, _, err := network.Search(lists, query, 1, i)
		if err != nil || !got.Complete || got.Checked != scored || !slices.Equal(got.Matches, want) {
			t.Fatalf("query %d: got %+v, %v; want %v of %d", i, got, err, want, scored)
		}
		got, _, err = network.Crashed(0.3, uint64(i)).Search(lists, query, 1, i)
		if err != nil || got.Complete && !slices.Equal(got.Matches, want) {
			t.Fatalf("query %d with nodes down: got %+v, %v; want %v", i, got, err, want)
		}
		if !got.Complete {
			incomplete++
		}
	}
	if incomplete == 0 {
		t.Error("no answer was incomplete, so that was not tested")
	}
}
