package cluster

import (
	"fmt"
	"math/rand/v2"
	"time"

	"gossipdex/internal/random"
	"gossipdex/internal/replica"
	"gossipdex/internal/sim"
	"gossipdex/pkg/freecore"
)

// Cluster is some machines, and the network between them.
type Cluster struct {
	Scheme freecore.Fast
	Sizes  replica.Sizes
	// Conditions may change at any time. Of them it has Loss, Duplicate and Delay, which is in seconds.
	Conditions sim.Conditions
	Machines   []*Machine

	rng   *rand.Rand
	queue sim.Queue[func()]
	now   time.Duration
}

// New is a cluster without machines.
func New(sizes replica.Sizes, seed uint64) *Cluster {
	return &Cluster{Scheme: freecore.Fast{Shape: freecore.DefaultShape}, Sizes: sizes, rng: random.New(seed, "cluster", 0)}
}

// Now is the simulated time.
func (c *Cluster) Now() time.Duration { return c.now }

// After makes a function an event.
func (c *Cluster) After(delay time.Duration, event func()) { c.queue.Push(float64(c.now+delay), event) }

// RunUntil lets time pass until a condition holds or the limit is over, and reports which.
func (c *Cluster) RunUntil(limit time.Duration, holds func() bool) bool {
	const step = 100 * time.Millisecond
	for end := c.now + limit; !holds(); c.Run(step) {
		if c.now >= end {
			return false
		}
	}
	return true
}

// Run lets some time pass.
func (c *Cluster) Run(length time.Duration) {
	isOver := false
	c.After(length, func() { isOver = true })
	for !isOver {
		at, event := c.queue.Pop()
		c.now = time.Duration(at)
		event()
	}
}

func (c *Cluster) newRand() *rand.Rand { return rand.New(rand.NewPCG(c.rng.Uint64(), c.rng.Uint64())) }

// Place is a side of a partition. Nothing passes between two places.
type Place int

// carry has a frame arrive once, twice or never.
func (c *Cluster) carry(from, to Place, arrive func()) {
	if from != to || c.rng.Float64() < c.Conditions.Loss {
		return
	}
	c.After(c.latency(), arrive)
	if c.rng.Float64() < c.Conditions.Duplicate {
		c.After(c.latency(), arrive)
	}
}

func (c *Cluster) latency() time.Duration {
	const base = 200 * time.Microsecond
	return base + time.Duration(c.rng.ExpFloat64()*(float64(base)+c.Conditions.Delay*float64(time.Second)))
}

// Add makes a machine that is down. It will join the first, as that one does.
func (c *Cluster) Add() *Machine {
	m := &Machine{cluster: c, Disk: new(Disk)}
	c.Machines = append(c.Machines, m)
	m.Move()
	m.Join = []string{c.Machines[0].Address}
	return m
}

func (c *Cluster) at(address string) *Machine {
	for _, m := range c.Machines {
		if m.Address == address {
			return m
		}
	}
	return nil
}

// Move gives a machine an address that none has had.
func (m *Machine) Move() { m.Address = fmt.Sprintf("%08x", m.cluster.rng.Uint32()) }
