package roster

import (
	"slices"

	"gossipdex/pkg/wire"
)

// maxShardBits leaves a Shard a bit for its class, and room for the end of the last one.
const maxShardBits = 14

// Encode implements wire.Message.
func (id ID) Encode(e *wire.Encoder) { e.Fixed64(uint64(id)) }

// DecodeID is the inverse of ID.Encode.
func DecodeID(d *wire.Decoder) ID { return ID(d.Fixed64()) }

// Encode implements wire.Message.
func (n Network) Encode(e *wire.Encoder) {
	e.Fixed64(n.ID)
	e.Uint(n.Generation)
}

// DecodeNetwork is the inverse of Network.Encode.
func DecodeNetwork(d *wire.Decoder) Network { return Network{d.Fixed64(), d.Uint()} }

func encodeUints[T ~uint64 | ~uint16](e *wire.Encoder, values []T) {
	e.Uint(uint64(len(values)))
	for _, value := range values {
		e.Uint(uint64(value))
	}
}

func decodeUints[T ~uint64 | ~uint16](d *wire.Decoder) []T {
	return wire.DecodeList(d, d.Len(), 1, func(d *wire.Decoder) T { return T(d.Uint()) })
}

// Encode implements wire.Message.
func (s Server) Encode(e *wire.Encoder) {
	s.ID.Encode(e)
	e.String(s.Address)
	e.String(s.Locator)
	e.Uint(s.Run)
	e.Uint(s.Since)
	e.Uint(s.Mark)
	e.Bool(s.IsAway)
	e.Bool(s.IsExcused)
	e.Bool(s.HasImport)
	e.String(s.Publisher)
}

func decodeServer(d *wire.Decoder) Server {
	return Server{DecodeID(d), string(d.Bytes()), string(d.Bytes()), d.Uint(), d.Uint(), d.Uint(), d.Bool(), d.Bool(), d.Bool(), string(d.Bytes())}
}

// Encode implements wire.Message.
func (b Batch) Encode(e *wire.Encoder) {
	e.Uint(uint64(b.ID))
	e.String(b.Publisher)
	e.Uint(b.Token)
	e.Uint(b.Renewed)
}

func decodeBatch(d *wire.Decoder) Batch {
	return Batch{BatchID(d.Uint()), string(d.Bytes()), d.Uint(), d.Uint()}
}

// Encode lists only the shards that are out of the ordinary, so a settled state is little more than its servers.
func (s *State) Encode(e *wire.Encoder) {
	s.Network.Encode(e)
	e.Uint(s.Index)
	e.Uint(s.Epoch)
	wire.EncodeList(e, s.Servers)
	wire.EncodeList(e, s.Open)
	encodeUints(e, s.Aborted)
	e.Uint(s.Commits)
	encodeUints(e, s.Inherited)
	e.Bool(s.IsImported)
	e.Uint(uint64(s.shardBits()))
	for shard, holders := range s.holders {
		if s.lost[shard] == 0 && slices.Equal(holders, s.wanted[shard]) {
			continue
		}
		e.Bool(true)
		e.Uint(uint64(shard))
		e.Uint(s.lost[shard])
		e.Uint(uint64(len(holders)))
		for _, id := range holders {
			at, _ := s.find(id)
			e.Uint(uint64(at))
		}
	}
	e.Bool(false)
}

