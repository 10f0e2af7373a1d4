// Package freecore is keyword search over a distributed hash table, by fragmented Bloom filters (Makpangou, Ngom and
// Ndiaye, ComPAS 2014).
//
// A publication is stored under the Bloom filter of its description, and an index of fragments leads from a query to
// the filters that may fit it. The holders of those then check the keywords and score. [Paper] and [Fast] are two such
// indexes.
//
// Nothing here has a clock, a socket or a disk. A driver sends what [Publish] or a [Search] gives it, and hands each
// envelope that arrives to [Apply] (a Change), [Serve] (a Request) or [Search.Handle] (a reply), with the peer's
// [Store]. The example is the smallest such driver.
//
// # Paper
//
//  1. Publishing (Algorithm 1) cuts the filter into chunks. Each goes as a fragment (chunk, rank, stamp) to the owner
//     of the chunk's value.
//  2. Locating (Algorithm 2) walks to every peer that owns a value with all the bits of one of the query's chunks, the
//     fullest chunk first. Each peer adds its matching fragments to the walk's container. After each chunk, stamps
//     without a fragment at its rank are pruned. The rest are reassembled into filters.
//  3. Ranking (Algorithm 3) asks the holders of those filters, all at once.
//
// The walk is long because a query's filter nearly always has an empty chunk, which every value matches. Paper departs
// from the paper as follows:
//
//   - A chunk with z zero bits is matched by 2^z values, too many to list for long chunks. Such a step visits every
//     peer.
//   - A visited peer is noted as the arc of keys that it owns, so that the next can tell which values remain without a
//     lookup.
//   - The walk ends as soon as pruning empties the container, and its last peer reassembles the filters, so that each
//     is sent back once.
//   - Holders drop the filter's false positives, which the paper only scores low. They compare keywords in an exact
//     search too, since two descriptions can share a filter.
//   - Holders leave out the publications below the threshold, as nothing would use their scores.
//
// # Fast
//
// Fast is not in the paper. It cuts a filter by what set its bits instead of by position: a piece is one keyword's
// filter, which a query can name exactly. So it needs no walk, and no order among keys.
//
//  1. Publishing sends the publication to the owner of its filter. That holder lists a fragment (stamp, whole filter,
//     its own address) under each keyword.
//  2. Locating sends the query's filter to one list, that of its longest keyword. The reply names the filters that
//     have all its bits.
//  3. Ranking asks their holders at once, by address. A stale address only costs a hop. An exact search starts here.
//
// So a search sends no more messages for more required keywords. Publishing does, where Paper's stays the same: a
// fixed number of pieces would leave every query a fixed share of the collection to read.
//
// A list's owner keeps 256 fragments. Further ones go to pages under other keys, in generations of 2, 4, 8… pages, so
// a common keyword is spread out and nothing moves as it grows. A search asks all pages at once. If there are many, it
// first looks at two more of its keywords, and takes the shortest list (fast_pages.go, fast_search.go).
//
// A filter's bits show how few keywords it can have, and so how well it can score. A search for the best few, with no
// total to count, asks the holders of the sparsest filters first, and then only those that could still rank
// (fast_holders.go). One that checks all its candidates is relayed instead, from the list to its pages to the holders,
// which saves two hops (fast_compound.go). The answer is the same.
//
// # Any, not and phrases
//
// [Criteria] may also have choices, exclusions and phrases of free text, which a [CompoundScheme] answers. Fast reads
// lists that together hold every match: that of a required keyword, or else one for each choice. A phrase has two, its
// own and its longest word's. Paper walks for each alternative. Filters cannot prove that a keyword is there, so
// exclusions are left to the holders.
//
// # Search by likeness
//
// A publication may have a [Signature]: a vector with its nearest few cells. Under any scheme, it is put on a posting
// list for each of its cells and keywords, which is paged like Fast's lists.
//
// A query that is [Like] a signature goes to the lists of its first N cells at once. A signature is scored, once, if
// its rank for a cell times the query's is at most N. So the nearest cell is searched deepest, and the second half as
// deep. Each page replies with its best. Scores are those of a full scan, but signatures in other cells are missed. A
// query with keywords to find asks their lists instead, and misses nothing.
package freecore
