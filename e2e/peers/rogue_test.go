package peers

import (
	"context"
	"fmt"
	"log/slog"
	"math"
	"os"
	"strings"
	"testing"

	"gossipdex/internal/p2p"
	"gossipdex/pkg/gossip"
	"gossipdex/pkg/wire"
)

// faultyPeer holds the key, and is connected to a peer that offers a service.
type faultyPeer struct {
	*lab
	host    *p2p.Host
	service p2p.Protocol
}

func (l *lab) faultyPeer(join string, service p2p.Protocol) faultyPeer {
	key, err := p2p.ReadKey(l.path("net.key"))
	check(l, err)
	host, err := p2p.New(p2p.Config{Key: key, Join: []string{join}, Log: slog.New(slog.DiscardHandler)})
	check(l, err)
	l.Cleanup(func() { host.Close() })
	check(l, host.Start())
	check(l, host.Enter(context.Background(), service, patience))
	return faultyPeer{l, host, service}
}

func (f faultyPeer) open() *p2p.Stream {
	stream, err := f.host.Open(context.Background(), f.host.Peers(f.service)[0], f.service)
	check(f, err)
	return stream
}

type fields func(*wire.Encoder)

func (f fields) Encode(e *wire.Encoder) { f(e) }

// finalCodebook is the frame that delivers one word of three coordinates, and outranks any other state.
func finalCodebook(coordinate float32) []byte {
	uints := func(e *wire.Encoder, values ...uint64) {
		for _, v := range values {
			e.Uint(v)
		}
	}
	return wire.Marshal(fields(func(e *wire.Encoder) {
		uints(e, 0, 4, 2, 1, 1<<40, 1, 0, 1) // gossip, a delivery, its status, a sealed version, the draw
		e.Float32s(30, 30)
		uints(e, 2, 2, 0, 0, 0, 0)        // the schedule, the base
		uints(e, gossip.MaxReopenings, 2) // a run that may not be reopened, of two nodes
		e.Raw([]byte{1, 0, 0, 0, 2, 0, 0, 0})
		uints(e, 0, 5, 0, 0, 0, 0) // a whole state, its progress
		e.Float64s(0, 0)
		e.Bool(false) // no haste
		e.Uint(5)
		e.Uint(1)
		e.Float64s(100)
		e.Float32s(coordinate, coordinate, coordinate)
		e.Float64s(1)
		e.Bool(true)
	}))
}

// sendToTrainer agrees to the trainer's terms, and then sends a frame.
func (f faultyPeer) sendToTrainer(frame []byte) {
	stream := f.open()
	f.Cleanup(stream.Abort)
	greeting, err := stream.Read(1<<16, patience)
	check(f, err)
	check(f, stream.Write(greeting))
	_ = stream.Write(frame) // the trainer may hang up on it
}

func TestBadMessagesNeitherStopATrainerNorEnterItsModel(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	l.writeShards(3, 100)
	first, task := l.newAddress(), "kmeans -k 1 --nodes 3 --epsilon inf"
	peers := []*process{l.trainer(0, first, first, task)}
	faulty, sound := l.faultyPeer(first, "/gossipdex/train"), finalCodebook(7)
	for cause, frame := range map[string][]byte{
		"past the limit": make([]byte, 1<<20), "cut short": sound[:len(sound)-12], "holds NaN": finalCodebook(float32(math.NaN())),
	} {
		faulty.sendToTrainer(frame)
		peers[0].says("dropped a message.*" + cause)
	}
	peers = append(peers, l.trainer(1, l.newAddress(), first, task), l.trainer(2, l.newAddress(), first, task))
	if excess := l.excess(l.agree(peers), "shard?.csv", 1); math.Abs(excess) > 1e-4 {
		t.Errorf("the error is %g above the central one", excess)
	}

	// The sound form of the same message is taken, so it was the faults that kept the others out.
	address := l.newAddress()
	victim := l.start("peer train %s --key net.key --listen %s --linger 0s --timeout 3s shard0.csv -o taken.csv", task, address)
	l.faultyPeer(address, "/gossipdex/train").sendToTrainer(sound)
	victim.says("progress round=1")
	victim.exits(1) // as no other peer says that it holds that state
}

func TestAPeerThatHoldsAnotherModelFailsTheRun(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	l.writeShards(2, 100)
	first, task := l.newAddress(), "kmeans -k 1 --nodes 3 --epsilon inf --linger 1s"
	honest := l.trainer(0, first, first, task)
	const isFinal, digest = 1, 7
	l.faultyPeer(first, "/gossipdex/train").sendToTrainer([]byte{isFinal, digest})
	l.trainer(1, l.newAddress(), first, task+" --wait 0s")
	honest.exits(1)
	honest.says("the peers ended with different models")
}

func TestTheWrongKeyGetsNothing(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	c := l.newCluster(1)
	l.writeShards(1, 20)
	l.write("one.jsonl", `{"id": "a", "keywords": ["secret"]}`)
	c.publish("one.jsonl")
	l.run("peer keygen >other.key")
	if info, err := os.Stat(l.path("other.key")); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the key's file is %v, %v", info, err)
	}
	trainer := l.newAddress()
	honest := l.trainer(0, trainer, trainer, "kmeans -k 2 --nodes 2")
	honest.says("listening")
	outsider := fmt.Sprintf("--key other.key --join %s", c.addresses[0])
	for _, p := range []*process{
		l.start("peer query %s secret -o stolen", outsider),
		l.start("peer publish %s --delete a", outsider),
		l.start("peer serve %s --listen %s --data outsider", outsider, l.newAddress()),
		l.start("peer train kmeans -k 2 --nodes 2 --key other.key --join %s --listen %s shard0.csv -o stolen", trainer, l.newAddress()),
	} {
		p.exits(1)
		p.says("holds another key")
	}
	_, err := os.Stat(l.path("stolen"))
	if err == nil || l.filesWith("outsider/store/*", "secret") != nil || strings.Contains(honest.log(), "present=2") {
		t.Error("an outsider got something")
	}
	l.wantSame("the answer", c.query("secret --pairs --format csv | cut -d, -f2"), "id\na\n")
	l.fails("file exists", "peer keygen -o net.key")
	l.fails("belongs to a network with another key", "peer serve --key net.key --data outsider")
}
