package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

func init() {
	generators["symmetric"] = func(s isa) {
		updateDot(s)
		rotate(s)
		laneDots(s)
	}
}

// laneCount is Lanes of package kernel.
const laneCount = 32

func updateDot(s isa) {
	l := s.loop("updateDot", "(row []float32, alpha float32, x []float32, beta float32, y, z []float32) float32",
		"row", "x", "y", "z")
	alpha, beta := l.scalar("alpha"), l.scalar("beta")
	l.sum(2, func() vector {
		row := l.load("row")
		VFMADD231PS(l.load("x"), alpha, row)
		VFMADD231PS(l.load("y"), beta, row)
		l.store("row", row)
		return l.mul(row, l.load("z"))
	})
}

// rotate keeps in registers the row that two rotations in turn share.
func rotate(s isa) {
	s.function("rotate", "(rows, rotations []float32)")
	row, rotation, left := base("rows"), base("rotations"), length("rotations")
	shared := make([]vector, laneCount/s.lanes)
	at := func(k int) Mem { return Mem{Base: row, Disp: k * s.bytes()} }
	for k := range shared {
		shared[k] = s.read(at(k))
	}
	JMP(LabelRef("check"))
	Label("next")
	cos, sin := s.broadcast(Mem{Base: rotation}), s.broadcast(Mem{Base: rotation, Disp: 4})
	for k, upper := range shared {
		lower := s.read(at(k).Offset(4 * laneCount))
		done := s.mul(sin, lower)
		VFMADD231PS(cos, upper, done)
		VMOVUPS(done, at(k))
		VFNMADD213PS(s.mul(cos, lower), sin, upper)
	}
	ADDQ(U32(4*laneCount), row)
	ADDQ(U8(8), rotation)
	Label("check")
	SUBQ(U8(2), left)
	JGE(LabelRef("next"))
	for k, last := range shared {
		VMOVUPS(last, at(k))
	}
	VZEROUPPER()
	RET()
}

func laneDots(s isa) {
	s.function("laneDots", "(dst []float32, start float32, a, b []float32, step int)")
	dst, a, b, left, step := base("dst"), base("a"), base("b"), length("a"), inBytes("step")
	sums := make([]vector, laneCount/s.lanes)
	for k := range sums {
		sums[k] = s.scalar("start")
	}
	JMP(LabelRef("check"))
	Label("next")
	for k, sum := range sums {
		VFMADD231PS(Mem{Base: b, Disp: k * s.bytes()}, s.read(Mem{Base: a, Disp: k * s.bytes()}), sum)
	}
	ADDQ(U32(4*laneCount), a)
	ADDQ(step, b)
	Label("check")
	SUBQ(U8(laneCount), left)
	JGE(LabelRef("next"))
	for k, sum := range sums {
		VMOVUPS(sum, Mem{Base: dst, Disp: k * s.bytes()})
	}
	VZEROUPPER()
	RET()
}
