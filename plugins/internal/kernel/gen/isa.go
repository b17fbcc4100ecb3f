package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

type vector = reg.VecVirtual

// isa is an instruction set. Its arithmetic leaves the operands alone and returns a new register.
type isa struct {
	name  string
	lanes int
}

func (s isa) wide() bool { return s.lanes == 16 }

func (s isa) bytes() int { return 4 * s.lanes }

func (s isa) vector() vector {
	if s.wide() {
		return ZMM()
	}
	return YMM()
}

func (s isa) function(name, signature string) {
	TEXT(name+s.name, NOSPLIT, "func"+signature)
	Pragma("noescape")
}

func (s isa) zero() vector {
	v := s.vector()
	VXORPS(v, v, v)
	return v
}

func (s isa) read(from Op) vector {
	v := s.vector()
	VMOVUPS(from, v)
	return v
}

func (s isa) broadcast(from Op) vector {
	v := s.vector()
	VBROADCASTSS(from, v)
	return v
}

// scalar has a float32 parameter in every lane.
func (s isa) scalar(name string) vector {
	param, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return s.broadcast(param.Addr)
}

var constants = map[uint32]Mem{}

// bits is an operand in memory with the same bits in every lane.
func bits(value uint32) Mem {
	if _, ok := constants[value]; !ok {
		constants[value] = GLOBL(fmt.Sprintf("x%08x", value), RODATA|NOPTR)
		for offset := 0; offset < 64; offset += 8 {
			DATA(offset, U64(uint64(value)<<32|uint64(value)))
		}
	}
	return constants[value]
}

func constant(value float32) Mem { return bits(math.Float32bits(value)) }

func (s isa) apply(instruction func(...Op), a vector, b Op) vector {
	v := s.vector()
	instruction(b, a, v)
	return v
}

func (s isa) add(a vector, b Op) vector { return s.apply(VADDPS, a, b) }
func (s isa) sub(a vector, b Op) vector { return s.apply(VSUBPS, a, b) }
func (s isa) mul(a vector, b Op) vector { return s.apply(VMULPS, a, b) }
func (s isa) div(a vector, b Op) vector { return s.apply(VDIVPS, a, b) }
func (s isa) abs(a vector) vector       { return s.apply(VANDPS, a, bits(1<<31-1)) }

// mulAdd is a·b + c.
func (s isa) mulAdd(a vector, b, c Op) vector {
	v := s.read(c)
	VFMADD231PS(b, a, v)
	return v
}

// mulSub is c − a·b.
func (s isa) mulSub(a vector, b, c Op) vector {
	v := s.read(c)
	VFNMADD231PS(b, a, v)
	return v
}

func (s isa) sqrt(a vector) vector {
	v := s.vector()
	VSQRTPS(a, v)
	return v
}

// inverseRoot is 1/√a: the processor's estimate and one step of Newton's method.
func (s isa) inverseRoot(a vector) vector {
	y := s.vector()
	if s.wide() {
		VRSQRT14PS(a, y)
	} else {
		VRSQRTPS(a, y)
	}
	return s.mul(s.mul(y, constant(0.5)), s.mulSub(s.mul(a, y), y, constant(3)))
}

// Predicates of where. Both hold for NaN.
const (
	notEqual = 4
	notLess  = 5
)

// where is value in the lanes in which a and b meet the predicate, and 0 in the others.
func (s isa) where(a vector, predicate uint8, b Op, value vector) vector {
	v := s.vector()
	if s.wide() {
		mask := K()
		VCMPPS(U8(predicate), b, a, mask)
		VMOVAPS_Z(value, mask, v)
	} else {
		VCMPPS(U8(predicate), b, a, v)
		VANDPS(value, v, v)
	}
	return v
}

// exp is e^x, or 0 below floor, which must be at least −87. It keeps NaN.
func (s isa) exp(x vector, floor Op) vector {
	// Adding this rounds to an integer, and leaves a biased exponent in the low bits.
	const round = 3<<22 + 127
	const ln2High = 0.693359375
	clamped := s.apply(VMAXPS, s.read(floor), s.apply(VMINPS, s.read(constant(88.3)), x))
	power := s.mulAdd(clamped, constant(math.Log2E), constant(round))
	n := s.sub(power, constant(round))
	rest := s.mulSub(n, constant(math.Ln2-ln2High), s.mulSub(n, constant(ln2High), clamped))
	series := s.read(constant(1.0 / 720))
	for _, factorial := range []float32{120, 24, 6, 2, 1, 1} {
		VFMADD213PS(constant(1/factorial), rest, series)
	}
	VPSLLD(U8(23), power, power)
	return s.where(x, notLess, floor, s.mul(series, power))
}
