// Package cluster drives the servers and clients of package replica over a simulated network, with the frames that
// real ones send. Events happen one at a time, and the outcome depends on the seed alone.
//
// # What its tests check
//
// They run seeded histories of crashes, power cuts in mid-write, partitions, lost, repeated and late messages, full
// disks, flipped bits, wiped and old folders, and publishers that race and die.
//
// Porcupine (github.com/anishathalye/porcupine) then checks that each history is linearizable: every complete answer
// and acknowledged change must fit one variable for each document. A complete answer of the sharers must have heard
// each that had settled before it was asked. Once the faults end, all answers must be complete again.
//
// To test the check itself, another test lets servers vouch for their roster without a majority, which it must catch.
//
// # What they leave out
//
// No protocol that goes on with a bare majority survives these, so no history has them:
//
//   - A second folder loses its content before the network has settled from the first.
//   - Other servers are out of reach while an old folder returns, or while that of the server which joins only itself
//     is wiped.
package cluster
