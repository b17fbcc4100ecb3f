package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() { generators["choose"] = choose }

func choose(s isa) {
	const greater = 14
	s.function("choose", "(dst, x []float32, threshold float32, below, above []float32)")
	dst, x, threshold := base("dst"), base("x"), s.scalar("threshold")
	end, i := length("dst"), GP64()
	below, belowStep := s.repeatIfSingle("below")
	above, aboveStep := s.repeatIfSingle("above")
	XORQ(i, i)
	Label("next")
	value, result := s.read(Mem{Base: x, Index: i, Scale: 4}), s.read(Mem{Base: below})
	if s.wide() {
		mask := K()
		VCMPPS(U8(greater), threshold, value, mask)
		VMOVUPS(Mem{Base: above}, mask, result)
	} else {
		VCMPPS(U8(greater), threshold, value, value)
		VBLENDVPS(value, Mem{Base: above}, result, result)
	}
	VMOVUPS(result, Mem{Base: dst, Index: i, Scale: 4})
	ADDQ(belowStep, below)
	ADDQ(aboveStep, above)
	ADDQ(U8(s.lanes), i)
	CMPQ(i, end)
	JL(LabelRef("next"))
	VZEROUPPER()
	RET()
}

// repeatIfSingle gives the address of a slice's first vector and the step to the next. A slice of one
// element becomes a vector on the stack, with no step.
func (s isa) repeatIfSingle(slice string) (address, step reg.Register) {
	address, step = base(slice), GP64()
	local, aligned, none := AllocLocal(2*s.bytes()), GP64(), GP64()
	LEAQ(local.Offset(s.bytes()), aligned)
	ANDQ(I8(-s.bytes()), aligned)
	VMOVUPS(s.broadcast(Mem{Base: address}), Mem{Base: aligned})
	MOVQ(U32(s.bytes()), step)
	XORQ(none, none)
	CMPQ(length(slice), U8(1))
	CMOVQEQ(aligned, address)
	CMOVQEQ(none, step)
	return address, step
}