// DecodeState is the inverse of State.Encode.
func DecodeState(d *wire.Decoder) *State {
	s := &State{
		Network: DecodeNetwork(d), Index: d.Uint(), Epoch: d.Uint(),
		Servers: wire.DecodeList(d, MaxServers, 15, decodeServer),
		Open:    wire.DecodeList(d, d.Len(), 4, decodeBatch),
		Aborted: decodeUints[BatchID](d), Commits: d.Uint(), Inherited: decodeUints[uint64](d), IsImported: d.Bool(),
	}
	d.Require(uint64(len(s.Inherited)) == s.Network.Generation, "the generations do not add up")
	s.lost = make([]uint64, classes<<d.Int(maxShardBits))
	s.holders = make([][]ID, len(s.lost))
	s.place()
	copy(s.holders, s.wanted)
	for d.Require(len(s.Servers) > 0, "the roster is empty") && d.Bool() {
		shard := d.Int(len(s.holders) - 1)
		s.lost[shard] = d.Uint()
		s.holders[shard] = wire.DecodeList(d, MaxServers, 1, func(d *wire.Decoder) ID { return s.Servers[d.Int(len(s.Servers)-1)].ID })
	}
	return s
}

// A note opens with its tag.
const (
	tagHello = iota
	tagAway
	tagForget
	tagCopied
	tagBegin
	tagRenew
	tagAbort
	tagCommit
	tagImported
)

// DecodeNote is the inverse of any note's Encode.
func DecodeNote(d *wire.Decoder) Note {
	switch d.Int(tagImported) {
	case tagHello:
		return Hello(decodeServer(d))
	case tagAway:
		return Away{DecodeID(d), d.Uint()}
	case tagForget:
		return Forget{d.Uint(), wire.DecodeList(d, MaxServers, 8, DecodeID)}
	case tagCopied:
		return Copied{d.Uint(), decodeReceipt(d), decodeUints[Shard](d)}
	case tagBegin:
		return Begin{string(d.Bytes()), d.Uint(), d.Bool()}
	case tagRenew:
		return Renew{BatchID(d.Uint())}
	case tagAbort:
		return Abort{BatchID(d.Uint()), d.Uint()}
	case tagCommit:
		return Commit{BatchID(d.Uint()), wire.DecodeList(d, MaxServers, 9, decodeReceipt), d.Uint()}
	default:
		return Imported{}
	}
}

// Encode implements Note.
func (n Hello) Encode(e *wire.Encoder) {
	e.Uint(tagHello)
	Server(n).Encode(e)
}

// Encode implements Note.
func (n Away) Encode(e *wire.Encoder) {
	e.Uint(tagAway)
	n.ID.Encode(e)
	e.Uint(n.Since)
}

// Encode implements Note.
func (n Forget) Encode(e *wire.Encoder) {
	e.Uint(tagForget)
	e.Uint(n.Epoch)
	wire.EncodeList(e, n.Servers)
}

// Encode implements wire.Message.
func (r Receipt) Encode(e *wire.Encoder) {
	r.Server.Encode(e)
	e.Uint(r.Mark)
}

func decodeReceipt(d *wire.Decoder) Receipt { return Receipt{DecodeID(d), d.Uint()} }

// Encode implements Note.
func (n Copied) Encode(e *wire.Encoder) {
	e.Uint(tagCopied)
	e.Uint(n.Epoch)
	n.Receipt.Encode(e)
	encodeUints(e, n.Shards)
}

// Encode implements Note.
func (n Begin) Encode(e *wire.Encoder) {
	e.Uint(tagBegin)
	e.String(n.Publisher)
	e.Uint(n.Token)
	e.Bool(n.IsImport)
}

// Encode implements Note.
func (n Renew) Encode(e *wire.Encoder) {
	e.Uint(tagRenew)
	e.Uint(uint64(n.Batch))
}

// Encode implements Note.
func (n Abort) Encode(e *wire.Encoder) {
	e.Uint(tagAbort)
	e.Uint(uint64(n.Batch))
	e.Uint(n.Renewed)
}

// Encode implements Note.
func (n Commit) Encode(e *wire.Encoder) {
	e.Uint(tagCommit)
	e.Uint(uint64(n.Batch))
	wire.EncodeList(e, n.Receipts)
	e.Uint(n.NextToken)
}

// Encode implements Note.
func (Imported) Encode(e *wire.Encoder) { e.Uint(tagImported) }
