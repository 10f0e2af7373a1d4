// Package gossip adds up what the nodes of a network know, whatever is being learnt and whatever network carries the
// messages. It has three ways:
//
//   - [SumWeight], the sum-weight gossip of Fellus, Picard and Gosselin (2015), gives each node its own estimate of a
//     sum.
//   - [ElectedTree] departs from that paper: gossip only elects a tree, along which the sums go once. That makes them
//     exact and the same on all nodes, for far fewer bytes.
//   - [FixedTree] does the same over a tree that is given, and stops if one node does.
//
// A node is a state machine: it has no clock, socket or goroutine of its own, and acts only when its driver hands it
// an event. Events never overlap. Time is counted in ticks, the mean interval of a node's Poisson clock.
//
// # The elected tree
//
// The paper rejects a fixed tree, which stops at one crash and waits for its slowest node. An elected tree lasts one
// round, and reports go up it by the clock. In a round, each node measures the shared state of a [Task] on its own
// data, and draws a random priority. Gossip spreads the highest, and each node's parent is the neighbour from which it
// heard that. Reports are merged on their way up, the root decides the next state, and each node fetches that once.
//
// So a node sends two large messages a round, and O(log N) small ones. Nodes need to know only the task and the rough
// size of the network.
//
// # Faults
//
//   - A lost report is sent again until it is acknowledged.
//   - If too few nodes reported, or the root died, a new election retries the round. Each attempt settles for fewer
//     nodes, unless there are signs that they are only late.
//   - If reports came late, rounds grow by half. They shrink again while there is time to spare.
//   - A node that merges too slowly for its level of the tree passes reports on as they are. It is the root only if
//     all nodes are slow.
//   - If a node is still measuring and the task is a [Restater], its last report stands in, as long as such reports
//     cover at most a quarter of the data. Otherwise the node says that it is alive, and the round is retried until it
//     has reported.
//   - Where [Port.Connected] tells how many nodes run, the root waits half a round more for any that are missing, and
//     then retries until they are counted. A short round then loses nothing, so rounds shrink faster.
//   - Of rival states, from two roots or a partition, the one with more nodes behind its history wins. A minority
//     tries 30 rounds before it finishes alone, and still gives way if it hears from the rest.
//   - A node that joins late fetches the current state, and counts from then on.
//   - A final state lists the nodes behind it. One that is not listed takes the run up again if the task is a
//     [Reopener], up to [MaxReopenings] times, so that every run ends.
package gossip
