package descriptions

import (
	"maps"
	"slices"
	"testing"

	"gossipdex/pkg/freecore/keywords"
	"gossipdex/pkg/table"
)

// read checks that every row has distinct keywords, in a number within lengths, and counts each keyword.
func read(t *testing.T, made table.Table, count int, lengths Lengths) (sets []keywords.Set, uses map[string]int) {
	t.Helper()
	rows, err := made.ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	lists, err := rows.Column(table.Keywords).StringLists()
	if err != nil || len(lists) != count {
		t.Fatalf("%d rows, %v", len(lists), err)
	}
	uses = map[string]int{}
	for _, words := range lists {
		set := keywords.NewSet(words)
		if sets = append(sets, set); len(set) != len(words) || len(set) < lengths.Fewest || len(set) > lengths.Most {
			t.Fatalf("a row has %v", words)
		}
		for _, word := range set {
			uses[word]++
		}
	}
	return sets, uses
}

func common(a, b keywords.Set) int {
	return len(a) + len(b) - len(keywords.NewSet(slices.Concat(a, b)))
}

func TestThePapersSetAndQueries(t *testing.T) {
	sets, uses := read(t, Paper(1), 240, Lengths{14, 20})
	if len(uses) != 800 {
		t.Errorf("%d keywords", len(uses))
	}
	for i, a := range sets {
		for _, b := range sets[:i] {
			if n := common(a, b); n != 0 && n != min(len(a), len(b)) || slices.Equal(a, b) {
				t.Fatalf("%v and %v are equal, or neither disjoint nor nested", a, b)
			}
		}
	}
	made, err := Queries(sets, Workload{Count: 30, Lengths: Lengths{5, 10}}, 1)
	if err != nil {
		t.Fatal(err)
	}
	queries, _ := read(t, made, 30, Lengths{5, 10})
	for _, query := range queries {
		if !slices.ContainsFunc(sets, func(set keywords.Set) bool { return common(set, query) == len(query) }) {
			t.Errorf("nothing matches %v", query)
		}
	}
	if _, err := Queries(sets, Workload{Count: 30, Lengths: Lengths{21, 30}}, 1); err == nil {
		t.Error("queries were longer than any document")
	}
}

func TestZipfsLaw(t *testing.T) {
	one := Lengths{1, 1}
	_, uses := read(t, Zipf{Documents: 50_000, Vocabulary: 1000, Exponent: 2, Lengths: one}.Table(), 50_000, one)
	if ratio := float64(uses[word(0)]) / float64(uses[word(10)]); ratio < 3.5 || ratio > 4.5 {
		t.Errorf("rank 0 is %.2f times as common as rank 10, want (20/10)^2", ratio)
	}
	all := Lengths{30, 30}
	if _, uses := read(t, Zipf{Documents: 5, Vocabulary: 30, Exponent: 10, Lengths: all}.Table(), 5, all); len(uses) != 30 {
		t.Errorf("keywords: %v", slices.Collect(maps.Keys(uses)))
	}
}
