package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	generators["message"] = func(s isa) {
		for _, emit := range []func(isa){rowProducts, scatter, send, sendBack, join, joinBack, activate, activateBack} {
			emit(s)
		}
	}
}

// As in package kernel.
const (
	stateWidth  = 32
	stateBytes  = 4 * stateWidth
	normEpsilon = 1e-5
)

// state makes the vectors of one state. Each gets its number, and its offset in bytes.
func (s isa) state(part func(k, offset int) vector) []vector {
	parts := make([]vector, stateWidth/s.lanes)
	s.eachPart(func(k, offset int) { parts[k] = part(k, offset) })
	return parts
}

func (s isa) eachPart(body func(k, offset int)) {
	for k := range stateWidth / s.lanes {
		body(k, k*s.bytes())
	}
}

func (s isa) readState(from Mem) []vector {
	return s.state(func(_, offset int) vector { return s.read(from.Offset(offset)) })
}

// dot has the product of two states in its first lane.
func (s isa) dot(a, b []vector) reg.Register {
	total := s.mul(a[0], b[0])
	for k := 1; k < len(a); k++ {
		VFMADD231PS(a[k], b[k], total)
	}
	return s.fold(total, VADDPS)
}

func (s isa) addTo(place Mem, v vector) { VMOVUPS(s.add(v, place), place) }

func start(slice string) Mem { return Mem{Base: base(slice)} }

func entry(slice Mem, i reg.Register) Mem { return slice.Idx(i, 4) }

// listedRow is the row of a table whose number is element i of a list.
func listedRow(table, list Mem, i reg.Register) Mem {
	row := GP64()
	MOVLQSX(entry(list, i), row)
	SHLQ(U8(7), row)
	ADDQ(table.Base, row)
	return Mem{Base: row}
}

func skipRows(table Mem, rows int) { ADDQ(U32(uint32(rows*stateBytes)), table.Base) }

func finish() {
	VZEROUPPER()
	RET()
}

func rowProducts(s isa) {
	s.function("rowProducts", "(dst, rows, x []float32)")
	dst, row, x := start("dst"), start("rows"), s.readState(start("x"))
	times("row", length("dst"), func(i reg.Register) {
		VMOVSS(s.dot(x, s.readState(row)), entry(dst, i))
		skipRows(row, 1)
	})
	finish()
}

func scatter(s isa) {
	s.function("scatter", "(table []float32, rows []int32, weights, x []float32)")
	table, rows, weights, x := start("table"), start("rows"), start("weights"), s.readState(start("x"))
	times("row", length("rows"), func(i reg.Register) {
		row, weight := listedRow(table, rows, i), s.broadcast(entry(weights, i))
		s.eachPart(func(k, offset int) { VMOVUPS(s.mulAdd(weight, x[k], row.Offset(offset)), row.Offset(offset)) })
	})
	finish()
}

func send(s isa) {
	s.function("send", "(sums, x, factors []float32, kinds, receivers []int32)")
	sums, factors, kinds, receivers := start("sums"), start("factors"), start("kinds"), start("receivers")
	x := s.readState(start("x"))
	times("arc", length("kinds"), func(i reg.Register) {
		sum, factor := listedRow(sums, receivers, i), listedRow(factors, kinds, i)
		s.eachPart(func(k, offset int) {
			VMOVUPS(s.mulAdd(x[k], factor.Offset(offset), sum.Offset(offset)), sum.Offset(offset))
		})
	})
	finish()
}

func sendBack(s isa) {
	s.function("sendBack", "(dx, dFactors, dSums, x, factors []float32, kinds, receivers []int32)")
	dSums, dFactors, factors := start("dSums"), start("dFactors"), start("factors")
	kinds, receivers := start("kinds"), start("receivers")
	x, dx := s.readState(start("x")), s.state(func(int, int) vector { return s.zero() })
	times("arc", length("kinds"), func(i reg.Register) {
		dSum, dFactor, factor := listedRow(dSums, receivers, i), listedRow(dFactors, kinds, i), listedRow(factors, kinds, i)
		s.eachPart(func(k, offset int) {
			d := s.read(dSum.Offset(offset))
			VFMADD231PS(factor.Offset(offset), d, dx[k])
			VMOVUPS(s.mulAdd(d, x[k], dFactor.Offset(offset)), dFactor.Offset(offset))
		})
	})
	dst := start("dx")
	s.eachPart(func(k, offset int) { VMOVUPS(dx[k], dst.Offset(offset)) })
	finish()
}

