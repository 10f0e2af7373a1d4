package cluster

import (
	"log/slog"
	"time"

	"gossipdex/internal/replica"
)

// Machine runs a server. Its fields may change at any time; the flags count from its next Start.
type Machine struct {
	Address string
	Place   Place
	Disk    *Disk
	// Server is nil while it is down.
	Server *replica.Server
	// Exit is why its server last ended by itself.
	Exit error

	Join         []string
	ForgetAbsent bool
	Sharing      replica.Sharing
	Log          slog.Handler
	// Slowness is how much longer each job of its server takes.
	Slowness time.Duration
	// Tamper, if not nil, may change each reply to a client.
	Tamper func(reply []byte) []byte

	cluster *Cluster
	process *process
}

// process is one run of a server, and its replica.Port.
type process struct {
	*Machine
	server *replica.Server
	// tick is a little off, as no two clocks agree.
	tick time.Duration
}

// Start runs a server from what the disk holds, unless one is running.
func (m *Machine) Start() {
	if m.Server != nil {
		return
	}
	c := m.cluster
	p := &process{Machine: m, tick: time.Duration(float64(replica.TickInterval) * (0.9 + 0.2*c.rng.Float64()))}
	handler := m.Log
	if handler == nil {
		handler = slog.DiscardHandler
	}
	m.process = p
	m.Disk.isOff = false
	p.server = replica.NewServer(replica.Config{
		Scheme: c.Scheme, Sizes: c.Sizes, Disk: m.Disk, Port: p, Rand: c.newRand(), Log: slog.New(handler),
		Address: m.Address, Locator: m.Address, Join: m.Join, ForgetAbsent: m.ForgetAbsent, Sharing: m.Sharing,
	})
	m.Server = p.server
	m.ForgetAbsent = false
	c.After(time.Duration(c.rng.Int64N(int64(p.tick))), p.keepTicking)
}

// Crash ends the server at once.
func (m *Machine) Crash() { m.Server, m.process = nil, nil }

func (p *process) isRunning() bool { return p != nil && p.process == p && !p.Disk.isOff }

// handle makes something an event of the server, if that still runs.
func (p *process) handle(event func()) {
	if !p.isRunning() {
		return
	}
	event()
	if err := p.server.Err(); err != nil {
		p.Exit = err
	}
	if p.server.Err() != nil || p.Disk.isOff {
		p.Crash()
	}
}

func (p *process) keepTicking() {
	p.handle(func() {
		p.server.Tick()
		p.cluster.After(p.tick, p.keepTicking)
	})
}

func (p *process) Send(to string, frame []byte) {
	if target := p.cluster.at(to); target != nil && p.isRunning() {
		p.cluster.carry(p.Place, target.Place, func() {
			receiver := target.process
			receiver.handle(func() { receiver.server.Receive(frame) })
		})
	}
}

func (p *process) IsSelf(address string) bool { return address == p.Address }

func (p *process) Work(job, done func()) {
	p.cluster.After(p.Slowness+p.cluster.latency(), func() {
		job()
		p.handle(done)
	})
}
