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
	return sequel{l, account, left, wire.Marshal(first)}
}

// sequel is a Ledger, and what came before a task.
type sequel struct {
	Ledger
	before Account
	// left is the task's share of the budget.
	left float64
	// context is a part of each question, as another outcome makes other data of the same vectors.
	context []byte
}

// noiseFor is the same whenever a question is answered at a cost, so that to answer again tells nothing new.
func noiseFor(l Ledger, question string, cost float64) *rand.Rand {
	mac := hmac.New(sha256.New, l.Secret())
	mac.Write([]byte(question))
	_ = binary.Write(mac, binary.LittleEndian, cost) // a hash takes all
	return rand.New(rand.NewChaCha8([32]byte(mac.Sum(nil))))
}
