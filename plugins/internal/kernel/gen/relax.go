package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() { generators["relax"] = relax }

// relaxStep is as in package kernel.
const relaxStep = 4

// relax deals a row's entries to several sums, so that no addition waits for the one before it.
func relax(s isa) {
	const width, registers = 32, 8
	s.function("relax", "(x, peaks []float32, keep float32, ends []int64, index []int32, value []float32)")
	dst, x, peaks, end, left := base("x"), base("x"), base("peaks"), base("ends"), length("ends")
	index, value := base("index"), base("value")
	keep, parts, k := s.scalar("keep"), width/s.lanes, GP64()
	XORQ(k, k)

	Label("row")
	sums := make([]vector, registers)
	for i := range sums {
		if i < parts {
			sums[i] = s.mul(keep, Mem{Base: dst, Disp: i * s.bytes()})
		} else {
			sums[i] = s.zero()
		}
	}
	prefetchAhead(x, end, index, left)
	Label("entries")
	for entry := range relaxStep {
		row := entryRow(x, index, k, entry)
		weight := s.broadcast(Mem{Base: value, Index: k, Scale: 4, Disp: 4 * entry})
		for i := range parts {
			VFMADD231PS(row.Offset(i*s.bytes()), weight, sums[(entry*parts+i)%registers])
		}
	}
	ADDQ(U8(relaxStep), k)
	CMPQ(k, Mem{Base: end})
	JL(LabelRef("entries"))

	for half := registers / 2; half >= parts; half /= 2 {
		for i := range half {
			VADDPS(sums[half+i], sums[i], sums[i])
		}
	}
	for i, sum := range sums[:parts] {
		VMOVUPS(sum, Mem{Base: dst, Disp: i * s.bytes()})
		peak := Mem{Base: peaks, Disp: i * s.bytes()}
		VMOVUPS(s.apply(VMAXPS, s.abs(sum), peak), peak)
	}
	ADDQ(U32(4*width), dst)
	ADDQ(U8(8), end)
	DECQ(left)
	JNZ(LabelRef("row"))
	VZEROUPPER()
	RET()
}

// entryRow is the row of x that the entry k + offset names.
func entryRow(x, index, k reg.Register, offset int) Mem {
	const rowShift = 7 // a row has 2⁷ bytes
	row := GP64()
	MOVLQSX(Mem{Base: index, Index: k, Scale: 4, Disp: 4 * offset}, row)
	SHLQ(U8(rowShift), row)
	return Mem{Base: x, Index: row, Scale: 1}
}

// prefetchAhead asks for the rows of x that the first entries of a later row name.
func prefetchAhead(x, end, index, left reg.Register) {
	const ahead = 4
	CMPQ(left, U8(ahead))
	JLE(LabelRef("entries"))
	k := GP64()
	MOVQ(Mem{Base: end, Disp: 8 * (ahead - 1)}, k)
	for entry := range relaxStep {
		row := entryRow(x, index, k, entry)
		PREFETCHT0(row)
		PREFETCHT0(row.Offset(64))
	}
}
