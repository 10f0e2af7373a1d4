// Package x86 holds what the amd64 generators share: the two instruction sets, and the simplest
// ways to fill a register.
package x86

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Set is an instruction set, with its register width in bytes.
type Set struct {
	Name  string
	Width int
}

// The sets for which routines are emitted.
var (
	AVX2   = Set{"AVX2", 32}
	AVX512 = Set{"AVX512", 64}
)

// Wide reports whether the set is AVX-512.
func (s Set) Wide() bool { return s == AVX512 }

// Lanes is how many 32-bit values a register holds.
func (s Set) Lanes() int { return s.Width / 4 }

// Vector is a new register.
func (s Set) Vector() reg.VecVirtual {
	if s.Wide() {
		return ZMM()
	}
	return YMM()
}

// Apply emits an instruction whose result goes to a new register. Operands are in Go's order: Apply(VSUBPS, b, a) is a − b.
func (s Set) Apply(instruction func(...Op), operands ...Op) reg.VecVirtual {
	v := s.Vector()
	instruction(append(operands, v)...)
	return v
}

// Load fills a new register.
func (s Set) Load(m Mem) reg.VecVirtual { return s.Apply(VMOVUPS, m) }

// Broadcast puts 32 bits into every lane of a new register.
func (s Set) Broadcast(from Op) reg.VecVirtual { return s.Apply(VBROADCASTSS, from) }

// Zero is a new register of zeros.
func (s Set) Zero() reg.VecVirtual {
	v := s.Vector()
	VXORPS(v, v, v)
	return v
}

// Address is where an argument or a result lies.
func Address(c gotypes.Component) Mem {
	resolved, err := c.Resolve()
	if err != nil {
		panic(err)
	}
	return resolved.Addr
}

// Length loads the length of a slice argument.
func Length(slice string) reg.Register { return Load(Param(slice).Len(), GP64()) }

// Several builds n things.
func Several[T any](n int, build func(i int) T) []T {
	all := make([]T, n)
	for i := range all {
		all[i] = build(i)
	}
	return all
}
