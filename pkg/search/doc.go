// Package search ranks signatures against queries: dense ones by a full scan or through a [VectorIndex], and sparse
// ones through an [InvertedFile].
//
// # The full scan
//
// A [Scanner] keeps each query's best matches while a collection streams past. Only rows within a ball around a query
// can beat its last match so far. For distances, and for any metric on up to 256 bytes, kernel.Balls finds those rows
// and they alone are scored. The matches are those of a plain scan, to the bit.
//
// # The index of vectors
//
// A VectorIndex sorts the vectors into the cells of a rough codebook. A query first scores the nearest cell, and its
// last match then gives it a radius. Next it scores each cell whose word is farther than the nearest by less than some
// multiple of that radius, all in squared distances. So a query deep in a tight cluster stops at once, and one between
// many cells looks into them all. Scores are never approximate: the matches are the best of the vectors that were
// scored.
//
// Building measures the multiple that each recall needs, by finding the true neighbours of 1,000 trial queries. Half
// are stored vectors, which are too easy where the data has near-copies, so the other half are blends of two. A recall
// must hold for both halves, by three standard errors. One that the trials cannot vouch for scores every vector
// (cells_recall.go).
//
// With many cells, a vector is compared only with the words around a coarse word, and may miss its nearest. A query
// takes the same route too, so it still finds its own copies (cells_route.go).
//
// # Sparse signatures
//
// A [Sparse] signature has a direction for each word in use, after the aggregated selective match kernel (Tolias,
// Avrithis and Jégou, 2013). An inverted file lists for each word the signatures that have it, so a search reads only
// its own words' lists. Two full signatures score Σ w·w′·max(cos, 0)³ over the words that they share. Compact ones
// score in four steps:
//
//  1. Each shared word gives max(cos, 0)², as a vote for the turn between its two features, to the nearest 45°. The
//     score is the sum for the best turn. Two views of a scene agree on a turn, whereas foliage resembles everything a
//     little, at all turns (Jégou, Douze and Schmid, 2008).
//  2. Photos with few features, or of one texture, resemble everything too. Each signature's [CompactWeight] lowers
//     those.
//  3. The best matches are checked by geometry. Each feature of the query is paired with the stored ones under its
//     nearest few words, and the pairs that are most alike vote too. Each of the best proposes a shift, turn and
//     scale, and the proposal that most pairs fit, its [Inliers], raises the score.
//  4. Like colours raise it a little more. That hardly moves a match that has inliers, so a grey copy is still found,
//     but it orders the views of a scene that barely overlap.
//
// A score depends on nothing but the query and one signature. So a collection may be spread over machines, and
// [Options.Settle] makes of their shortlists the answer of one machine that holds it all.
package search
