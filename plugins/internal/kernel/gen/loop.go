package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// loop is a kernel that walks along slices of one length, a vector at a time.
// The last, partial vector runs the same arithmetic under a mask.
type loop struct {
	isa
	bases       map[string]reg.Register
	index, left reg.Register
	offset      int
	mask        reg.Register // set in the last vector
}

// loop starts a kernel over the named slices, of which the first sets the length.
func (s isa) loop(name, signature string, slices ...string) *loop {
	s.function(name, signature)
	l := &loop{isa: s, bases: map[string]reg.Register{}, index: GP64(), left: Load(Param(slices[0]).Len(), GP64())}
	for _, slice := range slices {
		l.bases[slice] = Load(Param(slice).Base(), GP64())
	}
	XORQ(l.index, l.index)
	return l
}

func (l *loop) address(slice string) Mem {
	return Mem{Base: l.bases[slice], Index: l.index, Scale: 4, Disp: l.offset}
}

// load gives 0 in the lanes past the end.
func (l *loop) load(slice string) vector {
	v := l.vector()
	switch {
	case l.mask == nil:
		VMOVUPS(l.address(slice), v)
	case l.wide():
		VMOVUPS_Z(l.address(slice), l.mask, v)
	default:
		VMASKMOVPS(l.address(slice), l.mask, v)
	}
	return v
}

func (l *loop) store(slice string, v vector) {
	switch {
	case l.mask == nil:
		VMOVUPS(v, l.address(slice))
	case l.wide():
		VMOVUPS(v, l.mask, l.address(slice))
	default:
		VMASKMOVPS(v, l.mask, l.address(slice))
	}
}

// each ends a kernel that has no result.
func (l *loop) each(body func()) {
	l.run(1, func(int) { body() })
	VZEROUPPER()
	RET()
}

// sum ends a kernel that returns the sum of its terms, in as many independent chains.
func (l *loop) sum(chains int, term func() vector) { l.reduce(chains, VADDPS, constant(0), term) }

func (l *loop) reduce(chains int, combine func(...Op), start Mem, term func() vector) {
	totals := make([]vector, chains)
	for i := range totals {
		totals[i] = l.read(start)
	}
	l.run(chains, func(chain int) {
		total := totals[chain]
		switch v := term(); {
		case l.mask == nil:
			combine(v, total, total)
		case l.wide():
			combine(v, total, l.mask, total)
		default:
			VBLENDVPS(l.mask, l.apply(combine, total, v), total, total)
		}
	})
	for _, total := range totals[1:] {
		combine(total, totals[0], totals[0])
	}
	result := l.fold(totals[0], combine)
	VZEROUPPER()
	Store(result, ReturnIndex(0))
	RET()
}

// fold combines the lanes of v into the first.
func (s isa) fold(v vector, combine func(...Op)) reg.Register {
	other := s.vector()
	if s.wide() {
		VEXTRACTF64X4(U8(1), v, other.AsY())
		combine(other.AsY(), v.AsY(), v.AsY())
	}
	VEXTRACTF128(U8(1), v.AsY(), other.AsX())
	combine(other.AsX(), v.AsX(), v.AsX())
	for _, swap := range []uint8{0b01001110, 0b10110001} {
		VPERMILPS(U8(swap), v.AsX(), other.AsX())
		combine(other.AsX(), v.AsX(), v.AsX())
	}
	return v.AsX()
}

func (l *loop) run(unroll int, body func(chain int)) {
	if unroll > 1 {
		l.whole("unrolled", unroll, body)
	}
	l.whole("single", 1, body)
	TESTQ(l.left, l.left)
	JZ(LabelRef("done"))
	left := l.vector()
	VMOVD(l.left.(reg.GPVirtual).As32(), left.AsX())
	VPBROADCASTD(left.AsX(), left)
	l.mask = left
	if l.wide() {
		l.mask = K()
	}
	VPCMPGTD(laneNumbers(), left, l.mask)
	body(0)
	Label("done")
}

// whole repeats the body while that many whole vectors are left.
func (l *loop) whole(label string, vectors int, body func(chain int)) {
	step := U8(vectors * l.lanes)
	JMP(LabelRef(label + "_test"))
	Label(label)
	for chain := range vectors {
		l.offset = chain * l.bytes()
		body(chain)
	}
	l.offset = 0
	ADDQ(step, l.index)
	SUBQ(step, l.left)
	Label(label + "_test")
	CMPQ(l.left, step)
	JGE(LabelRef(label))
}

var lanesTable *Mem

func laneNumbers() Mem {
	if lanesTable == nil {
		lanesTable = new(GLOBL("lanes", RODATA|NOPTR))
		for lane := range 16 {
			DATA(4*lane, U32(lane))
		}
	}
	return *lanesTable
}
