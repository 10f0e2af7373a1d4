package index

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"gossipdex/internal/p2p"
	"gossipdex/internal/p2p/disk"
	"gossipdex/internal/p2p/legacy"
	"gossipdex/internal/replica"
	"gossipdex/pkg/freecore"
)

// Options are a server's, beside those of its host.
type Options struct {
	Folder string
	// The rest is as in replica.Config.
	Nodes        int
	ForgetAbsent bool
	replica.Sharing
}

// driver gives a replica.Server its events one at a time, and is its replica.Port.
type driver struct {
	*p2p.Outbox
	host *p2p.Host

	mutex  sync.Mutex
	server *replica.Server
	// failures is what was last logged of each address to join.
	failures map[string]string
	// own has those of them that lead to this server.
	own map[string]bool
	// company is empty once it has been noted.
	company company
}

// OpenStore opens that in a server's folder, which only the network of one key may use.
func OpenStore(folder string, key p2p.Key) (*disk.Store, error) {
	return disk.Open(folder, fmt.Sprint(key.Fingerprint(), " ", key.Shape.BloomBits, " ", key.Shape.Hashes))
}

// Serve keeps a server's part of the index until it can do no more, and says why.
func Serve(c p2p.Config, o Options) error {
	// This comes first, so that nothing is written to the folder of another network.
	old, err := legacy.Open(o.Folder, c.Key)
	if err == nil {
		defer old.Close()
	} else if !errors.Is(err, legacy.ErrNone) {
		return err
	}
	store, err := OpenStore(o.Folder, c.Key)
	if err != nil {
		return err
	}
	defer store.Close()
	host, err := p2p.New(c)
	if err != nil {
		return err
	}
	defer host.Close()

	d := &driver{Outbox: host.NewOutbox(serviceOf(c.Key, frameService)), host: host, failures: map[string]string{}, own: map[string]bool{}}
	host.HandleCalls(serviceOf(c.Key, callService), replica.MaxFrame, d.answer)
	host.HandleFrames(serviceOf(c.Key, frameService), replica.MaxFrame, func(frame []byte) {
		d.handle(func() { d.server.Receive(frame) })
	})
	offerImport(host, old, o.ForgetAbsent)
	// The server needs the address that it listens on, and the first callers must wait for it.
	d.mutex.Lock()
	if err := host.Serve(); err != nil {
		return err
	}
	config := replica.Config{
		Scheme: freecore.Fast{Shape: c.Key.Shape}, Sizes: replica.DefaultSizes, Disk: store, Port: d, Rand: newRand(), Log: c.Log,
		Address: p2p.Addresses(host.Locator()), Locator: host.Locator(), Join: c.Join, Nodes: o.Nodes, ForgetAbsent: o.ForgetAbsent,
		Sharing: o.Sharing,
	}
	d.company = companyOf(c)
	if o.Nodes == 0 && !o.ForgetAbsent && d.company.wasHad() {
		config.Nodes = 2
	}
	if old != nil {
		config.Known = old.Addresses
		config.HasImport = !old.IsBlank
	}
	d.server = replica.NewServer(config)
	d.mutex.Unlock()
	if old != nil {
		stop, err := d.migrate(old)
		if err != nil {
			return err
		}
		defer stop()
	}
	return d.keepTicking()
}

func (d *driver) keepTicking() (err error) {
	for err == nil {
		// No tick is made up for, so a server that was held up does not take the others for silent.
		time.Sleep(replica.TickInterval)
		d.handle(func() {
			d.server.Tick()
			if state := d.server.State(); state != nil && len(state.Servers) > 1 && (state.Commits > 0 || len(state.Sharers()) > 0) {
				d.company.note()
				d.company = ""
			}
			err = errors.Join(d.server.Err(), d.checkJoining())
		})
	}
	return err
}

func (d *driver) handle(event func()) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	event()
}

func (d *driver) answer(request []byte) []byte {
	replies := make(chan []byte, 1)
	d.handle(func() { d.server.Answer(request, func(reply []byte) { replies <- reply }) })
	return <-replies
}

// checkJoining logs why a new server gets no answer, and returns an error if its key is wrong.
func (d *driver) checkJoining() error {
	if d.server.State() != nil {
		return nil
	}
	others := slices.DeleteFunc(slices.Clone(d.host.Join), d.IsSelf)
	refused := 0
	for _, address := range others {
		err := d.Failure(address)
		if errors.Is(err, p2p.ErrOtherKey) {
			refused++
		} else if err != nil && err.Error() != d.failures[address] {
			d.failures[address] = err.Error()
			d.host.Log.Info("cannot join yet", "address", address, "cause", err)
		}
	}
	if refused > 0 && refused == len(others) {
		return fmt.Errorf("cannot join %s: %w", others[0], p2p.ErrOtherKey)
	}
	return nil
}

func (d *driver) IsSelf(address string) bool {
	if errors.Is(d.Failure(address), p2p.ErrSelf) {
		d.own[address] = true
	}
	return d.own[address]
}

func (d *driver) Work(job, done func()) {
	go func() {
		job()
		d.handle(done)
	}()
}
