package logistic

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/learners/internal/learnertest"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
)

func TestContract(t *testing.T) {
	for _, penalty := range []string{"l2", "l1"} {
		t.Run(penalty, func(t *testing.T) { learnertest.Contract(t, Plugin, fmt.Sprintf(`{"penalty": %q}`, penalty)) })
	}
}

func train(t *testing.T, p Params, examples sdk.Examples) Model {
	t.Helper()
	call := sdk.Call{Threads: 1, Report: func(e sdk.Event) { t.Error(e.Log) }}
	model, err := p.Train(t.Context(), call, examples.Features, examples.Labels)
	if err != nil {
		t.Fatal(err)
	}
	return model
}

// distorted draws labels from well-behaved columns, and then changes each row.
func distorted(rows, cols int, change func(row []float32)) sdk.Examples {
	examples := learnertest.Label(1, learnertest.Dense(2, rows, cols))
	for i := range rows {
		change(examples.Features[0].Dense.Row(i))
	}
	return examples
}

func heavyCounts(rows, cols int, share float32) sdk.Examples {
	examples := learnertest.Label(1, learnertest.Sparse(2, rows, cols, share))
	values := examples.Features[0].Sparse.Value
	for k, noise := range learnertest.Dense(3, len(values), 1).Dense.Data {
		values[k] = float32(math.Ceil(math.Exp(2 * float64(values[k]+noise))))
	}
	return examples
}

func TestReachesTheMinimum(t *testing.T) {
	problems := map[string]sdk.Examples{
		"plain": distorted(1000, 20, func([]float32) {}),
		"badly scaled": distorted(1000, 20, func(row []float32) {
			for j := range row {
				row[j] *= float32(math.Pow(10, float64(j%10-3)))
			}
		}),
		"far from zero": distorted(1000, 10, func(row []float32) { row[0], row[1] = row[0]+1e4, row[1]-1e3 }),
		"correlated": distorted(3000, 30, func(row []float32) {
			for j := 1; j < len(row); j++ {
				row[j] = row[j-1] + row[j]/100
			}
		}),
		"long": distorted(70000, 4, func(row []float32) { row[1] += 30 * row[0] }),
		"duplicated": distorted(500, 6, func(row []float32) {
			row[0] *= 1000
			row[3], row[4], row[5] = row[0], 0, 1
		}),
		"separable":   distorted(20, 40, func([]float32) {}),
		"counts":      heavyCounts(600, 100, 0.2),
		"short rows":  heavyCounts(1500, 80, 0.06),
		"wide counts": heavyCounts(400, 3000, 0.01),
		"two wide": learnertest.Label(1, learnertest.Sparse(2, 300, 2000, 0.01),
			learnertest.Sparse(3, 300, 900, 0.02)),
		"wide, sparse": learnertest.Label(1, learnertest.Sparse(2, 500, 3000, 0.01), learnertest.Dense(3, 500, 4)),
	}
	for name, examples := range problems {
		for _, p := range []Params{{0.01, "l2"}, {1, "l2"}, {100, "l2"}, {0.1, "l1"}, {1, "l1"}, {30, "l1"}} {
			t.Run(fmt.Sprint(name, p), func(t *testing.T) {
				if gain := coordinateGain(p, examples, train(t, p, examples)); !(gain < 1e-6) {
					t.Errorf("moving one weight would gain %g of the objective", gain)
				}
			})
		}
	}
}

func TestTheDualStartsNearTheMinimum(t *testing.T) {
	examples := learnertest.Label(1, learnertest.Sparse(2, 300, 2000, 0.01), learnertest.Sparse(3, 300, 900, 0.02))
	start := func(c float64) Model {
		team := parallel.NewTeam(1)
		defer team.Close()
		data := newObjective(team, examples.Features, examples.Labels, c)
		weights := make(Model, data.width)
		startFromDual(t.Context(), data, weights)
		return weights
	}
	for _, c := range []float64{0.01, 1, 1000} {
		want := train(t, Params{c, "l2"}, examples)
		if share := floats.Distance(start(c), want, 2) / floats.Norm(want, 2); !(share < 0.02) {
			t.Errorf("c %g: the start is off by %g of the weights' length", c, share)
		}
	}
}

func TestWideRowsOfHugeValuesAreStillFitted(t *testing.T) {
	for _, largest := range []float64{1e12, 1e18, 1e30} {
		examples := learnertest.Label(1, learnertest.Sparse(2, 200, 2500, 0.005))
		values := examples.Features[0].Sparse.Value
		for k := range values {
			values[k] = float32(math.Pow(largest, float64(k%11)/10))
		}
		model, err := Defaults.Train(t.Context(), sdk.Call{Threads: 1, Report: func(sdk.Event) {}}, examples.Features,
			examples.Labels)
		// The penalty at the minimum is at most the loss at zero.
		if penalty := floats.Dot(model, model) / 2; err != nil || !(penalty < 200*math.Ln2) {
			t.Fatalf("values up to %g: the penalty is %g; %v", largest, penalty, err)
		}
		scores, _ := model.Score(t.Context(), 1, examples.Features, 200)
		loss := 0.0
		for i, score := range scores {
			loss += math.Log1p(math.Exp((1 - 2*float64(examples.Labels[i])) * float64(score)))
		}
		if !(loss < 200*math.Ln2) {
			t.Errorf("values up to %g: the loss %g is worse than that of no weights", largest, loss)
		}
	}
}

// coordinateGain is the largest share of the objective that Newton's step along one weight gains.
func coordinateGain(p Params, examples sdk.Examples, model Model) float64 {
	table := sdktest.Dense(examples.Features)
	slope, curvature, row := make([]float64, len(model)), make([]float64, len(model)), make([]float64, len(model))
	value := 0.0
	for i, label := range examples.Labels {
		for j, x := range append(table.Row(i), 1) {
			row[j] = float64(x)
		}
		y := 2*float64(label) - 1
		margin := y * floats.Dot(row, model)
		mistake := 1 / (1 + math.Exp(margin))
		value += p.C * math.Log1p(math.Exp(-margin))
		for j, x := range row {
			slope[j] -= p.C * y * mistake * x
			curvature[j] += p.C * mistake * (1 - mistake) * x * x
		}
	}
	gain := 0.0
	for j, w := range model {
		g, h := slope[j], curvature[j]+1e-12
		switch {
		case p.Penalty == "l2":
			g, h, value = g+w, h+1, value+w*w/2
		case w == 0:
			g = max(math.Abs(g)-1, 0)
		default:
			g, value = g+math.Copysign(1, w), value+math.Abs(w)
		}
		gain = max(gain, g*g/h/2)
	}
	return gain / value
}

func TestWeightsAgreeWithScikitLearn(t *testing.T) {
	examples := learnertest.Label(1, learnertest.Sparse(2, 800, 60, 0.05), learnertest.Dense(3, 800, 9))
	want := learnertest.Python(t, examples, `
from sklearn.linear_model import LogisticRegression
models = [LogisticRegression(C=3, l1_ratio=r, solver="liblinear", tol=1e-8, max_iter=1000, random_state=0).fit(x, y)
          for r in (0, 1)]
result = np.concatenate([np.append(m.coef_, m.intercept_) for m in models])`)
	got := append(train(t, Params{3, "l2"}, examples), train(t, Params{3, "l1"}, examples)...)
	if distance := floats.Distance(got, want, math.Inf(1)); distance > 2e-3 {
		t.Errorf("weights differ by up to %g", distance)
	}
}
