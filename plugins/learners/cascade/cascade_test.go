package cascade

import (
	"math"
	"slices"
	"testing"

	"github.com/linklab/linklab/plugins/learners/internal/learnertest"
	"github.com/linklab/linklab/plugins/learners/logistic"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
)

func TestContract(t *testing.T) { learnertest.Contract(t, Plugin, `{}`) }

func TestEqualsRegressionsChainedByHand(t *testing.T) {
	const rows = 500
	all := learnertest.Label(1, learnertest.Dense(2, rows, 4), learnertest.Sparse(3, rows, 30, 0.1),
		learnertest.Dense(4, rows, 3))
	var handedOn sdk.Features
	for k := range all.Features {
		all.Features[k].Extractor = k
		own := append(slices.Clone(all.Features[k:k+1]), handedOn...)
		want := sdktest.FitLearner(t, logistic.Plugin.New(),
			sdk.LearnerFit{Train: sdktest.Examples(all.Labels, own...)}).Score(own)
		soFar := all.Features[:k+1]
		got := sdktest.FitLearner(t, Plugin.New(),
			sdk.LearnerFit{Train: sdktest.Examples(all.Labels, soFar...)}).Score(soFar)
		probabilities := sdk.NewMatrix(rows, 1)
		for i := range want {
			if math.Abs(float64(got[i]-want[i])) > 1e-3 {
				t.Fatalf("with %d stages, row %d scores %v, want %v", k+1, i, got[i], want[i])
			}
			probabilities.Data[i] = float32(sigmoid(float64(want[i])))
		}
		handedOn = sdk.Features{{Dense: &probabilities}}
	}
}
