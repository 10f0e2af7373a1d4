package privacy

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math/rand/v2"

	"gossipdex/pkg/gossip"
	"gossipdex/pkg/wire"
)

// Ledger is one node's account of one job, on data that does not change.
type Ledger interface {
	// Secret is the source of the node's noise. Whoever knows it can take the noise off.
	Secret() []byte
	// Charges has the cost of each question that the node has answered. The caller must not change it.
	Charges() map[string]float64
	// Charge adds one. The answer is sent only if that returns nil.
	Charge(question string, cost float64) error
	// Prior tells of the task that came before on the same account. It is zero if there was none.
	Prior() Prior
}

// Seeded is a Ledger for a simulation, whose noise anyone can repeat.
func Seeded(seed uint64, node int) Ledger {
	return &seeded{fmt.Append(nil, seed, node), map[string]float64{}}
}

type seeded struct {
	secret  []byte
	charges map[string]float64
}

func (s *seeded) Secret() []byte              { return s.secret }
func (s *seeded) Charges() map[string]float64 { return s.charges }

func (*seeded) Prior() Prior { return Prior{} }

func (s *seeded) Charge(question string, cost float64) error {
	s.charges[question] = cost
	return nil
}

// After is the ledger for a task that follows another, on data that depends on its final state. If that one was
// private, the second has what it left of the budget.
func After(first gossip.State, l Ledger) Ledger {
	spender, isPrivate := first.(spender)
	if !isPrivate {
		return l
	}
	account, left := spender.account()
	return sequel{l, Prior{account, 1 - left, wire.Marshal(first)}}
}

// Prior is what a private task leaves to the next.
type Prior struct {
	account Account
	// share is what it took of the budget.
	share float64
	// outcome is a part of each later question, as another one makes other data of the same vectors.
	outcome []byte
}

type sequel struct {
	Ledger
	prior Prior
}

func (s sequel) Prior() Prior { return s.prior }

// noiseFor is the same whenever a question is answered at a cost, so that to answer again tells nothing new.
func noiseFor(l Ledger, question string, cost float64) *rand.Rand {
	mac := hmac.New(sha256.New, l.Secret())
	mac.Write([]byte(question))
	_ = binary.Write(mac, binary.LittleEndian, cost) // a hash takes all
	return rand.New(rand.NewChaCha8([32]byte(mac.Sum(nil))))
}
