// Package freecore is keyword search over a distributed hash table, by fragmented Bloom filters
// (Makpangou, Ngom and Ndiaye, ComPAS 2014).
//
// A publication is stored under the Bloom filter of its description, and an index of fragments
// leads from a query to the filters that may fit it. The holders of those then check keywords and
// score. Paper and Fast are two such indexes.
//
// A publication may also have a Signature, by which a query that is Like another finds it.
//
// Nothing here has a clock, a socket or a disk. A driver sends what Publish or a Search gives it,
// and hands each envelope that arrives to Apply (a Change), Serve (a Request) or Search.Handle (a
// reply), with the peer's Store. The example is the smallest such driver.
//
// Criteria may also have choices, exclusions and phrases of free text, which a CompoundScheme answers.
//
// Fast is not in the paper. It cuts a filter by keyword, so that a search reads one list instead of walking the ring.
//
// Paper departs from the paper as follows:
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
