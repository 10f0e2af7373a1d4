package p2p

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strconv"

	"github.com/libp2p/go-libp2p/core/control"
	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/core/peer"
	ma "github.com/multiformats/go-multiaddr"
	manet "github.com/multiformats/go-multiaddr/net"
)

// CheckAddress says what is wrong with a HOST:PORT, without looking the host up.
func CheckAddress(address string) error {
	_, port, err := net.SplitHostPort(address)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil {
		return fmt.Errorf("%q is not HOST:PORT", address)
	}
	return nil
}

// resolve turns a HOST:PORT into an address, by IPv4 if there is a choice. No host means loopback.
func resolve(ctx context.Context, address string) (netip.AddrPort, error) {
	if err := CheckAddress(address); err != nil {
		return netip.AddrPort{}, err
	}
	host, port, _ := net.SplitHostPort(address)
	if host == "" {
		host = "127.0.0.1"
	}
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	ips, err := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	if err != nil {
		return netip.AddrPort{}, err
	}
	ip := ips[0].Unmap()
	for _, other := range ips {
		if !ip.Is4() && other.Unmap().Is4() {
			ip = other.Unmap()
		}
	}
	return netip.ParseAddrPort(net.JoinHostPort(ip.String(), port))
}

func toMultiaddr(address netip.AddrPort) (ma.Multiaddr, error) {
	return manet.FromNetAddr(net.TCPAddrFromAddrPort(address))
}

// hostPort is the inverse of toMultiaddr, for the addresses that isPlainTCP.
func hostPort(address ma.Multiaddr) string {
	_, text, _ := manet.DialArgs(address)
	return text
}

func isPlainTCP(address ma.Multiaddr) bool {
	return len(address) == 2 && (address[0].Code() == ma.P_IP4 || address[0].Code() == ma.P_IP6) && address[1].Code() == ma.P_TCP
}

// advertised leaves out loopback where there are other addresses: elsewhere it would name another machine.
func advertised(addresses []ma.Multiaddr) []ma.Multiaddr {
	if outer := ma.FilterAddrs(addresses, func(a ma.Multiaddr) bool { return !manet.IsIPLoopback(a) }); len(outer) > 0 {
		return outer
	}
	return addresses
}

// dialGate limits what a peer dials, whatever other peers tell it: only TCP at an IP address, and only
// loopback if that is where it listens.
type dialGate struct{ loopbackOnly bool }

func (f dialGate) InterceptAddrDial(_ peer.ID, address ma.Multiaddr) bool {
	return isPlainTCP(address) && (!f.loopbackOnly || manet.IsIPLoopback(address))
}

func (dialGate) InterceptPeerDial(peer.ID) bool              { return true }
func (dialGate) InterceptAccept(network.ConnMultiaddrs) bool { return true }
func (dialGate) InterceptSecured(network.Direction, peer.ID, network.ConnMultiaddrs) bool {
	return true
}
func (dialGate) InterceptUpgraded(network.Conn) (bool, control.DisconnectReason) { return true, 0 }

var errNoNames = errors.New("names from other peers are not looked up")

func (dialGate) ResolveDNSAddr(context.Context, peer.ID, ma.Multiaddr, int, int) ([]ma.Multiaddr, error) {
	return nil, errNoNames
}

func (dialGate) ResolveDNSComponent(context.Context, ma.Multiaddr, int) ([]ma.Multiaddr, error) {
	return nil, errNoNames
}
