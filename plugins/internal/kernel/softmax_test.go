package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/linklab/linklab/plugins/sdk"
)

func plainMix(query []float32, keys sdk.Matrix, weigh func(power float64) float64) []float64 {
	depth, want := keys.Cols-1, make([]float64, keys.Cols)
	for j := range keys.Rows {
		key := keys.Row(j)
		logit := float64(query[depth] + key[depth])
		for k := range depth {
			logit += float64(query[k]) * float64(key[k])
		}
		weight := weigh(math.Exp2(min(max(logit*math.Log2E, -MixReach), MixReach)))
		for k := range depth {
			want[k] += weight * float64(key[k])
		}
		want[depth] += weight
	}
	return want
}

func TestExpMix(t *testing.T) { testMix(t, ExpMix, func(power float64) float64 { return power }) }

func TestSigmoidMix(t *testing.T) {
	testMix(t, SigmoidMix, func(power float64) float64 { return power / (1 + power) })
}

func testMix(t *testing.T, mix func(dst, queries, keys sdk.Matrix), weigh func(power float64) float64) {
	eachSet(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(1, 2))
		for range 60 {
			width, rows, count := 2+r.IntN(22), 2+r.IntN(70), 1+r.IntN(150)
			queries := sdk.Matrix{Rows: rows, Cols: width, Data: randomVector(r, rows*width)}
			keys := sdk.Matrix{Rows: count, Cols: width, Data: randomVector(r, count*width)}
			queries.Row(0)[width-1] = 1000
			mixes, sums := sdk.NewMatrix(rows, width), sdk.NewMatrix(rows, 1)
			mix(mixes, queries, keys)
			mix(sums, queries, keys)
			for i := range rows {
				want := plainMix(queries.Row(i), keys, weigh)
				for k, got := range mixes.Row(i) {
					if total := want[width-1]; !near(float64(got)/total, want[k]/total, 3e-5) {
						t.Fatalf("%d keys of %d: query %d has %v in column %d, not %v",
							count, width, i, got, k, want[k])
					}
				}
				if sums.Data[i] != mixes.Row(i)[width-1] {
					t.Fatalf("the sum alone is %v, not %v", sums.Data[i], mixes.Row(i)[width-1])
				}
			}
		}
	})
}

func TestGumbelNoiseMatchesItsDefinition(t *testing.T) {
	eachSet(t, func(t *testing.T) {
		for _, n := range []int{0, 1, 15, 16, 33, 50_001} {
			got, want := slices.Repeat([]float32{2}, n+1), slices.Repeat([]float32{2}, n+1)
			AddGumbel(got[:n], 7<<32|math.MaxUint32)
			addGumbelGo(want[:n], math.MaxUint32, 7)
			if !slices.EqualFunc(got, want, func(a, b float32) bool { return near(float64(a), float64(b), 1e-5) }) {
				t.Errorf("the noise of %d elements differs", n)
			}
		}
	})
}

func TestGumbelMaximumDrawsFromTheSoftmax(t *testing.T) {
	const draws = 100_000
	r := rand.New(rand.NewPCG(1, 2))
	logits := []float32{0, 1, -2, 2, 0.5}
	shares := make([]float32, 5)
	Softmax(shares, logits)
	for range draws {
		noisy := slices.Clone(logits)
		AddGumbel(noisy, r.Uint64())
		shares[slices.Index(noisy, Max(noisy))] -= 1.0 / draws
	}
	if slices.Max(shares) > 0.005 || slices.Min(shares) < -0.005 {
		t.Errorf("the shares are off by %v", shares)
	}
}

func BenchmarkExpMix(b *testing.B) {
	const nodes, width = 2810, 10
	keys := sdk.Matrix{Rows: nodes, Cols: width, Data: randomVector(rand.New(rand.NewPCG(1, 2)), nodes*width)}
	dst := sdk.NewMatrix(nodes, width)
	for b.Loop() {
		ExpMix(dst, keys, keys)
	}
}
