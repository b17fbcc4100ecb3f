package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	generators["pick"] = func(s isa) {
		pickDots(s)
		pickSum(s)
	}
}

func pickDots(s isa) {
	s.function("pickDots", "(dst, x, table []float32, rows []int32)")
	dst, x, table, rows, width := start("dst"), start("x"), start("table"), start("rows"), length("x")
	upTo("row", 1, length("rows"), func(k reg.Register) {
		row, sum := pickedRow(table, rows, k, width), s.zero()
		upTo("column", s.lanes, width, func(j reg.Register) {
			VFMADD231PS(entry(row, j), s.read(entry(x, j)), sum)
		})
		VMOVSS(s.fold(sum, VADDPS), entry(dst, k))
	})
	finish()
}

func pickSum(s isa) {
	s.function("pickSum", "(dst, weights, table []float32, rows []int32)")
	dst, weights, table, rows := start("dst"), start("weights"), start("table"), start("rows")
	width, picked := length("dst"), length("rows")
	upTo("column", s.lanes, width, func(j reg.Register) {
		sum := s.read(entry(dst, j))
		upTo("row", 1, picked, func(k reg.Register) {
			VFMADD231PS(entry(pickedRow(table, rows, k, width), j), s.broadcast(entry(weights, k)), sum)
		})
		VMOVUPS(sum, entry(dst, j))
	})
	finish()
}

// upTo runs the body for 0, step and so on up to end, which is positive.
func upTo(label string, step int, end reg.Register, body func(i reg.Register)) {
	i := GP64()
	XORQ(i, i)
	Label(label)
	body(i)
	ADDQ(U8(step), i)
	CMPQ(i, end)
	JL(LabelRef(label))
}

func pickedRow(table, rows Mem, k, width reg.Register) Mem {
	row := GP64()
	MOVLQSX(entry(rows, k), row)
	IMULQ(width, row)
	LEAQ(entry(table, row), row)
	return Mem{Base: row}
}
