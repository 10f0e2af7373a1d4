// Package p2p is the real network: a libp2p private network over TCP, whose Kademlia routing table
// says who is in it. Package learn drives training over it, and package index drives FreeCore.
//
// A peer contacts the addresses that it is told to join, and the peers that those name. Everything
// in libp2p that would reach further is off: relays, AutoNAT, observed addresses and the lookup of
// names. Port mapping, multicast and the public bootstrap list are off unless asked for.
package p2p

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/libp2p/go-libp2p"
	dht "github.com/libp2p/go-libp2p-kad-dht"
	"github.com/libp2p/go-libp2p/core/connmgr"
	"github.com/libp2p/go-libp2p/core/crypto"
	"github.com/libp2p/go-libp2p/core/host"
	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/libp2p/go-libp2p/core/protocol"
	"github.com/libp2p/go-libp2p/p2p/muxer/yamux"
	"github.com/libp2p/go-libp2p/p2p/security/noise"
	"github.com/libp2p/go-libp2p/p2p/transport/tcp"
	ma "github.com/multiformats/go-multiaddr"
)

const (
	// MaxPeers is the size of a bucket in the routing table. Up to it every peer knows every other,
	// and so finds a key's owners without a lookup.
	MaxPeers = 256
	// DefaultListen is loopback, on any free port.
	DefaultListen = "127.0.0.1:0"

	dialTimeout = 5 * time.Second
	// A connection that has been silent for keepAlive is probed, and closed if that takes over probeTimeout.
	keepAlive, probeTimeout = 5 * time.Second, 10 * time.Second
)

// ID names a peer.
type ID = peer.ID

// Protocol names a service that peers offer each other.
type Protocol = protocol.ID

// Config says how to take part in a network.
type Config struct {
	Key Key
	// Listen is a HOST:PORT. Without it the peer is a client, which others do not count as a member.
	Listen string
	// Join is HOST:PORTs of members, which are tried for as long as the peer runs.
	Join []string
	// Known is what Host.Addresses gave in an earlier run.
	Known []string
	// Seed is 32 secret bytes that decide the peer's ID. Without them it gets a new one.
	Seed []byte
	Log  *slog.Logger
}

// Host is one peer's end of the network.
type Host struct {
	Config
	host  host.Host
	table *dht.IpfsDHT
	// listen is nil for a client.
	listen ma.Multiaddr
	book   *addressBook
	ctx    context.Context
	stop   context.CancelFunc
}

// New makes a peer that is not yet in the network. Give it its handlers, and then Start it.
func New(c Config) (_ *Host, err error) {
	h := &Host{Config: c, book: newAddressBook(c.Join, c.Known)}
	limits, err := h.resolveListen()
	if err != nil {
		return nil, err
	}
	muxer := *yamux.DefaultTransport
	muxer.KeepAliveInterval, muxer.ConnectionWriteTimeout = keepAlive, probeTimeout
	options := []libp2p.Option{
		libp2p.PrivateNetwork(c.Key.secret), libp2p.Security(noise.ID, noise.New), libp2p.Muxer(yamux.ID, &muxer),
		// With reused ports, a second peer could listen on the address of the first.
		libp2p.Transport(tcp.NewTCPTransport, tcp.DisableReuseport()), libp2p.WithDialTimeout(dialTimeout),
		libp2p.NoListenAddrs, libp2p.AddrsFactory(advertised), libp2p.ConnectionGater(limits), libp2p.MultiaddrResolver(limits),
		libp2p.DisableRelay(), libp2p.ForceReachabilityPrivate(), libp2p.DisableIdentifyAddressDiscovery(),
		libp2p.Ping(false), libp2p.DisableMetrics(),
		// The usual managers prune connections and allow eight from one address. Here all members stay linked.
		libp2p.ResourceManager(&network.NullResourceManager{}), libp2p.ConnectionManager(connmgr.NullConnMgr{}),
	}
	if c.Seed != nil {
		identity, _, err := crypto.GenerateEd25519Key(bytes.NewReader(c.Seed))
		if err != nil {
			return nil, err
		}
		options = append(options, libp2p.Identity(identity))
	}
	h.host, err = libp2p.New(options...)
	if err != nil {
		return nil, err
	}
	mode := dht.ModeServer
	if h.listen == nil {
		mode = dht.ModeClient
	}
	h.table, err = dht.New(h.host, dht.Mode(mode), dht.ProtocolPrefix("/gossipdex"), dht.BucketSize(MaxPeers),
		dht.DisableValues(), dht.DisableProviders(), dht.DisableAutoRefresh(), dht.RoutingTablePersistence(0))
	if err != nil {
		return nil, errors.Join(err, h.host.Close())
	}
	h.ctx, h.stop = context.WithCancel(context.Background())
	return h, nil
}

// resolveListen works out where the peer listens, and so what it may dial.
func (h *Host) resolveListen() (dialGate, error) {
	if h.Listen == "" {
		return dialGate{}, nil
	}
	own, err := resolve(context.Background(), h.Listen)
	if err != nil {
		return dialGate{}, fmt.Errorf("cannot listen on %s: %w", h.Listen, err)
	}
	limits := dialGate{loopbackOnly: own.Addr().IsLoopback()}
	for _, address := range h.Join {
		if other, err := resolve(context.Background(), address); err == nil && limits.loopbackOnly && !other.Addr().IsLoopback() {
			return dialGate{}, fmt.Errorf("%s could not reach a peer on loopback: give --listen an address of this machine", address)
		}
	}
	h.listen, err = toMultiaddr(own)
	return limits, err
}

// Start listens, and looks for the other peers until Close.
func (h *Host) Start() error {
	if h.listen != nil {
		if err := h.host.Network().Listen(h.listen); err != nil {
			return fmt.Errorf("cannot listen on %s: %w", h.Listen, err)
		}
		h.Log.Info("listening", "address", h.Address(), "peer", Short(h.ID()))
	}
	go h.keepConnected()
	return nil
}

// Close leaves the network.
func (h *Host) Close() error {
	h.stop()
	return errors.Join(h.table.Close(), h.host.Close())
}

// ID is the peer's own.
func (h *Host) ID() ID { return h.host.ID() }

// Address is the HOST:PORT on which a started member listens.
func (h *Host) Address() string { return hostPort(h.host.Network().ListenAddresses()[0]) }

// Short is enough of an ID for a log.
func Short(id ID) string {
	text := id.String()
	return text[max(0, len(text)-8):]
}

// Peers lists the other members that offer a service and are connected now.
func (h *Host) Peers(service Protocol) []ID {
	return slices.DeleteFunc(h.connected(), func(id ID) bool {
		offered, _ := h.host.Peerstore().FirstSupportedProtocol(id, service)
		return offered == ""
	})
}

func (h *Host) connected() []ID {
	return slices.DeleteFunc(h.table.RoutingTable().ListPeers(), func(id ID) bool { return !h.isConnected(id) })
}

func (h *Host) isConnected(id ID) bool {
	return h.host.Network().Connectedness(id) == network.Connected
}
