package main

import (
	"fmt"
	"math"
)

const (
	vectorBytes = 16
	lanes       = 4 // of 32 bits
)

type (
	register  int
	vector    int
	immediate int
	memory    string
)

func (r register) String() string  { return fmt.Sprintf("R%d", int(r)) }
func (v vector) String() string    { return fmt.Sprintf("F%d", int(v)) } // as loads and stores name it
func (i immediate) String() string { return fmt.Sprintf("$%d", int(i)) }
func (m memory) String() string    { return string(m) }

// taken counts the registers in use. They are handed out in order, and come back when their scope ends.
var taken struct{ registers, vectors int }

// scope frees the registers that body takes. A routine and the body of any loop are scopes.
func scope(body func()) {
	before := taken
	body()
	taken = before
}

func newRegister() register {
	const platform, reserved = 18, 27 // R18 is the system's; from R27 on they are Go's
	if taken.registers == platform {
		taken.registers++
	}
	if taken.registers == reserved {
		panic("out of registers")
	}
	taken.registers++
	return register(taken.registers - 1)
}

func fresh() vector {
	if taken.vectors == 32 {
		panic("out of vector registers")
	}
	taken.vectors++
	return vector(taken.vectors - 1)
}

func freshOnes(n int) []vector { return several(n, func(int) vector { return fresh() }) }

func zeros(n int) []vector { return several(n, func(int) vector { return zero(fresh()) }) }

func (r register) at(offset int) memory { return memory(fmt.Sprintf("%d(%s)", offset, r)) }

// indexed addresses r + index<<shift. The shift is 0, or that of the size accessed.
func (r register) indexed(index register, shift int) memory {
	if shift == 0 {
		return memory(fmt.Sprintf("(%s)(%s)", r, index))
	}
	return memory(fmt.Sprintf("(%s)(%s<<%d)", r, index, shift))
}

// field addresses a field of a named struct, by its name in go_asm.h.
func (r register) field(name string) memory { return memory(fmt.Sprintf("%s(%s)", name, r)) }

// plus is a new register that holds r + index<<shift.
func (r register) plus(index register, shift int) register {
	sum := newRegister()
	emit("ADD %s<<%d, %s, %s", index, shift, r, sum)
	return sum
}

// fetch moves a value to a new register.
func fetch(move string, from fmt.Stringer) register {
	r := newRegister()
	emit("%s %s, %s", move, from, r)
	return r
}

func advance(r register, by int) { emit("ADD $%d, %s", by, r) }

// loadAs fills the low end of a new vector, and clears the rest.
func loadAs(move string, from fmt.Stringer) vector {
	v := fresh()
	emit("%s %s, %s", move, from, v)
	return v
}

func load(from memory) vector { return loadAs("FMOVQ", from) }

func store(v vector, to memory) { emit("FMOVQ %s, %s", v, to) }

func loadFirst(from memory) vector { return loadAs("FMOVS", from) }

func storeFirst(v vector, to memory) { emit("FMOVS %s, %s", v, to) }

// loadRun loads an even number of successive vectors.
func loadRun(from register, offset, n int) []vector {
	run := freshOnes(n)
	for i := 0; i < n; i += 2 {
		emit("FLDPQ %s, (%s, %s)", from.at(offset+i*vectorBytes), run[i], run[i+1])
	}
	return run
}

func storeRun(run []vector, to register, offset int) {
	for i := 0; i < len(run); i += 2 {
		emit("FSTPQ (%s, %s), %s", run[i], run[i+1], to.at(offset+i*vectorBytes))
	}
}

// broadcast loads 32 bits into every lane.
func broadcast(from memory) vector {
	v := loadFirst(from)
	return dup(v, v)
}

func broadcastDouble(from memory) vector {
	v := loadAs("FMOVD", from)
	return dup2d(v, v)
}

// pattern is a constant, by its halves.
func pattern(low, high uint64) vector {
	v := fresh()
	emit("VMOVQ $%#x, $%#x, V%d", low, high, v)
	return v
}

// integer is a constant with the same bits in every lane.
func integer(bits uint32) vector { return pattern(uint64(bits)*(1<<32+1), uint64(bits)*(1<<32+1)) }

func float(value float32) vector { return integer(math.Float32bits(value)) }
