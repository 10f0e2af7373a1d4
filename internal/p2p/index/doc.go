// Package index drives FreeCore's scheme Fast over the real network, on Kademlia where the paper has Chord.
//
// A key's owners are the live servers nearest to it in Kademlia's metric, as the routing table shows
// them. A Client coordinates: it sends each envelope to the nearest owner that will answer for its
// key, in one request for each server and round, and sends on whatever comes back. An owner that
// applies a change has it on its own disk and on the other owners' before it replies.
//
// When servers come or go, each one pulls what it now owns from all the others, and answers for a
// key only once it has. What it no longer owns it hands over and drops.
//
// FreeCore knows a publication by its stamp. The directory, kept in the same way, leads from a
// publisher and an id to the stamps that it has had, so that it can be replaced or deleted.
package index
