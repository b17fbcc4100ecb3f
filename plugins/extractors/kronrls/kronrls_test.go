package kronrls

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/linklab/linklab/plugins/extractors/internal/linkmatrix/matrixtest"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
)

func TestExtractor(t *testing.T) { matrixtest.Run(t, Plugin) }

// plainKernel mixes a similarity with the profile kernel of some rows, as the definition reads.
func plainKernel(similarity, profiles *mat.Dense, share, gamma float64) *mat.Dense {
	n, _ := profiles.Dims()
	mean, k := math.Pow(mat.Norm(profiles, 2), 2)/float64(n), mat.NewDense(n, n, nil)
	k.Apply(func(i, j int, s float64) float64 {
		distance := floats.Distance(profiles.RawRowView(i), profiles.RawRowView(j), 2)
		return share*math.Exp(-gamma*distance*distance/mean) + (1-share)*s
	}, similarity)
	return k
}

func TestScoresFollowTheDefinition(t *testing.T) {
	g := sdktest.Graph("a:D r x:T\n a r y:T\n b:D r y\n c:D r w:T\n d:D s z:T")
	tables := sdk.Tables{
		// In percent, not symmetric, and without c.
		sdktest.Similarity(g, "heads", map[string][]float32{"a": {100, 30, 50}, "b": {10, 100, 20}, "d": {70, 20, 100}}),
		// Without a diagonal.
		sdktest.Similarity(g, "tails", map[string][]float32{
			"w": {0, 0, 0, 0.1}, "x": {0, 0, 0.4, 0.6}, "y": {0, 0.4, 0, 0.2}, "z": {0.1, 0.6, 0.2, 0},
		}),
	}
	ofHeads := mat.NewDense(4, 4, []float64{1, .2, 0, .6, .2, 1, 0, .2, 0, 0, 1, 0, .6, .2, 0, 1})
	ofTails := mat.NewDense(4, 4, []float64{1, 0, 0, .1, 0, 1, .4, .6, 0, .4, 1, .2, .1, .6, .2, 1})
	// After the decay, row d is 0.6 parts of a to 0.15 of b. Column z is then as much of x to y.
	y := mat.NewDense(4, 4, []float64{0, 1, 1, 1, 0, 0, 1, .2, 1, 0, 0, 0, 0, .8, 1, .84})
	want := directSolve(t, y, plainKernel(ofHeads, y, 0.3, 2), plainKernel(ofTails, mat.DenseCopyOf(y.T()), 0.3, 2), 0.5)
	// Filled in, b would get the two links of a, of which it has one. So would x from y. That halves d and z.
	want.Apply(func(i, j int, score float64) float64 {
		if i == 3 || j == 3 {
			return score / 2
		}
		return score
	}, want)

	params := sdktest.Params(t, Plugin, `{"neighbors": 2, "decay": 0.75, "profile": 0.3, "gamma": 2, "sigma": 0.5}`)
	fitted := sdktest.FitExtractor(t, params, sdk.ExtractorFit{Graph: g, Tables: tables})
	for i, head := range []string{"a", "b", "c", "d"} {
		for j, tail := range []string{"w", "x", "y", "z"} {
			got := fitted.Score(sdktest.List(sdktest.Triple(g, head, "r", tail)))[0]
			if !(math.Abs(float64(got)-want.At(i, j)) < 1e-5) {
				t.Errorf("%s and %s score %v, not %v", head, tail, got, want.At(i, j))
			}
		}
	}

	// The pairs of a that are no links are w and z.
	mean, deviation := (want.At(0, 0)+want.At(0, 3))/2, math.Abs(want.At(0, 0)-want.At(0, 3))/2
	features := sdktest.Dense(fitted.Transform(sdktest.List(sdktest.Triple(g, "a", "r", "z"))))
	if z := (want.At(0, 3) - mean) / (deviation + 0.01); !(math.Abs(float64(features.Data[1])-z) < 1e-4) {
		t.Errorf("the z-score for the head is %v, not %v", features.Data[1], z)
	}
}
