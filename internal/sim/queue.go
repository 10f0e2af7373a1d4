package sim

import (
	"gossipdex/pkg/gossip"
	"gossipdex/pkg/wire"
)

// event is a tick of a host, unless it has a message or a call.
type event struct {
	host    *host
	from    gossip.Addr
	message wire.Message
	// isDuplicate marks a delivery that another of the same message will follow.
	isDuplicate bool
	call        func()
}

// entry orders an event by time. It holds no pointer, so the heap moves it cheaply.
type entry struct {
	time float64
	slot int
}

// queue is a binary heap of events. container/heap would allocate for each of their millions.
type queue struct {
	heap   []entry
	events []event
	free   []int
}

func (q *queue) push(time float64, e event) {
	slot := len(q.events)
	if last := len(q.free) - 1; last >= 0 {
		slot, q.free = q.free[last], q.free[:last]
		q.events[slot] = e
	} else {
		q.events = append(q.events, e)
	}
	q.heap = append(q.heap, entry{})
	i := len(q.heap) - 1
	for ; i > 0 && q.heap[(i-1)/2].time > time; i = (i - 1) / 2 {
		q.heap[i] = q.heap[(i-1)/2]
	}
	q.heap[i] = entry{time, slot}
}

func (q *queue) pop() (time float64, e event) {
	first, n := q.heap[0], len(q.heap)-1
	last, i := q.heap[n], 0
	for child := 1; child < n; child = 2*i + 1 {
		if child+1 < n && q.heap[child+1].time < q.heap[child].time {
			child++
		}
		if q.heap[child].time >= last.time {
			break
		}
		q.heap[i], i = q.heap[child], child
	}
	q.heap[i] = last
	q.heap = q.heap[:n]
	e, q.events[first.slot] = q.events[first.slot], event{}
	q.free = append(q.free, first.slot)
	return first.time, e
}
