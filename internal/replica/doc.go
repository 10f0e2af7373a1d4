// Package replica keeps one FreeCore index on many servers, so that an answer that says it is
// complete is right. Nothing here has a clock, a socket or a goroutine: package sim/cluster and
// package p2p/index drive the same Server and Client, through the same bytes.
//
// The servers agree on a roster.State by raft. Documents and queries go straight from a client to
// the servers that hold their shards.
//
//   - A publisher begins a batch, writes its entries to every present holder, and commits it. Each
//     entry bears its batch, and none counts before the commit. A batch is all there or not at all.
//   - A query reads at one snapshot of the batches, which a majority has confirmed. Any one holder of
//     a shard can answer, as it has every committed entry.
//   - A holder that is away at a commit is struck off. A server that lacks a shard empties it, takes
//     the new batches directly, and copies the rest from a holder. So no stale entry ever travels.
//   - Each holder sweeps out the entries that no recent snapshot can see.
//
// A server may also share a collection of its own, of which the roster has only its publisher's name.
// A client asks all such servers, and its answer is complete if every one has replied.
package replica
