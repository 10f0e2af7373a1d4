// Package replica keeps one FreeCore index on many servers, so that an answer that says it is complete is right.
// Nothing here has a clock, a socket or a goroutine: package sim/cluster and package p2p/index drive the same [Server]
// and [Client], through the same bytes.
//
// # The roster
//
// The servers agree by raft on a small roster.State: who is present, who holds each shard, and which batches count. Up
// to seven vote, and the rest follow. The smaller side of a partition may have most of the voters, so the present
// servers must also outnumber the absent that still hold something.
//
// The index is a hash table of one hop. Its keys fall into 256 shards of lists and 256 of documents, and rendezvous
// hashing gives each shard to 3 or 5 of the present servers. A client reads the whole roster, and dials only holders
// of the shards that it needs. Servers send nothing to each other for a search, and no document or query passes
// through the leader.
//
// # Publishing
//
//  1. A publisher begins a batch, which gets the next place in raft's log. A publisher has one open batch at a time,
//     so that place orders the versions of its documents. Another of its runs aborts a batch that has shown no life
//     for some seconds.
//  2. It looks up the old versions, and has a holder of each list plan the changes that freecore.Update calls for.
//  3. It writes the resulting entries to every present holder. An entry bears its batch and a checksum, and never
//     changes.
//  4. It commits, and waits until those servers know so.
//
// No entry counts before the commit, so a batch is all there or not at all. Any change of who is present aborts the
// open batches, which are then written again.
//
// # Searching
//
// A query names one moment in the log, which a majority has confirmed. Each server shows it the newest entry of each
// record that was committed by then. So all lists agree on the version of a document, and any one holder of a shard is
// enough, as it has every committed entry.
//
// A committed removal is on every holder. So once no recent query can see the old entry, each holder sweeps out both.
// A query that comes too late starts again at a newer moment, and then keeps reminding the servers of that one. What
// stays for good is a few bytes of the roster for each aborted batch, and a count of pages for each list that was ever
// long.
//
// # Repair
//
// A holder that is away at a commit is struck off its shards, and a commit needs three present holders of each, or all
// servers if there are fewer. A server that lacks a shard empties it, takes new batches directly, and copies the rest
// from a holder. Stale entries are never merged, so none can come back. An entry's checksum is checked on every read
// and copy, and a whole store once after each start.
//
// A server may start from an old copy of its folder. The roster notes how far each server's writes had come when it
// last acknowledged some, which shows that up. Such a server may also have forgotten entries of the log. So after a
// start it waits some seconds for the other voters before it votes, and backs no log that is behind one of theirs.
//
// # Sharing
//
// A server may also share a collection of its own, of which the roster has only its publisher's name. So a confirmed
// roster tells a client whom a complete answer must have heard, and a change of the collection needs no agreement. The
// client asks them all at once. A sharer answers with or without a majority, and searches outside its state machine,
// so raft never waits for it.
//
//   - A server takes its name from one that is away. If a present one has it, the newcomer greets that one, and exits
//     on an answer. Until then it stays off the roster, where it would count towards the majority.
//   - A sharer that is still searching says so every second, with its count of finished jobs. The client waits while
//     that count rises, and otherwise for its timeout.
//   - A client does not ask those that a confirmed roster has as away. It leaves out any other that fails to answer
//     for ten times as long as it has waited, so that the silent take little of the time of many queries.
package replica
