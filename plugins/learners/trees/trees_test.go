package trees

import (
	"math"
	"math/bits"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/combin"

	"github.com/linklab/linklab/internal/number"
	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/learners/internal/learnertest"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
)

func TestContract(t *testing.T) {
	t.Run("tree", func(t *testing.T) { learnertest.Contract(t, Tree, `{"max_depth": 8, "min_leaf": 3}`) })
	t.Run("forest", func(t *testing.T) { learnertest.Contract(t, Forest, `{"trees": 12}`) })
	t.Run("boost", func(t *testing.T) { learnertest.Contract(t, Boost, `{"trees": 20, "features": 0.8}`) })
}

func fit(t *testing.T, plugin sdk.Plugin, changes string, train, valid sdk.Examples) (*sdktest.Learner, *ensemble) {
	t.Helper()
	fitted := sdktest.FitLearner(t, sdktest.Params(t, plugin, changes),
		sdk.LearnerFit{Train: train, Valid: valid, Seed: 1})
	e, err := load(fitted.Query(nil))
	if err != nil {
		t.Fatal(err)
	}
	return fitted, e
}

func mixed(rows int) sdk.Examples {
	return learnertest.Label(1, learnertest.Sparse(2, rows, 30, 0.1), learnertest.Dense(3, rows, 3),
		learnertest.Sparse(4, rows, 20, 0.05))
}

func wide(rows int) sdk.Examples {
	return learnertest.Label(1, learnertest.Sparse(2, rows, 4000, 0.004))
}

// Each split of a tree must be as good as the best that trying every value of every column finds.
func TestSplitsAreTheBestByGini(t *testing.T) {
	examples := mixed(250)
	table := sdktest.Dense(examples.Features)
	_, e := fit(t, Tree, `{"min_leaf": 2}`, examples, sdk.Examples{})
	divide := func(rows []int, feature int, threshold float32) (sides [2][]int, impurity float64) {
		var positives [2]float64
		for _, i := range rows {
			side := number.OneIf(table.Row(i)[feature] > threshold)
			sides[side] = append(sides[side], i)
			positives[side] = positives[side] + float64(examples.Labels[i])
		}
		for side, rows := range sides {
			if len(rows) < 2 {
				return sides, math.Inf(1)
			}
			impurity += positives[side] * (1 - positives[side]/float64(len(rows)))
		}
		return sides, impurity
	}
	var check func(v int32, rows []int)
	check = func(v int32, rows []int) {
		best := math.Inf(1)
		for j := range table.Cols {
			for _, i := range rows {
				_, impurity := divide(rows, j, table.Row(i)[j])
				best = min(best, impurity)
			}
		}
		if e.child[v] == 0 {
			pure := isSure(e.value[v], 0) || isSure(e.value[v], 1)
			if !pure && !math.IsInf(best, 1) || len(rows) != int(e.rows[v]) {
				t.Errorf("leaf %d of %d rows could be split, or counts %d", v, len(rows), e.rows[v])
			}
			return
		}
		sides, impurity := divide(rows, int(e.feature[v]), e.value[v])
		if impurity > best+1e-9 {
			t.Errorf("split %d leaves impurity %v, but %v is possible", v, impurity, best)
		}
		check(e.child[v], sides[0])
		check(e.child[v]+1, sides[1])
	}
	rows := make([]int, table.Rows)
	for i := range rows {
		rows[i] = i
	}
	check(0, rows)
}

// isSure reports whether a logit is that of a leaf whose rows all have a label.
func isSure(logit float32, label uint8) bool {
	return math.Abs(1/(1+math.Exp(-float64(logit)))-float64(label)) < 2e-6
}

func TestFullTreeFitsItsRows(t *testing.T) {
	xor := sdk.Matrix{Rows: 4, Cols: 2, Data: []float32{0, 0, 0, 1, 1, 0, 1, 1}}
	extremes := sdk.Matrix{
		Rows: 6, Cols: 1, Data: []float32{-math.MaxFloat32, 0, 1e-45, 1, math.Nextafter32(1, 2), math.MaxFloat32},
	}
	rare, rareLabels := sdk.Matrix{Rows: 30000, Cols: 1, Data: slices.Repeat([]float32{2}, 30000)}, make([]uint8, 30000)
	rare.Data[20002], rareLabels[20002] = 3, 1
	for name, examples := range map[string]sdk.Examples{
		"xor":      sdktest.Examples([]uint8{0, 1, 1, 0}, sdk.Block{Dense: &xor}),
		"extremes": sdktest.Examples([]uint8{0, 1, 0, 1, 0, 1}, sdk.Block{Dense: &extremes}),
		"rare":     sdktest.Examples(rareLabels, sdk.Block{Dense: &rare}),
		"dense":    learnertest.Label(1, learnertest.Dense(2, 10000, 5)),
		"wide":     wide(1000),
	} {
		fitted, _ := fit(t, Tree, `{}`, examples, sdk.Examples{})
		if !slices.EqualFunc(fitted.Score(examples.Features), examples.Labels, isSure) {
			t.Errorf("%s: some rows do not get their labels", name)
		}
	}
}

