package learnertest

import (
	"context"
	"errors"
	"math"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/npy"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
)

// Contract checks what every learner promises, with the params changed by a JSON object.
func Contract(t *testing.T, plugin sdk.Plugin, changes string) {
	learner := sdktest.Params(t, plugin, changes).(sdk.Learner)
	const rows, trainRows = 5400, 4800
	blocks := sdk.Features{Sparse(1, rows, 6, 0.5), Dense(2, rows, 0), Dense(3, rows, 7), Sparse(4, rows, 90, 0.02)}
	if plugin.Factored {
		for i, op := range Operators {
			blocks = append(blocks, Grid(uint64(10*i), 18, 300, 5+i, op))
		}
	}
	for i := range blocks {
		blocks[i].Extractor = i / 2
	}
	all := Label(5, blocks...)
	fit := sdk.LearnerFit{Train: Part(all, 0, trainRows), Seed: 1}
	fitted := sdktest.FitLearner(t, learner, fit)
	list := Slice(blocks, 0, rows)
	scores := fitted.Score(list)

	t.Run("learns", func(t *testing.T) {
		if auroc := AUROC(scores[trainRows:], all.Labels[trainRows:]); auroc < 0.75 {
			t.Errorf("AUROC %.3f on new rows", auroc)
		}
	})
	t.Run("threads", func(t *testing.T) {
		fit.Threads = 3
		if !slices.Equal(sdktest.FitLearner(t, learner, fit).Score(list), scores) {
			t.Error("three threads give other scores than one")
		}
	})
	t.Run("batches", func(t *testing.T) {
		for _, span := range [][2]int{{0, 0}, {7, 8}, {3, 10}, {100, 1131}} {
			if !slices.Equal(fitted.Score(Slice(blocks, span[0], span[1])), scores[span[0]:span[1]]) {
				t.Errorf("rows %v score otherwise on their own", span)
			}
		}
	})
	t.Run("grid", func(t *testing.T) {
		for i, score := range fitted.Score(blocks) {
			if math.Abs(float64(score-scores[i])) > 1e-4 {
				t.Fatalf("row %d scores %v in a grid and %v in a list", i, score, scores[i])
			}
		}
	})
	t.Run("weights", func(t *testing.T) { checkWeights(t, learner, fitted, blocks, scores) })
	t.Run("no columns", func(t *testing.T) {
		empty := Sparse(1, 4, 0, 0)
		train := sdktest.Examples([]uint8{0, 1, 0, 0}, empty)
		got := sdktest.FitLearner(t, learner, sdk.LearnerFit{Train: train}).Score(train.Features)
		if len(got) != 4 || slices.Min(got) != slices.Max(got) {
			t.Errorf("scores %v, want four alike", got)
		}
	})
	t.Run("bad input", func(t *testing.T) { checkBadInput(t, learner) })
	t.Run("cancelled", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if err := tryFit(ctx, t, learner, fit.Train); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	})
}

// Weigh gives the weights of one row of features or, without features, of the model.
func Weigh(t testing.TB, learner any, fitted *sdktest.Learner, features sdk.Features) sdk.Weights {
	t.Helper()
	weights, err := learner.(sdk.Weigher).Weigh(t.Context(), fitted.Query(features))
	if err != nil {
		t.Fatal(err)
	}
	return weights
}

func checkWeights(t *testing.T, learner sdk.Learner, fitted *sdktest.Learner, features sdk.Features, scores []float32) {
	for i := range 20 {
		weights := Weigh(t, learner, fitted, Slice(features, i, i+1))
		sum := floats.Sum(weights.Columns) + weights.Bias
		if math.Abs(sum-float64(scores[i])) > 1e-4 || len(weights.Columns) != features.Width() {
			t.Errorf("row %d: %d contributions add up to %v, but the score is %v",
				i, len(weights.Columns), sum, scores[i])
		}
	}
	global := Weigh(t, learner, fitted, nil).Columns
	if len(global) != features.Width() || global[0] <= math.Abs(global[5]) {
		t.Errorf("of %d weights, the strong first is %v and the weak sixth %v", len(global), global[0], global[5])
	}
}

func checkBadInput(t *testing.T, learner sdk.Learner) {
	cases := map[string][]uint8{"no training rows": {}, "0 positives": {0, 0, 0}, "0 negatives": {1, 1}}
	for want, labels := range cases {
		err := tryFit(t.Context(), t, learner, sdktest.Examples(labels, Dense(1, len(labels), 2)))
		if !problem.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a problem about %q", err, want)
		}
	}
	for _, bad := range []float64{math.NaN(), math.Inf(-1)} {
		examples := Label(1, Dense(1, 200, 3), Sparse(2, 200, 40, 0.03))
		fitted := sdktest.FitLearner(t, learner, sdk.LearnerFit{Train: examples})
		dense, sparse := examples.Features[0].Dense, examples.Features[1].Sparse
		for _, value := range []*float32{&dense.Data[100], &sparse.Value[100]} {
			*value = float32(bad)
			_, err := learner.Score(t.Context(), fitted.Query(examples.Features))
			for _, err := range []error{err, tryFit(t.Context(), t, learner, examples)} {
				if err == nil || !strings.Contains(err.Error(), "must be finite") {
					t.Errorf("a feature that is %v gave %v", bad, err)
				}
			}
			*value = 1
		}
	}
}

func tryFit(ctx context.Context, t *testing.T, learner sdk.Learner, train sdk.Examples) error {
	return learner.Fit(ctx, &sdk.LearnerFit{Call: sdk.Call{Model: sdk.ModelAt(t.TempDir()), Threads: 1}, Train: train})
}

// Python runs a script that sees the examples as the arrays x and y, and gives the float64 array
// that it leaves in `result`. It skips the test if LINKLAB_PYTHON names no interpreter.
func Python(t *testing.T, examples sdk.Examples, script string) []float64 {
	t.Helper()
	python := os.Getenv("LINKLAB_PYTHON")
	if python == "" {
		t.Skip("LINKLAB_PYTHON is not set")
	}
	dir := npy.At(t.TempDir())
	sdktest.Dense(examples.Features).Write(dir, "x")
	npy.Write(dir, "y", examples.Labels)
	command := exec.CommandContext(t.Context(), python, "-c",
		"import numpy as np\nx, y = np.load('x.npy'), np.load('y.npy')\n"+
			script+"\nnp.save('result.npy', np.asarray(result, float))")
	command.Dir = dir.Path
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	result := slices.Clone(npy.Read[float64](dir, "result"))
	if err := dir.Close(); err != nil {
		t.Fatal(err)
	}
	return result
}
