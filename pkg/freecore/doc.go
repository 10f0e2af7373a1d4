// Package freecore is keyword search over a distributed hash table, by fragmented Bloom filters
// (Makpangou, Ngom and Ndiaye, ComPAS 2014).
//
// A publication is stored under the Bloom filter of its description. The filter is also cut into
// chunks, and each goes, as a fragment (chunk, rank, stamp), to the peer that owns the chunk's
// value (Algorithm 1). An exact search asks the holder of its own filter. A superset search first
// walks the peers that may hold matching fragments and reassembles filters by stamp (Algorithm 2).
// The holders of those filters then check keywords and score (Algorithm 3).
//
// Peer and Search are state machines: a message in, envelopes out. Package simnet drives them.
//
// Departures from the paper:
//   - A chunk with z zero bits is matched by 2^z values, too many to list for long chunks. Such a
//     step visits every peer instead.
//   - A visited peer is noted as the arc of keys that it owns, so that the next peer can tell
//     which values remain without looking up their owners.
//   - The walk ends as soon as pruning empties the container, and its last peer reassembles the
//     filters, so that the coordinator is sent each filter once.
//   - Holders drop the filter's false positives, which the paper only scores low, and compare
//     keywords in an exact search too, since two descriptions can share a filter.
//   - Holders leave out the publications below the threshold, where the paper returns their
//     scores: nothing would use those.
package freecore
