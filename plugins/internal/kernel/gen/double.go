package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	generators["double"] = func(s isa) {
		rowDots(s)
		columnMoments(s)
		expNegative(s)
		gramRows(s)
	}
}

// doubles is a run of float64 vectors, or one float64 if it has a single lane.
type doubles struct {
	isa
	vectors, lanes int
}

// runs gives what covers any number of elements: several vectors, one, and single elements.
func (s isa) runs() []doubles {
	return []doubles{{s, 4, s.lanes / 2}, {s, 1, s.lanes / 2}, {s, 1, 1}}
}

// while repeats a body for as long as the run fits between index and end.
func (d doubles) while(index, end reg.Register, body func()) {
	step := d.vectors * d.lanes
	label := fmt.Sprintf("by%d", step)
	next := GP64()
	Label(label)
	LEAQ(Mem{Base: index, Disp: step}, next)
	CMPQ(next, end)
	JG(LabelRef(label + "_done"))
	body()
	ADDQ(U8(step), index)
	JMP(LabelRef(label))
	Label(label + "_done")
}

// load reads vector k of the run; a single element has zeros beside it.
func (d doubles) load(from Mem, k int) vector {
	if d.lanes > 1 {
		return d.read(from.Offset(8 * k * d.lanes))
	}
	v := d.zero() // avo would keep a register that is only partly written for the whole kernel
	VMOVSD(from, v.AsX())
	return v
}

// widen is load for float32s.
func (d doubles) widen(from Mem, k int) vector {
	v := d.vector()
	if d.lanes > 1 {
		VCVTPS2PD(from.Offset(4*k*d.lanes), v)
	} else {
		VMOVSS(from, v.AsX())
		VCVTPS2PD(v.AsX(), v.AsX())
	}
	return v
}

func (d doubles) store(v vector, to Mem, k int) {
	if d.lanes > 1 {
		VMOVUPD(v, to.Offset(8*k*d.lanes))
	} else {
		VMOVSD(v.AsX(), to)
	}
}

func (s isa) broadcastDouble(from Mem) vector {
	v := s.vector()
	VBROADCASTSD(from, v)
	return v
}

// times repeats a body for each index up to count, which must be positive.
func times(label string, count reg.Register, body func(index reg.Register)) {
	index := GP64()
	XORQ(index, index)
	Label(label)
	body(index)
	INCQ(index)
	CMPQ(index, count)
	JL(LabelRef(label))
}

func base(slice string) reg.Register   { return Load(Param(slice).Base(), GP64()) }
func length(slice string) reg.Register { return Load(Param(slice).Len(), GP64()) }

func rowDots(s isa) {
	// The processor's own prefetching stops at the end of each page.
	const ahead = 4096
	s.function("rowDots", "(dst []float64, rows []float32, weights []float64)")
	dst, row, weights, width := base("dst"), base("rows"), base("weights"), length("weights")
	times("row", length("dst"), func(i reg.Register) {
		sums := []vector{s.zero(), s.zero()}
		j := GP64()
		XORQ(j, j)
		values := Mem{Base: row, Index: j, Scale: 4}
		for _, d := range s.runs() {
			d.while(j, width, func() {
				for line := range d.vectors * d.lanes / 16 {
					PREFETCHT0(values.Offset(ahead + 64*line))
				}
				for k := range d.vectors {
					VFMADD231PD(d.load(Mem{Base: weights, Index: j, Scale: 8}, k), d.widen(values, k), sums[k%2])
				}
			})
		}
		sum, result := s.foldDoubles(s.apply(VADDPD, sums[0], sums[1])), Mem{Base: dst, Index: i, Scale: 8}
		VADDSD(result, sum, sum)
		VMOVSD(sum, result)
		LEAQ(values, row)
	})
	VZEROUPPER()
	RET()
}

// foldDoubles adds the lanes of v into the first.
func (s isa) foldDoubles(v vector) reg.Register {
	other := s.vector()
	if s.wide() {
		VEXTRACTF64X4(U8(1), v, other.AsY())
		VADDPD(other.AsY(), v.AsY(), v.AsY())
	}
	VEXTRACTF128(U8(1), v.AsY(), other.AsX())
	VADDPD(other.AsX(), v.AsX(), v.AsX())
	VUNPCKHPD(v.AsX(), v.AsX(), other.AsX())
	VADDPD(other.AsX(), v.AsX(), v.AsX())
	return v.AsX()
}

