package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() { generators["skipgram"] = skipGram }

// Six outputs and their six gradients leave AVX2 just enough registers.
const (
	groupSize = 6
	stepBytes = 8 * 4
)

// skipGramKernel scores all inputs against a group of outputs in one pass over their rows, and
// moves them all in a second.
type skipGramKernel struct {
	isa
	rows, rowBytes reg.Register
	outputs        [groupSize]reg.Register
}

func skipGram(s isa) {
	s.function("skipGram",
		"(rows *float32, width int, inputs []int32, outputs *[6]int32, labels, rates *[8]float32, steps *float32)")
	k := &skipGramKernel{isa: s, rows: Load(Param("rows"), GP64()), rowBytes: Load(Param("width"), GP64())}
	SHLQ(U8(2), k.rowBytes)
	outputs := Load(Param("outputs"), GP64())
	for i := range k.outputs {
		k.outputs[i] = k.row(Mem{Base: outputs, Disp: 4 * i})
	}
	k.score()
	k.move()
	VZEROUPPER()
	RET()
}

// row is the address of the row whose number is in memory.
func (k *skipGramKernel) row(number Mem) reg.Register {
	address := GP64()
	MOVLQSX(number, address)
	IMULQ(k.rowBytes, address)
	ADDQ(k.rows, address)
	return address
}

// eachInput loops over the inputs' rows and their steps.
func (k *skipGramKernel) eachInput(label string, body func(row, steps reg.Register)) {
	input, left := Load(Param("inputs").Base(), GP64()), Load(Param("inputs").Len(), GP64())
	steps := Load(Param("steps"), GP64())
	Label(label)
	body(k.row(Mem{Base: input}), steps)
	ADDQ(U8(4), input)
	ADDQ(U8(stepBytes), steps)
	DECQ(left)
	JNZ(LabelRef(label))
}

// eachColumn loops over the offsets of a row's vectors.
func (k *skipGramKernel) eachColumn(label string, body func(offset reg.Register)) {
	offset := GP64()
	XORQ(offset, offset)
	Label(label)
	body(offset)
	ADDQ(U8(k.bytes()), offset)
	CMPQ(offset, k.rowBytes)
	JL(LabelRef(label))
}

func element(row, offset reg.Register) Mem { return Mem{Base: row, Index: offset, Scale: 1} }

// score writes rate·(label − σ(input·output)) for each input and output.
func (k *skipGramKernel) score() {
	narrow := isa{lanes: 8}
	k.eachInput("score_input", func(row, steps reg.Register) {
		var sums [groupSize]vector
		for i := range sums {
			sums[i] = k.zero()
		}
		k.eachColumn("score_column", func(offset reg.Register) {
			x := k.read(element(row, offset))
			for i, output := range k.outputs {
				VFMADD231PS(element(output, offset), x, sums[i])
			}
		})
		VMOVUPS(k.totals(sums), Mem{Base: steps})
	})
	// A loop of its own lets the long chains of several inputs overlap.
	labels := narrow.read(Mem{Base: Load(Param("labels"), GP64())})
	rates := narrow.read(Mem{Base: Load(Param("rates"), GP64())})
	k.eachInput("weigh_input", func(_, steps reg.Register) {
		const floor = -20
		one := narrow.read(constant(1))
		negated := narrow.apply(VMINPS, narrow.read(constant(-floor)), narrow.sub(narrow.zero(), Mem{Base: steps}))
		sigmoid := narrow.div(one, narrow.add(narrow.exp(negated, constant(floor)), one))
		VMOVUPS(narrow.mul(narrow.sub(labels, sigmoid), rates), Mem{Base: steps})
	})
}

// totals has the sum of each vector's lanes in a lane of its own.
func (k *skipGramKernel) totals(sums [groupSize]vector) reg.Register {
	var y [groupSize]reg.Register
	for i, sum := range sums {
		y[i] = sum.AsY()
		if k.wide() {
			upper := YMM()
			VEXTRACTF64X4(U8(1), sum, upper)
			VADDPS(upper, y[i], y[i])
		}
	}
	// Shuffles and an add are quicker than the horizontal add that they equal.
	addPairs := func(a, b reg.Register) reg.Register {
		even, odd := YMM(), YMM()
		VSHUFPS(U8(0b10001000), b, a, even)
		VSHUFPS(U8(0b11011101), b, a, odd)
		VADDPS(odd, even, even)
		return even
	}
	first, last := addPairs(addPairs(y[0], y[1]), addPairs(y[2], y[3])), addPairs(y[4], y[5])
	last = addPairs(last, last)
	low, high := YMM(), YMM()
	VPERM2F128(U8(0x20), last, first, low)
	VPERM2F128(U8(0x31), last, first, high)
	VADDPS(high, low, low)
	return low
}

// move adds the steps, one column of vectors at a time, with the outputs held in registers.
func (k *skipGramKernel) move() {
	k.eachColumn("move_column", func(offset reg.Register) {
		var outputs, changes [groupSize]vector
		for i, output := range k.outputs {
			outputs[i], changes[i] = k.read(element(output, offset)), k.zero()
		}
		k.eachInput("move_input", func(row, steps reg.Register) {
			x := k.read(element(row, offset))
			moved := k.read(x)
			for i := range outputs {
				step := k.broadcast(Mem{Base: steps, Disp: 4 * i})
				VFMADD231PS(step, x, changes[i])
				VFMADD231PS(step, outputs[i], moved)
			}
			VMOVUPS(moved, element(row, offset))
		})
		// Reading each output anew keeps both changes of a row that is listed twice.
		for i, output := range k.outputs {
			VMOVUPS(k.add(changes[i], element(output, offset)), element(output, offset))
		}
	})
}
