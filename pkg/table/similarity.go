package table

import (
	"iter"
	"slices"
)

// similarityColumn carries Meta.Similarity through CSV and JSON Lines, which have no metadata. Without
// it, the next stage would silently read the same numbers in another way.
const similarityColumn = metaPrefix + "similarity"

// stateSimilarity returns what adds that column to a batch, unless readers would assume as much.
func stateSimilarity(meta Meta, schema Batch) func(Batch) Batch {
	isAssumed := meta.Similarity == "" || meta.Kind == KindVectors && meta.Similarity == "cosine"
	return func(b Batch) Batch {
		if isAssumed || !schema.Has(Vector) {
			return b
		}
		return b.With(NewStrings(similarityColumn, slices.Repeat([]string{meta.Similarity}, b.Rows())))
	}
}

// RestoreSimilarity moves the similarity that a table of text states in its rows back into its
// description. It reads the first rows to do so.
func RestoreSimilarity(t Table) (Table, error) {
	if !t.Schema.Has(similarityColumn) {
		return t, nil
	}
	next, stop := iter.Pull2(t.Batches)
	first, err, more := next()
	if err != nil {
		stop()
		return Table{}, err
	}
	if stated, _ := first.Column(similarityColumn).Strings(); len(stated) > 0 { // an error comes again below
		t.Meta.Similarity = stated[0]
	}
	t.Batches = func(yield func(Batch, error) bool) {
		defer stop()
		for b := first; more && yield(b, err); {
			b, err, more = next()
		}
	}
	return t.Map(func(b Batch) (Batch, error) {
		stated, err := b.Column(similarityColumn).Strings()
		if row := slices.IndexFunc(stated, func(s string) bool { return s != t.Meta.Similarity }); row >= 0 {
			return Batch{}, b.Errorf(row, "its similarity is %q, but that of the first row is %q", stated[row], t.Meta.Similarity)
		}
		return b.Without(similarityColumn), err
	})
}
