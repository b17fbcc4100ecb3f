package cell

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/internal/scorematrix/walktest"
	"github.com/linklab/linklab/plugins/internal/stopping"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
)

func TestExtractor(t *testing.T) {
	walktest.Run(t, Plugin, `"rank": 2, "steps": 60, "every": 2`, `"steps": 5, "k": 2`)
}

func TestExtractorOnSamples(t *testing.T) {
	walktest.Run(t, Plugin, `"rank": 2, "steps": 60, "every": 2, "sample": 16`, `"steps": 5, "k": 2`)
}

// weightedGraph has nodes without edges, and pairs that no path joins.
func weightedGraph() *sdk.Graph {
	g := sdktest.Random(1, sdktest.Shape{Nodes: 37, Edges: 35, Relations: 2})
	r := parallel.Stream(2)
	for range g.Edges.Len() {
		g.Weights = append(g.Weights, 0.5+r.Float32())
	}
	return g
}

// plainRewards is B in full. Powers of the adjacency matrix tell which pairs are near.
func plainRewards(p *params, graph *sdk.Neighbors) *mat.Dense {
	n := graph.Rows()
	rewards, reach := mat.NewDense(n, n, nil), mat.NewDense(n, n, nil)
	for i := range n {
		reach.Set(i, i, 1)
		neighbors, weights := graph.Row(i)
		for k, j := range neighbors {
			rewards.Set(i, int(j), float64(weights[k]))
			reach.Set(i, int(j), 1)
		}
	}
	volume := mat.Sum(rewards)
	reach.Pow(mat.DenseCopyOf(reach), p.Near)
	rewards.Apply(func(i, j int, weight float64) float64 {
		if i != j && reach.At(i, j) > 0 {
			weight += float64(p.NearWeight)
		}
		return weight / volume
	}, rewards)
	return rewards
}

// plainLogWalk is ln P for the factors U and Vᵀ, one above the other. Nil weights are all 1.
func plainLogWalk(factors []float64, rank int, weights *mat.Dense) *mat.Dense {
	n := len(factors) / rank / 2
	var logits mat.Dense
	logits.Mul(mat.NewDense(n, rank, factors[:n*rank]), mat.NewDense(n, rank, factors[n*rank:]).T())
	for i := range n {
		terms := mat.Row(nil, i, &logits)
		for j := 0; weights != nil && j < n; j++ {
			terms[j] += math.Log(weights.At(i, j))
		}
		floats.AddConst(-floats.LogSumExp(terms), logits.RawRowView(i))
	}
	return &logits
}

func factorsOf(w walk) (factors []float64) {
	for _, table := range []sdk.Matrix{w.from, w.to} {
		for _, x := range withoutBias(table).Data {
			factors = append(factors, float64(x))
		}
	}
	return factors
}

func TestGradientMatchesFiniteDifferences(t *testing.T) {
	graph := weightedGraph().Neighbors()
	// The last spread makes logits in the hundreds, far beyond the kernel's reach.
	for near, spread := range []float32{1, 1, 1, 8} {
		for _, size := range []int{0, 12} {
			checkGradient(t, &params{Rank: 3, Decay: 0.001, Near: near, NearWeight: 0.3, Sample: size}, graph, spread)
		}
	}
}

func checkGradient(t *testing.T, p *params, graph *sdk.Neighbors, spread float32) {
	tr := newTrainer(p, graph, parallel.NewTeam(1), 1)
	tr.draw(parallel.Stream(4))
	r := parallel.Stream(3)
	rewards := plainRewards(p, graph)
	weights := plainWeights(tr.sample, rewards)
	for node := range graph.Rows() {
		r.FillNormal(tr.from.Row(node)[:p.Rank], spread)
		r.FillNormal(tr.to.Row(node)[:p.Rank], spread)
	}
	loss := func(factors []float64) float64 {
		return -floats.Dot(plainLogWalk(factors, p.Rank, weights).RawMatrix().Data, rewards.RawMatrix().Data)
	}
	factors := factorsOf(tr.walk)
	if got, err := tr.differentiate(t.Context()); err != nil || math.Abs(got/loss(factors)-1) > 1e-5 {
		t.Errorf("%+v: the loss is %v, not %v (%v)", *p, got, loss(factors), err)
	}
	want := fd.Gradient(nil, loss, factors, &fd.Settings{Formula: fd.Central})
	floats.AddScaled(want, float64(p.Decay), factors)
	if gap := floats.Distance(factorsOf(walkOf(tr.gradient, p.Rank)), want, 2); !(gap < 1e-4*floats.Norm(want, 2)) {
		t.Errorf("%+v: the gradient of length %v is off by %v", *p, floats.Norm(want, 2), gap)
	}
}

