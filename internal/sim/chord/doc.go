// Package chord runs the peers of a keyword index on a simulated Chord ring (Stoica et al., 2001), and counts what
// they send. All schemes share it, so that their costs can be compared.
//
// # The ring
//
// The ring is stable: no node joins or leaves once it is built. Each node probes four random keys, and takes an id in
// the middle third of the longest of their arcs. With hashed ids, as in the paper, the longest arc would be several
// times the mean, and so would its node's load under any scheme.
//
// A key's owners are its successor and the nodes after that. No node is down while anything is published, so all
// replicas of a list are alike: the copies are sent and counted, but each list is kept once.
//
// # Routing
//
// Lookups are recursive, so the message itself travels from finger to finger. A node that finds a key between a
// finger's start and that finger's node knows the owner, and sends straight to it; plain Chord draws that conclusion
// from its first finger alone. A message to a known address takes one hop.
//
// Fingers are not mended after a crash. A try at a dead node costs a hop and a message, and then the next finger or
// successor is tried. A message ends at the first live owner of its key. If there is none, the answer is incomplete.
//
// # Counting
//
// A query starts at a random live node that has cached no addresses. Its hops are the longest chain of messages from
// asking to holding the checked answer. Its messages and bytes count every hop, and what a node sends to itself is
// free.
//
// A match is named by its id, as the paper too returns a reference, so a document's other columns count in no message.
// Stamps count up from 0; ones made up without coordination would be longer in all schemes.
package chord
