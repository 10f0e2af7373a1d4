// Package training is the protocols with which Fellus, Picard and Gosselin (2015) compare their own. They are written
// from that paper's account of them, and send words as float32. Each is a distributed.Protocol, and [Protocols] lists
// them.
//
// # Averaging
//
// [Epidemic], [Newscast] and [Neighbours] are distributed.Paper with another way to mix two nodes' cells. All their
// nodes get the same first words, at no cost. Epidemic gives weight away with each share, so it adds the shares that
// come late. The other two send copies, and drop late ones.
//
// # A fixed tree
//
// [Master] and [Tree] follow the same kmeans.Rules as distributed.Lean, over a star or a spanning tree that is given
// at no cost. Each node waits for all its children and sends lost messages again, so one crash stops the run.
//
// # Learning alone
//
// Under [Isolated], [Januzaj] and [Nikseresht], each node first learns a codebook from its own vectors. The first
// stops there, the second has node 0 cluster all the codebooks, and the third merges them by gossip. Merging loses the
// order of the words, so the signatures of two nodes whose codebooks differ cannot be compared.
package training
