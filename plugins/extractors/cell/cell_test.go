package cell

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/internal/scorematrix/walktest"
	"github.com/linklab/linklab/plugins/internal/stopping"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
)

func TestExtractor(t *testing.T) {
	walktest.Run(t, Plugin, `"rank": 2, "steps": 60, "every": 2`, `"steps": 5, "k": 2`)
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

// plainLogWalk is ln P for the factors U and Vᵀ, one above the other.
func plainLogWalk(factors []float64, rank int) *mat.Dense {
	n := len(factors) / rank / 2
	var logits mat.Dense
	logits.Mul(mat.NewDense(n, rank, factors[:n*rank]), mat.NewDense(n, rank, factors[n*rank:]).T())
	for i := range n {
		floats.AddConst(-floats.LogSumExp(logits.RawRowView(i)), logits.RawRowView(i))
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
		p := &params{Rank: 3, Decay: 0.001, Near: near, NearWeight: 0.3}
		tr := newTrainer(p, graph, parallel.NewTeam(1), 1)
		r := parallel.Stream(3)
		rewards := plainRewards(p, graph)
		for node := range graph.Rows() {
			r.FillNormal(tr.from.Row(node)[:p.Rank], spread)
			r.FillNormal(tr.to.Row(node)[:p.Rank], spread)
		}
		loss := func(factors []float64) float64 {
			return -floats.Dot(plainLogWalk(factors, p.Rank).RawMatrix().Data, rewards.RawMatrix().Data)
		}
		factors := factorsOf(tr.walk)
		if got, err := tr.differentiate(t.Context()); err != nil || math.Abs(got/loss(factors)-1) > 1e-5 {
			t.Errorf("k = %d: the loss is %v, not %v (%v)", near, got, loss(factors), err)
		}
		want := fd.Gradient(nil, loss, factors, &fd.Settings{Formula: fd.Central})
		floats.AddScaled(want, float64(p.Decay), factors)
		if gap := floats.Distance(factorsOf(walkOf(tr.gradient, p.Rank)), want, 2); !(gap < 1e-4*floats.Norm(want, 2)) {
			t.Errorf("k = %d: the gradient of length %v is off by %v", near, floats.Norm(want, 2), gap)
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
	step.Apply(func(_, _ int, x float64) float64 { return math.Exp(x) }, plainLogWalk(factors, p.Rank))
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
