package places

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/linklab/linklab/plugins/internal/benchtest"
	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/sdk/block"
)

func randomTable(r *rand.Rand, rows, width int) block.Matrix {
	table := block.NewMatrix(rows, width)
	for i := range table.Data {
		table.Data[i] = float32(r.NormFloat64())
	}
	return table
}

// randomQueries has up to three targets for each row. Of the nodes, a few are no candidates.
func randomQueries(r *rand.Rand, v *block.Vectors) (candidates []int32, queries []Query) {
	for node := range int32(v.Nodes.Rows) {
		if node%50 != 7 {
			candidates = append(candidates, node)
		}
	}
	for _, row := range r.Perm(v.Queries.Rows) {
		picked := r.Perm(len(candidates))[:6]
		queries = append(queries, Query{int32(row), picked[:1+row%3], slices.Sorted(slices.Values(picked))})
	}
	return candidates, queries
}

// brutePlaces compares the scores of one whole grid, as a plugin gives them.
func brutePlaces(v *block.Vectors, candidates []int32, queries []Query) (places []Place) {
	scores := block.NewMatrix(v.Queries.Rows, v.Nodes.Rows)
	dst, a, b, sign := kernel.Of(scores), kernel.Of(v.Queries), kernel.Of(v.Nodes).T(), float32(-1)
	switch v.Operator {
	case block.Product:
		kernel.Gemm(dst, a, b)
		sign = 1
	case block.AbsDifference:
		kernel.AbsDistances(dst, a, b, nil)
	default:
		kernel.SquaredDistances(dst, a, b, nil)
	}
	for _, q := range queries {
		row := scores.Row(int(q.Row))
		for _, target := range q.Targets {
			var p Place
			for at, node := range candidates {
				switch own, other := sign*row[candidates[target]], sign*row[node]; {
				case other < own || slices.Contains(q.Excluded, at):
				case other > own:
					p.Better++
				default:
					p.Tied++
				}
			}
			places = append(places, p)
		}
	}
	return places
}

func TestPlacesByVectorsAreThoseOfTheScores(t *testing.T) {
	scaleRows := func(table block.Matrix, factor func(i int) float32) {
		for i := range table.Rows {
			kernel.Scale(table.Row(i), factor(i), table.Row(i))
		}
	}
	for name, change := range map[string]func(v *block.Vectors){
		"random":   func(*block.Vectors) {},
		"absolute": func(v *block.Vectors) { v.Operator = block.AbsDifference },
		"squared":  func(v *block.Vectors) { v.Operator = block.SquaredDifference },
		"all tied": func(v *block.Vectors) { clear(v.Nodes.Data) },
		"twins, some of them one bit apart": func(v *block.Vectors) {
			for i := range v.Nodes.Rows / 4 {
				twin := v.Nodes.Row(v.Nodes.Rows - 1 - i)
				copy(twin, v.Nodes.Row(i))
				twin[0] = math.Float32frombits(math.Float32bits(twin[0]) + uint32(i%2))
			}
		},
		"queries of any length": func(v *block.Vectors) {
			scaleRows(v.Queries, func(i int) float32 { return float32(math.Pow10(i%24 - 9)) })
			clear(v.Queries.Row(0))
			kernel.Scale(v.Queries.Row(1), 1e-35, v.Queries.Row(1))
		},
		"one long node": func(v *block.Vectors) { kernel.Scale(v.Nodes.Row(3), 1e12, v.Nodes.Row(3)) },
	} {
		for seed, width := range []int{1, 9, 300} {
			r := rand.New(rand.NewPCG(uint64(seed), 0))
			v := &block.Vectors{Queries: randomTable(r, 270, width), Nodes: randomTable(r, 700, width), Operator: block.Product}
			change(v)
			candidates, queries := randomQueries(r, v)
			got, err := ByVectors(t.Context(), 1+seed, v, candidates, queries)
			if err != nil || !Finite(v) || !slices.Equal(got, brutePlaces(v, candidates, queries)) {
				t.Errorf("%s, width %d: the places differ (%v)", name, width, err)
			}
		}
	}
}

// Here every element is rounded the same way, so the errors add up to the bound.
func TestToleranceHoldsWhereRoundingIsWorst(t *testing.T) {
	const width, whole = 256, kernel.RoundedNorm/16 - 1
	for _, value := range []float32{whole + 0.499, whole - 0.499} {
		x := slices.Repeat([]float32{value}, width)
		var a kernel.Rounded
		a.AsRows(1, width)
		r := rounding{1, a.Set(0, 1, x)}
		missed, bound := math.Abs(width*whole*whole-float64(kernel.Dot(x, x))), tolerance(r, r, width)
		if missed > bound || missed < 0.9*bound {
			t.Errorf("rounding %v misses by %v, and the bound is %v", value, missed, bound)
		}
	}
}

func TestVectorsThatMayOverflowAreNotFinite(t *testing.T) {
	for _, value := range []float32{float32(math.NaN()), float32(math.Inf(-1)), 2e19} {
		good, bad := block.NewMatrix(2, 2), block.Matrix{Rows: 1, Cols: 2, Data: []float32{1, value}}
		if Finite(&block.Vectors{Queries: good, Nodes: bad}) || Finite(&block.Vectors{Queries: bad, Nodes: good}) {
			t.Errorf("%v passes", value)
		}
	}
}

func BenchmarkSpeedup(b *testing.B) {
	r := rand.New(rand.NewPCG(1, 0))
	v := &block.Vectors{Queries: randomTable(r, 2000, 256), Nodes: randomTable(r, 4000, 256), Operator: block.Product}
	candidates, queries := randomQueries(r, v)
	for _, q := range queries { // as in a trained model, targets are among the best
		for _, target := range q.Targets {
			kernel.Axpy(v.Queries.Row(int(q.Row)), 0.2, v.Nodes.Row(int(candidates[target])))
		}
	}
	b.Run("screening", func(b *testing.B) {
		benchtest.Toggle(b, &fewestScreened, math.MaxInt, func() { _, _ = ByVectors(b.Context(), 1, v, candidates, queries) })
	})
}
