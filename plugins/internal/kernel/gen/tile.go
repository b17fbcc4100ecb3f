package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	generators["tile"] = func(s isa) {
		strip(s, "products", false, func(total, a, b, _ vector) { VFMADD231PS(b, a, total) })
		strip(s, "absolutes", true, func(total, a, b, weight vector) { VFMADD231PS(s.abs(s.sub(a, b)), weight, total) })
		strip(s, "squares", false, func(total, a, b, _ vector) {
			d := s.sub(a, b)
			VFMADD231PS(d, d, total)
		})
		strip(s, "weightedSquares", true, func(total, a, b, weight vector) {
			d := s.sub(a, b)
			VFMADD231PS(s.mul(d, d), weight, total)
		})
		if !s.wide() {
			transpose(s)
		}
	}
}

// inBytes loads a parameter that counts float32s.
func inBytes(name string) reg.Register {
	r := Load(Param(name), GP64())
	SHLQ(U8(2), r)
	return r
}

// rowsAt addresses up to eight rows that are a step apart, with few registers.
type rowsAt struct {
	bases        []reg.Register
	step, triple reg.Register
}

func newRows(base, step reg.Register, count int) rowsAt {
	r := rowsAt{[]reg.Register{GP64()}, step, GP64()}
	MOVQ(base, r.bases[0])
	LEAQ(Mem{Base: step, Index: step, Scale: 2}, r.triple)
	if count > 4 {
		r.bases = append(r.bases, GP64())
		LEAQ(Mem{Base: base, Index: step, Scale: 4}, r.bases[1])
	}
	return r
}

func (r rowsAt) row(i int) Mem {
	base := r.bases[i/4]
	switch i % 4 {
	case 0:
		return Mem{Base: base}
	case 3:
		return Mem{Base: base, Index: r.triple, Scale: 1}
	default:
		return Mem{Base: base, Index: r.step, Scale: uint8(i % 4)}
	}
}

func (r rowsAt) advance(by Op) {
	for _, base := range r.bases {
		ADDQ(by, base)
	}
}

// strip emits a stripKernel of package kernel. Its tile is two vectors wide, and stays in registers.
// finish changes each total before it is stored.
func strip(s isa, name string, weighted bool, accumulate func(total, a, b, weight vector), finish ...func(vector)) {
	s.function(name,
		"(dst, a, b, weights *float32, dstStep, aRowStep, aColStep, bStep, panelStep, depth, panels int, add bool)")
	rows := s.lanes / 2
	totals := make([]vector, 2*rows)
	dst, panel, panels := Load(Param("dst"), GP64()), Load(Param("b"), GP64()), Load(Param("panels"), GP64())
	eachTotal := func(move func(total vector, place Mem)) {
		at := newRows(dst, inBytes("dstStep"), rows)
		for i, total := range totals {
			move(total, at.row(i/2).Offset(i%2*s.bytes()))
		}
	}

	Label("panel")
	for i := range totals {
		totals[i] = s.zero()
	}
	add := Load(Param("add"), GP8())
	TESTB(add, add)
	JZ(LabelRef("start"))
	eachTotal(func(total vector, place Mem) { VMOVUPS(place, total) })
	Label("start")
	innerSum(s, totals, panel, weighted, accumulate)
	eachTotal(func(total vector, place Mem) {
		for _, change := range finish {
			change(total)
		}
		VMOVUPS(total, place)
	})
	ADDQ(U32(2*s.bytes()), dst)
	ADDQ(inBytes("panelStep"), panel)
	DECQ(panels)
	JNZ(LabelRef("panel"))
	VZEROUPPER()
	RET()
}

func innerSum(s isa, totals []vector, panel reg.Register, weighted bool, accumulate func(total, a, b, weight vector)) {
	a := newRows(Load(Param("a"), GP64()), inBytes("aRowStep"), len(totals)/2)
	aStep, bStep, depth := inBytes("aColStep"), inBytes("bStep"), Load(Param("depth"), GP64())
	b, weights := GP64(), Load(Param("weights"), GP64())
	MOVQ(panel, b)
	Label("inner")
	var weight vector
	if weighted {
		weight = s.broadcast(Mem{Base: weights})
		ADDQ(U8(4), weights)
	}
	left, right := s.read(Mem{Base: b}), s.read(Mem{Base: b, Disp: s.bytes()})
	for row := range len(totals) / 2 {
		x := s.broadcast(a.row(row))
		accumulate(totals[2*row], x, left, weight)
		accumulate(totals[2*row+1], x, right, weight)
	}
	a.advance(aStep)
	ADDQ(bStep, b)
	DECQ(depth)
	JNZ(LabelRef("inner"))
}

// transpose turns eight rows of src into eight columns of dst, four elements of each at a time.
func transpose(s isa) {
	s.function("transpose", "(dst, src *float32, dstStep, srcStep, quads int)")
	dstStep, quads := inBytes("dstStep"), Load(Param("quads"), GP64())
	dst := newRows(Load(Param("dst"), GP64()), dstStep, 4)
	src := newRows(Load(Param("src"), GP64()), inBytes("srcStep"), 8)
	Label("quad")
	var v [4]vector
	for i := range v {
		v[i] = s.vector()
		VMOVUPS(src.row(i), v[i].AsX())
		VINSERTF128(U8(1), src.row(i+4), v[i], v[i])
	}
	for half, interleave := range []func(...Op){VUNPCKLPS, VUNPCKHPS} {
		upper, lower := s.apply(interleave, v[0], v[1]), s.apply(interleave, v[2], v[3])
		VMOVUPS(s.apply(VUNPCKLPD, upper, lower), dst.row(2*half))
		VMOVUPS(s.apply(VUNPCKHPD, upper, lower), dst.row(2*half+1))
	}
	src.advance(U8(16))
	LEAQ(Mem{Base: dst.bases[0], Index: dstStep, Scale: 4}, dst.bases[0])
	DECQ(quads)
	JNZ(LabelRef("quad"))
	VZEROUPPER()
	RET()
}
