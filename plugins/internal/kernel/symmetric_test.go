package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func allNear(got []float32, want []float64) bool {
	return slices.EqualFunc(got, want, func(a float32, b float64) bool { return near(float64(a), b, 1e-5) })
}

func doubles(x []float32) (wide []float64) {
	for _, v := range x {
		wide = append(wide, float64(v))
	}
	return wide
}

func TestUpdateDot(t *testing.T) {
	eachSet(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(1, 2))
		for n := range 70 {
			row, x, y, z := randomVector(r, n+1), randomVector(r, n), randomVector(r, n), randomVector(r, n)
			want, dot := doubles(row), 0.0
			for j := range n {
				want[j] += 0.5*float64(x[j]) - 2*float64(y[j])
				dot += want[j] * float64(z[j])
			}
			if got := UpdateDot(row[:n], 0.5, x, -2, y, z); !near(float64(got), dot, 1e-4) || !allNear(row, want) {
				t.Errorf("%d elements: got %v and %v, want %v and %v", n, got, row, dot, want)
			}
		}
	})
}

func TestRotate(t *testing.T) {
	eachSet(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(1, 2))
		for count := range 5 {
			rows := randomVector(r, (count+2)*Lanes)
			want := doubles(rows)
			var rotations []float32
			for k := range count {
				s, c := math.Sincos(r.NormFloat64())
				rotations = append(rotations, float32(c), float32(s))
				for j := k * Lanes; j < (k+1)*Lanes; j++ {
					want[j], want[j+Lanes] = c*want[j]+s*want[j+Lanes], c*want[j+Lanes]-s*want[j]
				}
			}
			if Rotate(rows, rotations); !allNear(rows, want) {
				t.Errorf("%d rotations: got %v, want %v", count, rows, want)
			}
		}
	})
}

func TestLaneDots(t *testing.T) {
	eachSet(t, func(t *testing.T) {
		const step = 41
		r := rand.New(rand.NewPCG(1, 2))
		for rows := range 5 {
			dst, a, b := randomVector(r, Lanes+1), randomVector(r, rows*Lanes), randomVector(r, rows*step)
			want := doubles(dst)
			for j := range Lanes {
				want[j] = 3
				for k := range rows {
					want[j] += float64(a[k*Lanes+j]) * float64(b[k*step+j])
				}
			}
			if LaneDots(dst, 3, a, b, step); !allNear(dst, want) {
				t.Errorf("%d rows: got %v, want %v", rows, dst, want)
			}
		}
	})
}
