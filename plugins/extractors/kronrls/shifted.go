package kronrls

import (
	"math"
	"slices"

	"github.com/linklab/linklab/plugins/internal/kernel"
)

const lanes = kernel.Lanes

// shifted holds B + s·I = L·D·Lᵀ for a banded B and one shift s in each lane. Every element is a row of lanes.
type shifted struct {
	band
	// lower has −L, laid out as the band without its diagonal.
	lower []float32
	// pivots has −1/D, after width elements of padding.
	pivots []float32
	// row is one row of L·D. Solution has width elements of padding at its start.
	row, solution []float32
}

func newShifted(b band) *shifted {
	n := b.rows.Rows
	return &shifted{
		band: b, lower: make([]float32, n*b.width*lanes), pivots: make([]float32, (n+b.width)*lanes),
		row: make([]float32, b.width*lanes), solution: make([]float32, (n+b.width)*lanes),
	}
}

func (s *shifted) lowerRow(i int) []float32 { return s.lower[i*s.width*lanes:][:s.width*lanes] }

// factorize says for each shift whether its matrix is not positive definite. Such a lane's factors are void.
func (s *shifted) factorize(shifts *[lanes]float32) (indefinite [lanes]bool) {
	for i := range s.rows.Rows {
		elements := s.rows.Row(i)
		for k := max(s.width-i, 0); k < s.width; k++ {
			earlier := s.lowerRow(i - s.width + k)[(s.width-k)*lanes:]
			kernel.LaneDots(s.row[k*lanes:], elements[k], s.row[:k*lanes], earlier, lanes)
		}
		kernel.Mul(s.lowerRow(i), s.row, s.pivots[i*lanes:])
		pivots := s.pivots[(i+s.width)*lanes:][:lanes]
		kernel.LaneDots(pivots, elements[s.width], s.row, s.lowerRow(i), lanes)
		for lane, shift := range shifts {
			if pivot := pivots[lane] + shift; pivot > 0 && !indefinite[lane] {
				pivots[lane] = -1 / pivot
			} else {
				pivots[lane], indefinite[lane] = 0, true
			}
		}
	}
	clear(s.row)
	return indefinite
}

// solve overwrites each column y of a table with −scale·(B + s·I)⁻¹·y, for its lane's scale and shift.
func (s *shifted) solve(table kernel.View, scales *[lanes]float32) {
	n, sum := table.Rows, make([]float32, lanes)
	x := s.solution[s.width*lanes:]
	for i := range n {
		kernel.LaneDots(sum, 0, s.solution[i*lanes:][:s.width*lanes], s.lowerRow(i), lanes)
		kernel.Add(x[i*lanes:][:lanes], sum, table.Row(i))
	}
	kernel.Mul(x, x, s.pivots[s.width*lanes:])
	for i := n - 1; i >= 0; i-- {
		own := x[i*lanes:][:lanes]
		if later := min(s.width, n-1-i); later > 0 {
			column := s.lower[((i+2)*s.width-1)*lanes:]
			kernel.LaneDots(sum, 0, x[(i+1)*lanes:][:later*lanes], column, (s.width-1)*lanes)
			kernel.Add(own, own, sum)
		}
		kernel.Mul(table.Row(i), own, scales[:])
	}
}

// leastShift is the least s ≥ 0 that makes B + s·I positive definite, to three digits.
func (s *shifted) leastShift() float32 {
	const rounds, smallest = 3, 1e-6
	// No eigenvalue lies further from 0 than the sum of a row can.
	low, high := smallest, 2*smallest
	for i := range s.rows.Rows {
		row := s.rows.Row(i)
		high = max(high, float64(max(slices.Max(row), -slices.Min(row)))*float64(2*s.width+2))
	}
	for range rounds {
		var shifts [lanes]float32
		for lane := range shifts {
			shifts[lane] = float32(low * math.Pow(high/low, float64(lane)/(lanes-1)))
		}
		indefinite := s.factorize(&shifts)
		first := lanes - 1
		for first > 0 && !indefinite[first-1] {
			first--
		}
		if first == 0 {
			return shifts[0]
		}
		low, high = float64(shifts[first-1]), float64(shifts[first])
	}
	return float32(high)
}
