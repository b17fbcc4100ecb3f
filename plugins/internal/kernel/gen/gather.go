package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

func init() { generators["gather"] = gather }

func gather(s isa) {
	const width, rowShift = 32, 7 // a row has 2⁷ bytes
	s.function("gather", "(dst []float32, keep, share float32, table []float32, rows []int32, weights []float32)")
	dst, table, rows, weights := base("dst"), base("table"), base("rows"), base("weights")
	end, i := length("rows"), GP64()
	sums := make([]vector, width/s.lanes)
	for k := range sums {
		sums[k] = s.zero()
	}
	XORQ(i, i)
	JMP(LabelRef("check"))
	Label("next")
	row := GP64()
	MOVLQSX(Mem{Base: rows, Index: i, Scale: 4}, row)
	SHLQ(U8(rowShift), row)
	weight := s.broadcast(Mem{Base: weights, Index: i, Scale: 4})
	for k, sum := range sums {
		VFMADD231PS(Mem{Base: table, Index: row, Scale: 1, Disp: k * s.bytes()}, weight, sum)
	}
	INCQ(i)
	Label("check")
	CMPQ(i, end)
	JL(LabelRef("next"))
	keep, share := s.scalar("keep"), s.scalar("share")
	for k, sum := range sums {
		at := Mem{Base: dst, Disp: k * s.bytes()}
		VMOVUPS(s.mulAdd(keep, at, s.mul(share, sum)), at)
	}
	VZEROUPPER()
	RET()
}
