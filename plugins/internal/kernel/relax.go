package kernel

//go:generate go run -C gen . -kernels relax -pkg kernel -out ../relax_amd64.s -stubs ../relax_amd64.go

// relaxStep divides the number of entries in each row of a [Relaxation].
const relaxStep = 4

// Relaxation is a square sparse matrix for sweeps in the manner of Gauss and Seidel.
type Relaxation struct {
	ends  []int64
	index []int32
	value []float32
}

// NewRelaxation has no rows yet, and room for so many rows and entries.
func NewRelaxation(rows, entries int) *Relaxation {
	room := entries + rows*relaxStep
	return &Relaxation{make([]int64, 0, rows), make([]int32, 0, room), make([]float32, 0, room)}
}

// Append adds a row. A sweep prefetches for its first entries, so those far from the diagonal should come first.
func (m *Relaxation) Append(columns []int32, values []float32) {
	m.index, m.value = append(m.index, columns...), append(m.value, values[:len(columns)]...)
	for entries := len(columns); entries == 0 || entries%relaxStep != 0; entries++ {
		m.index, m.value = append(m.index, int32(len(m.ends))), append(m.value, 0)
	}
	m.ends = append(m.ends, int64(len(m.index)))
}

// Sweep is x[i] = keep·x[i] + Σⱼ m[i,j]·x[j] for each row i in turn, so later rows see the new values of earlier ones.
// x has [GatherWidth] columns, which do not affect each other. The result is the largest new |x| of each.
func (m *Relaxation) Sweep(x []float32, keep float32) (peaks [GatherWidth]float32) {
	if len(m.ends) > 0 {
		relax(x[:len(m.ends)*GatherWidth], peaks[:], keep, m.ends, m.index, m.value)
	}
	return peaks
}

func relaxUnfused(x, peaks []float32, keep float32, ends []int64, index []int32, value []float32) {
	sum, from := make([]float32, GatherWidth), int64(0)
	for i, to := range ends {
		copy(sum, State(x, i))
		Gather(sum, keep, 1, x, index[from:to], value[from:to])
		copy(State(x, i), sum)
		for j, v := range sum {
			peaks[j] = max(peaks[j], v, -v)
		}
		from = to
	}
}
