package index

import (
	"encoding/binary"
	"slices"

	kbucket "github.com/libp2p/go-libp2p-kbucket"
	"github.com/zeebo/xxh3"

	"gossipdex/internal/p2p"
	"gossipdex/pkg/freecore"
	"gossipdex/pkg/freecore/overlay"
	"gossipdex/pkg/wire"
)

// Replicas is how many servers keep each list. Publications and the directory have twice the spares.
const Replicas = 3

func classOf(kind freecore.Kind) overlay.Class {
	if kind == directory {
		return overlay.Durable
	}
	return kind.Class()
}

// positionOf is the first 64 bits of a peer's key in the DHT.
func positionOf(id p2p.ID) overlay.Key {
	return overlay.Key(binary.BigEndian.Uint64(kbucket.ConvertPeerID(id)))
}

// members is a set of servers, as their positions in rising order. It is never changed in place.
type members []overlay.Key

func (m members) has(position overlay.Key) bool {
	_, found := slices.BinarySearch(m, position)
	return found
}

func (m members) union(other members) members {
	all := slices.Concat(m, other)
	slices.Sort(all)
	return slices.Compact(all)
}

// missingFrom counts those of m that other lacks.
func (m members) missingFrom(other members) int { return len(m.union(other)) - len(other) }

// owners appends a key's owners to an empty slice, nearest first.
func (m members) owners(nearest []overlay.Key, key overlay.Key, class overlay.Class) []overlay.Key {
	wanted := class.Owners(Replicas)
	for _, position := range m {
		at := len(nearest)
		for at > 0 && nearest[at-1]^key > position^key {
			at--
		}
		if at < wanted {
			nearest = slices.Insert(nearest[:min(len(nearest), wanted-1)], at, position)
		}
	}
	return nearest
}

// ownerBuffer holds any key's owners.
type ownerBuffer [2*Replicas - 1]overlay.Key

// owns reports whether a member is among a key's owners.
func (m members) owns(position, key overlay.Key, class overlay.Class) bool {
	nearer := 0
	for _, other := range m {
		if other^key < position^key {
			nearer++
		}
	}
	return nearer < class.Owners(Replicas)
}

func (m members) digest() uint64 { return xxh3.Hash(wire.Marshal(m)) }

func (m members) Encode(e *wire.Encoder) { wire.EncodeList(e, m) }

func decodeMembers(d *wire.Decoder) members {
	return members(wire.DecodeList(d, 16*p2p.MaxPeers, 8, overlay.DecodeKey)).union(nil)
}

// view is the servers that are connected now.
type view struct {
	members
	ids map[overlay.Key]p2p.ID
}

func viewOf(ids []p2p.ID) view {
	v := view{ids: map[overlay.Key]p2p.ID{}}
	for _, id := range ids {
		position := positionOf(id)
		v.members = append(v.members, position)
		v.ids[position] = id
	}
	slices.Sort(v.members)
	return v
}