// expected is a subtree's mean output when only some of a row's features are known.
func expected(e *ensemble, v int32, row []float32, known func(feature int32) bool) float64 {
	left := e.child[v]
	switch {
	case left == 0:
		return float64(e.value[v])
	case known(e.feature[v]):
		return expected(e, e.next(v, row[e.feature[v]]), row, known)
	}
	weighted := func(child int32) float64 { return float64(e.rows[child]) * expected(e, child, row, known) }
	return (weighted(left) + weighted(left+1)) / float64(e.rows[v])
}

func expectedScore(e *ensemble, row []float32, known func(feature int32) bool) float64 {
	sum := 0.0
	for _, root := range e.Roots {
		sum += expected(e, root, row, known)
	}
	return e.Bias + e.Scale*sum
}

func TestScoresAreThoseOfAPlainWalk(t *testing.T) {
	const short = "short rows, many alike"
	for name, examples := range map[string]sdk.Examples{
		"small trees": mixed(100), "large trees": mixed(4000), "masks": wide(900),
		short: learnertest.Label(1, learnertest.Sparse(3, 600, 8, 0.15)),
	} {
		if name != short {
			examples.Features = append(examples.Features, learnertest.Dense(9, len(examples.Labels), 2))
		}
		fitted, e := fit(t, Forest, `{"trees": 100, "min_leaf": 1}`,
			learnertest.Part(examples, 0, len(examples.Labels)*2/3), sdk.Examples{})
		table := sdktest.Dense(examples.Features)
		for i, score := range fitted.Score(examples.Features) {
			if want := float32(expectedScore(e, table.Row(i), func(int32) bool { return true })); score != want {
				t.Fatalf("%s: row %d scores %v, want %v", name, i, score, want)
			}
		}
	}
}

func TestShapleyValuesEqualBruteForce(t *testing.T) {
	const width = 7
	examples := learnertest.Label(1, learnertest.Dense(2, 400, 4), learnertest.Sparse(3, 400, 3, 0.3))
	table := sdktest.Dense(examples.Features)
	for _, plugin := range []sdk.Plugin{Forest, Boost} {
		fitted, e := fit(t, plugin, `{"trees": 3, "min_leaf": 1}`, examples, sdk.Examples{})
		for i := range 5 {
			var worth [1 << width]float64
			for set := range worth {
				worth[set] = expectedScore(e, table.Row(i), func(feature int32) bool { return set>>feature&1 == 1 })
			}
			want := make([]float64, width)
			for set := range worth {
				for j := range want {
					if set>>j&1 == 0 {
						orders := width * combin.Binomial(width-1, bits.OnesCount(uint(set)))
						want[j] += (worth[set|1<<j] - worth[set]) / float64(orders)
					}
				}
			}
			got := learnertest.Weigh(t, plugin.New(), fitted, learnertest.Slice(examples.Features, i, i+1))
			if !floats.EqualApprox(append(got.Columns, got.Bias), append(want, worth[0]), 1e-10) {
				t.Errorf("%s, row %d: got %v, want %v and %v", plugin.Name, i, got, want, worth[0])
			}
		}
	}
}

func TestShapleyValuesOfVeryDeepTreesAddUp(t *testing.T) {
	examples := wide(3000)
	fitted, e := fit(t, Forest, `{"trees": 2, "min_leaf": 1}`, examples, sdk.Examples{})
	if e.depth() <= 2*maxPoints {
		t.Fatalf("the trees are only %d deep", e.depth())
	}
	for i, score := range fitted.Score(examples.Features)[:10] {
		got := learnertest.Weigh(t, Forest.New(), fitted, learnertest.Slice(examples.Features, i, i+1))
		if sum := floats.Sum(got.Columns) + got.Bias; math.Abs(sum-float64(score)) > 1e-6 {
			t.Errorf("row %d: contributions add up to %v, but the score is %v", i, sum, score)
		}
	}
}

