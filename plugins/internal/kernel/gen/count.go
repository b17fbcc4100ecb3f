package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

func init() { generators["count"] = count }

func count(s isa) {
	const greaterOrEqual, greater = 13, 14
	s.function("count", "(x []float32, low, high float32) (atLeast, above int32)")
	x, end, i := base("x"), length("x"), GP64()
	bounds, totals := []vector{s.scalar("low"), s.scalar("high")}, []vector{s.zero(), s.zero()}
	one := s.read(bits(1))
	XORQ(i, i)
	Label("next")
	value := s.read(Mem{Base: x, Index: i, Scale: 4})
	for k, predicate := range []uint8{greaterOrEqual, greater} {
		VPADDD(s.where(value, predicate, bounds[k], one), totals[k], totals[k])
	}
	ADDQ(U8(s.lanes), i)
	CMPQ(i, end)
	JL(LabelRef("next"))
	for k, total := range totals {
		result := GP32()
		VMOVD(s.fold(total, VPADDD), result)
		Store(result, ReturnIndex(k))
	}
	VZEROUPPER()
	RET()
}