func join(s isa) {
	s.function("join", "(inputs, states, sums []float32, slots []int32, scales []float32)")
	input, states, sum, slots, scales := start("inputs"), start("states"), start("sums"), start("slots"), start("scales")
	times("row", length("slots"), func(i reg.Register) {
		state, scale := listedRow(states, slots, i), s.broadcast(entry(scales, i))
		s.eachPart(func(_, offset int) {
			VMOVUPS(s.read(state.Offset(offset)), input.Offset(offset))
			VMOVUPS(s.mul(scale, sum.Offset(offset)), input.Offset(stateBytes+offset))
		})
		skipRows(input, 2)
		skipRows(sum, 1)
	})
	finish()
}

func joinBack(s isa) {
	s.function("joinBack", "(dInputs, dStates, dSums []float32, slots []int32, scales []float32)")
	input, states, sum := start("dInputs"), start("dStates"), start("dSums")
	slots, scales := start("slots"), start("scales")
	times("row", length("slots"), func(i reg.Register) {
		state, scale := listedRow(states, slots, i), s.broadcast(entry(scales, i))
		s.eachPart(func(_, offset int) {
			s.addTo(state.Offset(offset), s.read(input.Offset(offset)))
			VMOVUPS(s.mul(scale, input.Offset(stateBytes+offset)), sum.Offset(offset))
		})
		skipRows(input, 2)
		skipRows(sum, 1)
	})
	finish()
}

func activate(s isa) {
	s.function("activate", "(states, z []float32, slots []int32, inverses, bias, norm []float32)")
	states, row, slots, inverses := start("states"), start("z"), start("slots"), start("inverses")
	bias, norm := start("bias"), start("norm")
	times("row", length("slots"), func(i reg.Register) {
		z := s.state(func(_, offset int) vector { return s.add(s.read(row.Offset(offset)), bias.Offset(offset)) })
		inverse := s.inverseRoot(s.mulAdd(s.broadcast(s.dot(z, z)), constant(1.0/stateWidth), constant(normEpsilon)))
		VMOVSS(inverse.AsX(), entry(inverses, i))
		state := listedRow(states, slots, i)
		s.eachPart(func(k, offset int) {
			unit := s.mul(z[k], inverse)
			VMOVUPS(unit, row.Offset(offset))
			y := s.mulAdd(unit, norm.Offset(offset), norm.Offset(stateBytes+offset))
			s.addTo(state.Offset(offset), s.apply(VMAXPS, y, constant(0)))
		})
		skipRows(row, 1)
	})
	finish()
}

func activateBack(s isa) {
	s.function("activateBack", "(dStates, z []float32, slots []int32, inverses, norm, dBias, dNorm []float32)")
	dStates, row, slots, inverses := start("dStates"), start("z"), start("slots"), start("inverses")
	norm, dBias, dNorm := start("norm"), start("dBias"), start("dNorm")
	times("row", length("slots"), func(i reg.Register) {
		unit, dState := s.readState(row), listedRow(dStates, slots, i)
		dUnit := s.state(func(k, offset int) vector {
			y := s.mulAdd(unit[k], norm.Offset(offset), norm.Offset(stateBytes+offset))
			dy := s.where(y, notLess, constant(0), s.read(dState.Offset(offset)))
			VMOVUPS(s.mulAdd(dy, unit[k], dNorm.Offset(offset)), dNorm.Offset(offset))
			s.addTo(dNorm.Offset(stateBytes+offset), dy)
			return s.mul(dy, norm.Offset(offset))
		})
		along := s.mul(s.broadcast(s.dot(unit, dUnit)), constant(1.0/stateWidth))
		inverse := s.broadcast(entry(inverses, i))
		s.eachPart(func(k, offset int) {
			dz := s.mul(inverse, s.mulSub(unit[k], along, dUnit[k]))
			VMOVUPS(dz, row.Offset(offset))
			s.addTo(dBias.Offset(offset), dz)
		})
		skipRows(row, 1)
	})
	finish()
}
