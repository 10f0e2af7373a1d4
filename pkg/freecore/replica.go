package freecore

// This file is what a Store needs when it keeps records one by one, and merges them with other peers'.

// Listing builds a list's Records from its stamps and payloads.
type Listing struct{ held memoryList }

// Add appends a record.
func (l *Listing) Add(kind Kind, stamp Stamp, payload []byte) {
	l.held = l.held.with(kind, stamp, payload)
}

// Records is the list so far.
func (l *Listing) Records() Records { return l.held.records }

// Generations reads from the payload of an Overflows record how far its list's pages reach. Of two
// replicas, the one that reaches further must prevail, or pages would be lost to searches.
func Generations(payload []byte) uint64 {
	fields := Fields{Rest: payload}
	fields.Uint()
	return fields.Uint()
}