func columnMoments(s isa) {
	s.function("columnMoments", "(plain, first, second []float64, rows []float32, a, b []float64)")
	rows, width, count, a, b, j := base("rows"), length("first"), length("a"), base("a"), base("b"), GP64()
	var results [3]Mem
	for m, name := range []string{"plain", "first", "second"} {
		results[m] = Mem{Base: base(name), Index: j, Scale: 8}
	}
	XORQ(j, j)
	for n, d := range s.runs() {
		d.while(j, width, func() {
			sums := make([][3]vector, d.vectors)
			for k := range sums {
				sums[k] = [3]vector{d.load(results[0], k), d.load(results[1], k), d.load(results[2], k)}
			}
			row := GP64()
			LEAQ(Mem{Base: rows, Index: j, Scale: 4}, row)
			times(fmt.Sprintf("row%d", n), count, func(i reg.Register) {
				ai := s.broadcastDouble(Mem{Base: a, Index: i, Scale: 8})
				bi := s.broadcastDouble(Mem{Base: b, Index: i, Scale: 8})
				for k, sum := range sums {
					x := d.widen(Mem{Base: row}, k)
					VFMADD231PD(x, ai, sum[0])
					VFMADD231PD(x, bi, sum[1])
					VMULPD(x, x, x)
					VFMADD231PD(x, bi, sum[2])
				}
				LEAQ(Mem{Base: row, Index: width, Scale: 4}, row)
			})
			for k := range sums {
				for m, result := range results {
					d.store(sums[k][m], result, k)
				}
			}
		})
	}
	VZEROUPPER()
	RET()
}

func gramRows(s isa) {
	const height = 4
	s.function("gramRows", "(dst, rows []float64, count, width, first int)")
	rows, count := base("rows"), Load(Param("count"), GP64())
	width, first := Load(Param("width"), GP64()), Load(Param("first"), GP64())
	dst, j, end := base("dst"), GP64(), GP64()
	XORQ(j, j)
	d := doubles{s, 2, s.lanes / 2}
	LEAQ(Mem{Base: first, Disp: height - 1 + d.vectors*d.lanes}, end)
	d.while(j, end, func() {
		var sums [height][]vector
		for r := range sums {
			sums[r] = []vector{s.zero(), s.zero()}
		}
		row := GP64()
		MOVQ(rows, row)
		times("row", count, func(reg.Register) {
			right := []vector{
				d.load(Mem{Base: row, Index: j, Scale: 8}, 0), d.load(Mem{Base: row, Index: j, Scale: 8}, 1),
			}
			for r := range sums {
				left := s.broadcastDouble(Mem{Base: row, Index: first, Scale: 8, Disp: 8 * r})
				for k, sum := range sums[r] {
					VFMADD231PD(left, right[k], sum)
				}
			}
			LEAQ(Mem{Base: row, Index: width, Scale: 8}, row)
		})
		LEAQ(Mem{Base: dst, Index: j, Scale: 8}, row)
		for r := range sums {
			for k, sum := range sums[r] {
				d.store(s.apply(VADDPD, sum, d.load(Mem{Base: row}, k)), Mem{Base: row}, k)
			}
			LEAQ(Mem{Base: row, Index: width, Scale: 8}, row)
		}
	})
	VZEROUPPER()
	RET()
}

var doubleConstants = map[float64]Mem{}

func (s isa) double(value float64) vector {
	if _, ok := doubleConstants[value]; !ok {
		doubleConstants[value] = ConstData(fmt.Sprintf("x%016x", math.Float64bits(value)), U64(math.Float64bits(value)))
	}
	return s.broadcastDouble(doubleConstants[value])
}

func expNegative(s isa) {
	// Adding this rounds to an integer, and leaves a biased exponent in the low bits.
	const round = 3<<51 + 1023
	const ln2High = 0.693145751953125
	const degree = 12
	s.function("expNegative", "(x []float64)")
	i, end := GP64(), length("x")
	x := Mem{Base: base("x"), Index: i, Scale: 8}
	XORQ(i, i)
	for _, d := range s.runs()[1:] {
		d.while(i, end, func() {
			rest, power := s.apply(VMAXPD, s.double(-700), d.load(x, 0)), s.double(round)
			VFMADD231PD(s.double(math.Log2E), rest, power)
			n := s.apply(VSUBPD, power, s.double(round))
			VFNMADD231PD(s.double(ln2High), n, rest)
			VFNMADD231PD(s.double(math.Ln2-ln2High), n, rest)
			series := s.zero()
			for k := float64(degree); k >= 0; k-- {
				VFMADD213PD(s.double(1/math.Gamma(k+1)), rest, series)
			}
			VPSLLQ(U8(52), power, power)
			d.store(s.apply(VMULPD, series, power), x, 0)
		})
	}
	VZEROUPPER()
	RET()
}
