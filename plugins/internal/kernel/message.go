package kernel

//go:generate go run -C gen . -kernels message -pkg kernel -out ../message_amd64.s -stubs ../message_amd64.go

// StateWidth is the length of a row in the kernels that pass messages along a graph's edges, and of their vectors.
// As in [Gather], a table must have the rows that a list names.
const StateWidth = GatherWidth

const normEpsilon = 1e-5

type messageKernels struct {
	rowProducts    func(dst, rows, x []float32)
	scatter        func(table []float32, rows []int32, weights, x []float32)
	send           func(sums, x, factors []float32, kinds, receivers []int32)
	sendBack       func(dx, dFactors, dSums, x, factors []float32, kinds, receivers []int32)
	join, joinBack func(inputs, states, sums []float32, slots []int32, scales []float32)
	activate       func(states, z []float32, slots []int32, inverses, bias, norm []float32)
	activateBack   func(dStates, z []float32, slots []int32, inverses, norm, dBias, dNorm []float32)
}

// RowProducts is dst[i] = rows[i]·x. An element's bits do not depend on the other rows.
func RowProducts(dst, rows, x []float32) {
	if len(dst) > 0 {
		active.messages.rowProducts(dst, rows[:len(dst)*StateWidth], x[:StateWidth])
	}
}

// Scatter is table[rows[k]] += weights[k]·x for each k: the transpose of [Gather].
func Scatter(table []float32, rows []int32, weights, x []float32) {
	if len(rows) > 0 {
		active.messages.scatter(table, rows, weights[:len(rows)], x[:StateWidth])
	}
}

// Send is sums[receivers[k]] += x·factors[kinds[k]], element by element, for each k.
func Send(sums, x, factors []float32, kinds, receivers []int32) {
	if len(kinds) > 0 {
		active.messages.send(sums, x[:StateWidth], factors, kinds, receivers[:len(kinds)])
	}
}

// SendBack takes the gradient of the sums of [Send]. It sets that of x, and adds to that of the factors.
func SendBack(dx, dFactors, dSums, x, factors []float32, kinds, receivers []int32) {
	if len(kinds) == 0 {
		clear(dx[:StateWidth])
		return
	}
	active.messages.sendBack(dx[:StateWidth], dFactors, dSums, x[:StateWidth], factors, kinds, receivers[:len(kinds)])
}

// Join sets row i of inputs, which is twice as wide, to states[slots[i]] followed by scales[i]·sums[i].
func Join(inputs, states, sums []float32, slots []int32, scales []float32) {
	if n := len(slots); n > 0 {
		active.messages.join(inputs[:2*n*StateWidth], states, sums[:n*StateWidth], slots, scales[:n])
	}
}

// JoinBack takes the gradient of the inputs of [Join]. It adds to that of the states, and sets that of the sums.
func JoinBack(dInputs, dStates, dSums []float32, slots []int32, scales []float32) {
	if n := len(slots); n > 0 {
		active.messages.joinBack(dInputs[:2*n*StateWidth], dStates, dSums[:n*StateWidth], slots, scales[:n])
	}
}

// Activate adds bias to each row of z and divides it by its root mean square, whose inverse it keeps.
// Then states[slots[i]] += max(0, gain·z[i] + shift), where gain and shift are the two rows of norm.
func Activate(states, z []float32, slots []int32, inverses, bias, norm []float32) {
	if n := len(slots); n > 0 {
		active.messages.activate(states, z[:n*StateWidth], slots, inverses[:n], bias[:StateWidth], norm[:2*StateWidth])
	}
}

// ActivateBack takes the gradient of the states, and z as [Activate] left it. It replaces z by the gradient of what it
// was before, and adds to the gradients of bias and norm.
func ActivateBack(dStates, z []float32, slots []int32, inverses, norm, dBias, dNorm []float32) {
	if n := len(slots); n > 0 {
		active.messages.activateBack(dStates, z[:n*StateWidth], slots, inverses[:n], norm[:2*StateWidth],
			dBias[:StateWidth], dNorm[:2*StateWidth])
	}
}

var messagesGo = messageKernels{
	rowProductsGo, scatterGo, sendGo, sendBackGo, joinGo, joinBackGo, activateGo, activateBackGo,
}

// State is a row of a table of [StateWidth] columns.
func State[Index int | int32](table []float32, row Index) []float32 {
	return table[int(row)*StateWidth:][:StateWidth]
}

func rowProductsGo(dst, rows, x []float32) {
	for i := range dst {
		dst[i] = dotGo(x, State(rows, i))
	}
}

func scatterGo(table []float32, rows []int32, weights, x []float32) {
	for k, row := range rows {
		axpyGo(State(table, row), weights[k], x)
	}
}

func sendGo(sums, x, factors []float32, kinds, receivers []int32) {
	for k, kind := range kinds {
		mulAddGo(State(sums, receivers[k]), x, State(factors, kind))
	}
}

func sendBackGo(dx, dFactors, dSums, x, factors []float32, kinds, receivers []int32) {
	clear(dx)
	for k, kind := range kinds {
		dSum := State(dSums, receivers[k])
		mulAddGo(dx, dSum, State(factors, kind))
		mulAddGo(State(dFactors, kind), dSum, x)
	}
}

func joinGo(inputs, states, sums []float32, slots []int32, scales []float32) {
	for i, slot := range slots {
		copy(State(inputs, 2*i), State(states, slot))
		scaleGo(State(inputs, 2*i+1), scales[i], State(sums, i))
	}
}

func joinBackGo(dInputs, dStates, dSums []float32, slots []int32, scales []float32) {
	for i, slot := range slots {
		axpyGo(State(dStates, slot), 1, State(dInputs, 2*i))
		scaleGo(State(dSums, i), scales[i], State(dInputs, 2*i+1))
	}
}

func activateGo(states, z []float32, slots []int32, inverses, bias, norm []float32) {
	gain, shift := State(norm, 0), State(norm, 1)
	for i, slot := range slots {
		row, state := State(z, i), State(states, slot)
		addGo(row, row, bias)
		inverses[i] = 1 / sqrt(dotGo(row, row)/StateWidth+normEpsilon)
		for j := range row {
			row[j] *= inverses[i]
			state[j] += max(0, gain[j]*row[j]+shift[j])
		}
	}
}

func activateBackGo(dStates, z []float32, slots []int32, inverses, norm, dBias, dNorm []float32) {
	gain, shift, dGain, dShift := State(norm, 0), State(norm, 1), State(dNorm, 0), State(dNorm, 1)
	for i, slot := range slots {
		var dUnit [StateWidth]float32
		unit := State(z, i)
		for j, dy := range State(dStates, slot) {
			if gain[j]*unit[j]+shift[j] >= 0 {
				dGain[j] += dy * unit[j]
				dShift[j] += dy
				dUnit[j] = dy * gain[j]
			}
		}
		along := dotGo(unit, dUnit[:]) / StateWidth
		for j := range unit {
			unit[j] = inverses[i] * (dUnit[j] - along*unit[j])
			dBias[j] += unit[j]
		}
	}
}