// plainWeights has each pair's weight in the sample.
func plainWeights(s *sample, rewards *mat.Dense) *mat.Dense {
	var weights mat.Dense
	weights.Apply(func(i, j int, reward float64) float64 {
		switch {
		case i == j || reward > 0 || s.groupOf[i] == 0 || s.groupOf[j] == 0:
			return 1
		case s.groupOf[i] == s.groupOf[j]:
			return float64(s.weight)
		}
		return 0
	}, rewards)
	return &weights
}

func TestSamplesAverageToTheWhole(t *testing.T) {
	const draws = 4000
	graph := weightedGraph().Neighbors()
	tr := newTrainer(&params{Rank: 15, Sample: 12}, graph, parallel.NewTeam(1), 1)
	n, cols := graph.Rows(), tr.from.Cols
	got, mean := sdk.NewMatrix(n, cols), make([]float64, n*cols)
	for i := range draws {
		tr.draw(parallel.Stream(1, i))
		if err := tr.mix(t.Context(), got, tr.from, tr.to); err != nil {
			t.Fatal(err)
		}
		for k, x := range got.Data {
			mean[k] += float64(x) / draws
		}
	}
	kernel.ExpMix(got, tr.from, tr.to)
	for k, want := range got.Data {
		if sum := got.Row(k / cols)[cols-1]; math.Abs(mean[k]-float64(want)) > 0.01*float64(sum) {
			t.Errorf("node %d, column %d: the mean is %v, not %v", k/cols, k%cols, mean[k], want)
		}
	}
}

// Degrees tell these rows apart, and a walk of one step has not learned them yet.
func TestAChecksScoreIsThatOfTheModelAsSaved(t *testing.T) {
	g := sdktest.Random(1, sdktest.Shape{Nodes: 200, Edges: 400, Relations: 1})
	var valid sdk.Examples
	for node := range int32(g.NumNodes() - 1) {
		valid.Append(sdk.Triple{Head: node, Tail: node + 1})
		product := g.Neighbors().Degree(node) * g.Neighbors().Degree(node+1)
		valid.Labels = append(valid.Labels, uint8(min(product/12, 1)))
	}
	var checked float64
	report := func(e sdk.Event) {
		if e.Point != nil && e.Point.Name == "valid_auroc" {
			checked = e.Point.Value
		}
	}
	fit := sdk.ExtractorFit{Call: sdk.Call{Report: report}, Graph: g, Valid: valid}
	e := sdktest.FitExtractor(t, sdktest.Params(t, Plugin, `{"steps": 1}`), fit)
	saved := stopping.Measure(e.Score(sdk.Pairs{List: valid.Triples}), valid.Labels).AUROC
	if math.Abs(checked-saved) > 0.02 {
		t.Errorf("the check gave AUROC %.3f, and the saved model gives %.3f", checked, saved)
	}
}

func TestScoresAreTheStationaryFlowsOfTheExportedFactors(t *testing.T) {
	g := weightedGraph()
	p := sdktest.Params(t, Plugin, `{"rank": 3, "steps": 10}`).(*params)
	e := sdktest.FitExtractor(t, p, sdk.ExtractorFit{Graph: g})
	tables, err := p.Embeddings(t.Context(), e.Query(sdk.Pairs{}))
	if err != nil {
		t.Fatal(err)
	}
	var factors []float64
	for _, table := range tables {
		for _, x := range table.Vectors.Data {
			factors = append(factors, float64(x))
		}
	}
	var step, limit mat.Dense
	step.Apply(func(_, _ int, x float64) float64 { return math.Exp(x) }, plainLogWalk(factors, p.Rank, nil))
	limit.Pow(&step, 1024)
	grid, volume := sdktest.Grid(g, 0, false), float64(len(g.Neighbors().Index))
	for row, got := range e.Score(grid) {
		i, j := int(grid.At(row).Head), int(grid.At(row).Tail)
		want := volume * (limit.At(0, i)*step.At(i, j) + limit.At(0, j)*step.At(j, i)) / 2
		if i != j && math.Abs(float64(got)/want-1) > 0.01 {
			t.Fatalf("(%d, %d) scores %v, not %v", i, j, got, want)
		}
	}
}
