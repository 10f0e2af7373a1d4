// Package indexing is the schemes with which FreeCore's paper (Makpangou, Ngom and Ndiaye, 2014) compares itself, as
// its introduction and section 3 describe them, and [Parallel], which it leaves out.
//
// # The schemes
//
// Four keep an inverted list for each keyword:
//
//   - [Inverted] visits a query's lists in turn, and carries their intersection along.
//   - [Proof] also keeps the description's filter in each posting, and carries only those that fit the query's.
//   - [Reynolds] carries a Bloom filter of the intersection out, and the last list's survivors back through every
//     peer.
//   - [Parallel] fetches all the lists at once.
//
// A posting lacks its document's other keywords, so these answer no choices, exclusions or phrases.
//
// Under [Hypercube], each keyword sets one of 8 bits, and a publication is stored at that vertex. A query spreads
// along a binomial tree over the vertices that have the bits of its required keywords.
//
// # Where the paper is silent
//
// The schemes get the cheaper choice. Keywords travel as 8-byte keys, and lists as sorted differences of stamps. The
// longest keyword goes first, an empty intersection ends a search, and Reynolds goes back by address. A posting has
// all that scoring needs, so no document is visited or stored.
package indexing