// shifted has normal columns, each of which is higher by shift for the positives.
func shifted(rows, columns int, shift float32) sdk.Examples {
	r := parallel.Stream(1)
	x, labels := sdk.NewMatrix(rows, columns), make([]uint8, rows)
	r.FillNormal(x.Data, 1)
	for row := range rows {
		labels[row] = uint8(row % 2)
		for j := range columns {
			x.Row(row)[j] += shift * float32(labels[row])
		}
	}
	return sdktest.Examples(labels, sdk.Block{Dense: &x})
}

func TestBoostStopsOnlyWithEnoughValidationRows(t *testing.T) {
	all := shifted(2500, 1, 1)
	train, valid := learnertest.Part(all, 0, 500), learnertest.Part(all, 500, 2500)
	const params = `{"trees": 200, "min_leaf": 2}`
	if _, e := fit(t, Boost, params, train, valid); len(e.Roots) < 2 || len(e.Roots) > 100 {
		t.Errorf("kept %d trees of a model that soon overfits", len(e.Roots))
	}
	oneClass := sdktest.Examples(make([]uint8, 2000), valid.Features...)
	for name, valid := range map[string]sdk.Examples{
		"no": {}, "few": learnertest.Part(valid, 0, 12), "negative": oneClass,
	} {
		if _, e := fit(t, Boost, params, train, valid); len(e.Roots) != 200 {
			t.Errorf("kept %d trees with %s validation rows", len(e.Roots), name)
		}
	}
}

// A weak signal in many columns: the loss is lowest after a few trees, long before the order is at its best.
func TestBoostKeepsTreesThatOnlyMakeItOverconfident(t *testing.T) {
	const rows = 4600
	all := shifted(rows, 40, 0.13)
	train := learnertest.Part(all, 0, 600)
	valid := learnertest.Part(all, 600, 1600)
	test := learnertest.Part(all, 1600, rows)
	auroc := func(params string) float64 {
		fitted, _ := fit(t, Boost, params, train, valid)
		return learnertest.AUROC(fitted.Score(test.Features), test.Labels)
	}
	if stopped, whole := auroc(`{}`), auroc(`{"patience": 0}`); stopped < whole-0.005 {
		t.Errorf("AUROC %.3f with stopping, and %.3f without", stopped, whole)
	}
}

func TestDefaultsLearnFromAFewRows(t *testing.T) {
	x := sdk.Matrix{Rows: 12, Cols: 1, Data: []float32{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}}
	examples := sdktest.Examples([]uint8{0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1}, sdk.Block{Dense: &x})
	for _, plugin := range []sdk.Plugin{Tree, Forest, Boost} {
		fitted, _ := fit(t, plugin, `{}`, examples, sdk.Examples{})
		if auroc := learnertest.AUROC(fitted.Score(examples.Features), examples.Labels); auroc != 1 {
			t.Errorf("%s has AUROC %v", plugin.Name, auroc)
		}
	}
}

func TestAgreesWithScikitLearn(t *testing.T) {
	all := learnertest.Label(1, learnertest.Sparse(2, 6000, 30, 0.1), learnertest.Sparse(3, 6000, 6, 0.9))
	train, test := learnertest.Part(all, 0, 2000), learnertest.Part(all, 2000, 6000)
	want := learnertest.Python(t, all, `
from sklearn.ensemble import HistGradientBoostingClassifier as Boost, RandomForestClassifier as Forest
from sklearn.metrics import roc_auc_score
from sklearn.tree import DecisionTreeClassifier as Tree
from threadpoolctl import threadpool_limits
models = Tree(max_depth=5, random_state=0), Forest(random_state=0), Boost(max_iter=40, l2_regularization=1)
with threadpool_limits(1):
    result = [roc_auc_score(y[2000:], m.fit(x[:2000], y[:2000]).predict_proba(x[2000:])[:, 1]) for m in models]`)
	params := []string{
		`{"max_depth": 5}`, `{"trees": 100, "min_leaf": 1}`,
		`{"trees": 40, "l2": 1, "features": 1, "min_leaf": 20, "leaves": 31}`,
	}
	for i, plugin := range []sdk.Plugin{Tree, Forest, Boost} {
		fitted, _ := fit(t, plugin, params[i], train, sdk.Examples{})
		if got := learnertest.AUROC(fitted.Score(test.Features), test.Labels); math.Abs(got-want[i]) > 0.003 {
			t.Errorf("%s has AUROC %.4f, scikit-learn %.4f", plugin.Name, got, want[i])
		}
	}
}
