package kge

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"strings"
	"testing"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/stopping"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
)

var models = []sdk.Plugin{TransE, TransH, TransR, TranSparse, DistMult, ComplEx, RotatE}

// families is a synthetic graph in which the drugs of a family bind its genes and resemble each
// other. A fifth of the bindings is held out.
func families() (*sdk.Graph, sdk.Examples) {
	var text strings.Builder
	var held [][2]string
	for family := range 12 {
		for i := range 25 {
			drug, gene := fmt.Sprintf("d%d.%d", family, i/5), fmt.Sprintf("g%d.%d", family, i%5)
			if i/5 == i%5 {
				held = append(held, [2]string{drug, gene})
			} else {
				fmt.Fprintf(&text, "%s:Drug binds %s:Gene\n%[1]s resembles d%[3]d.%d\n", drug, gene, family, i%5)
			}
		}
	}
	g := sdktest.Graph(text.String()+"alone", "resembles")
	var valid sdk.Examples
	for _, pair := range held {
		valid.Append(sdktest.Triple(g, pair[0], "binds", pair[1]))
		valid.Labels = append(valid.Labels, 1)
	}
	return g, valid
}

func fitted(
	t *testing.T, plugin sdk.Plugin, changes string, fit sdk.ExtractorFit,
) (*sdktest.Extractor, map[string]sdk.Matrix) {
	t.Helper()
	params := sdktest.Params(t, plugin, changes)
	e := sdktest.FitExtractor(t, params, fit)
	embeddings, err := params.(sdk.Embedder).Embeddings(t.Context(), e.Query(sdk.Pairs{}))
	if err != nil {
		t.Fatal(err)
	}
	byName := map[string]sdk.Matrix{}
	for _, embedding := range embeddings {
		byName[embedding.Name] = embedding.Vectors
	}
	return e, byName
}

// ranksOf ranks the heads and the tails of positives by brute force, leaving out the graph's edges
// and, unless the relation has self-loops, the query's own node.
func ranksOf(e *sdktest.Extractor, g *sdk.Graph, positives sdk.Triples) (ranks []float64) {
	for i := range 2 * positives.Len() {
		positive := positives.At(i / 2)
		candidates, selfLoops := []sdk.Triple{positive}, false
		for node := range int32(g.NumNodes()) {
			_, found := g.Find(sdk.Triple{Head: node, Relation: positive.Relation, Tail: node})
			selfLoops = selfLoops || found
		}
		for node := range int32(g.NumNodes()) {
			candidate := positive
			*[]*int32{&candidate.Head, &candidate.Tail}[i%2] = node
			if _, known := g.Find(candidate); !known && (selfLoops || candidate.Head != candidate.Tail) {
				candidates = append(candidates, candidate)
			}
		}
		scores := e.Score(sdktest.List(candidates...))
		atLeast, _ := kernel.Count(scores[1:], scores[0], scores[0])
		ranks = append(ranks, float64(atLeast))
	}
	return ranks
}

func meanReciprocal(ranks []float64) (mean float64) {
	for _, rank := range ranks {
		mean += 1 / rank / float64(len(ranks))
	}
	return mean
}

func TestEveryModelAndLossFindsHeldOutLinks(t *testing.T) {
	g, valid := families()
	check := func(plugin sdk.Plugin, changes string) {
		e, _ := fitted(t, plugin, `{"dim": 16, `+changes+`}`, sdk.ExtractorFit{Graph: g})
		if mrr := meanReciprocal(ranksOf(e, g, valid.Triples)); mrr < 0.8 {
			t.Errorf("%s with %s has MRR %.2f", plugin.Name, changes, mrr)
		}
	}
	for _, plugin := range models {
		check(plugin, `"negatives": 32`)
	}
	for _, plugin := range []sdk.Plugin{TransE, ComplEx, RotatE} {
		for _, changes := range []string{
			`"loss": "margin"`, `"loss": "logistic", "sampler": "bernoulli"`, `"loss": "self-adversarial", "norm": 1`,
			`"optimizer": "adam"`, `"optimizer": "sgd", "reciprocal": true`,
		} {
			check(plugin, changes)
		}
	}
}

func TestThreadsLeaveNoTrace(t *testing.T) {
	g, valid := families()
	for _, plugin := range models {
		for _, changes := range []string{`"negatives": 9`, `"loss": "margin", "optimizer": "adam"`} {
			var scores [][]float32
			for _, threads := range []int{1, 3} {
				e, _ := fitted(t, plugin, `{"dim": 9, "epochs": 3, `+changes+`}`,
					sdk.ExtractorFit{Call: sdk.Call{Threads: threads}, Graph: g, Valid: valid})
				scores = append(scores, e.Score(sdktest.Grid(g, 0, true)))
			}
			if !slices.Equal(scores[0], scores[1]) {
				t.Errorf("%s with %s depends on the threads", plugin.Name, changes)
			}
		}
	}
}

func close32(a, b float32) bool { return math.Abs(float64(a-b)) <= 1e-4*(1+math.Abs(float64(b))) }

// textbook scores a triple from the exported tables, by the formula of the model's paper.
func textbook(name string, tables map[string]sdk.Matrix, triple sdk.Triple) (score float64) {
	row := func(table string, i int32) []float32 { return tables[table].Row(int(i)) }
	h, r, t := row("entities", triple.Head), row("relations", triple.Relation), row("entities", triple.Tail)
	number := func(x []float32, k int) complex128 { return complex(float64(x[k]), float64(x[len(x)/2+k])) }
	mapped := func(x []float32, table string, k int) (y float32) {
		for i, p := 0, row(table, triple.Relation); i < len(x); i++ {
			if name == "transh" {
				y += x[i]*-p[i]*p[k] + x[k]/float32(len(x))
			} else {
				y += x[i] * p[i*len(x)+k]
			}
		}
		return y
	}
	for k := range len(r) {
		switch name {
		case "transe":
			score -= math.Pow(float64(h[k]+r[k]-t[k]), 2)
		case "transh", "transr":
			score -= math.Pow(float64(mapped(h, "projections", k)+r[k]-mapped(t, "projections", k)), 2)
		case "transparse":
			score -= math.Pow(float64(mapped(h, "head_projections", k)+r[k]-mapped(t, "tail_projections", k)), 2)
		case "distmult":
			score += float64(h[k] * r[k] * t[k])
		case "complex":
			if k < len(r)/2 {
				score += real(number(h, k) * number(r, k) * cmplx.Conj(number(t, k)))
			}
		case "rotate":
			score -= math.Pow(cmplx.Abs(number(h, k)*cmplx.Rect(1, float64(r[k]))-number(t, k)), 2)
		}
	}
	return score
}

func TestScoresAndFeaturesAreTheTextbooksFromEverySide(t *testing.T) {
	g := sdktest.Random(1, sdktest.Shape{Nodes: 20, Edges: 80, Relations: 2, Symmetric: 1})
	for _, plugin := range models {
		e, tables := fitted(t, plugin, `{"dim": 5, "epochs": 4}`, sdk.ExtractorFit{Graph: g})
		for variant := range 4 {
			grid := sdktest.Grid(g, int32(variant/2), variant%2 == 1)
			for _, pairs := range []sdk.Pairs{grid, sdktest.AsList(grid)} {
				features := e.Transform(pairs)
				rows := sdktest.Dense(features)
				for i, score := range e.Score(pairs) {
					var sum float32
					for _, term := range rows.Row(i) {
						sum += term * direction(features[0].Factored.Operator != sdk.Product)
					}
					want := float32(textbook(plugin.Name, tables, g.Canonical(pairs.At(i))))
					if !close32(score, want) || !close32(sum, want) {
						t.Fatalf("%s, %v: score %v, features add up to %v, want %v",
							plugin.Name, pairs.At(i), score, sum, want)
					}
				}
			}
		}
	}
}

func TestReciprocalListsHaveTheMeanOfBothGrids(t *testing.T) {
	const n = 20
	g := sdktest.Random(1, sdktest.Shape{Nodes: n, Edges: 80})
	for _, plugin := range []sdk.Plugin{ComplEx, TranSparse} {
		e, _ := fitted(t, plugin, `{"dim": 5, "epochs": 4, "reciprocal": true}`, sdk.ExtractorFit{Graph: g})
		forTails, forHeads := sdktest.Grid(g, 0, false), sdktest.Grid(g, 0, true)
		tails, heads := e.Score(forTails), e.Score(forHeads)
		for i, score := range e.Score(sdktest.AsList(forTails)) {
			if mean := (tails[i] + heads[i%n*n+i/n]) / 2; !close32(score, mean) {
				t.Fatalf("%s: pair %d has %v, want %v", plugin.Name, i, score, mean)
			}
		}
		if !slices.EqualFunc(sdktest.Dense(e.Transform(forHeads)).Data,
			sdktest.Dense(e.Transform(sdktest.AsList(forHeads))).Data, close32) {
			t.Errorf("%s: a grid's features differ from a list's", plugin.Name)
		}
	}
}

func TestTranSparseKeepsItsZeros(t *testing.T) {
	g := sdktest.Graph("a big b\n b big c\n c big d\n d big a\n a small c")
	for _, pattern := range []string{"structured", "unstructured"} {
		changes := `{"dim": 8, "matrices": "share", "min_sparseness": 0.5, "pattern": "` + pattern + `"}`
		_, tables := fitted(t, TranSparse, changes, sdk.ExtractorFit{Graph: g})
		for relation, want := range []int{32, 8} {
			entries, farthest := 0, 0
			for entry, weight := range tables["projections"].Row(relation) {
				if weight != 0 {
					entries, farthest = entries+1, max(farthest, entry/8-entry%8, entry%8-entry/8)
				}
			}
			if entries != want || (farthest > 2) != (pattern == "unstructured" && want > 8) {
				t.Errorf("%s, relation %d: %d entries up to %d from the diagonal, want %d",
					pattern, relation, entries, farthest, want)
			}
		}
	}
}

func TestTheMarginLossKeepsThePapersConstraints(t *testing.T) {
	g, _ := families()
	_, tables := fitted(t, TransH, `{"dim": 8, "loss": "margin", "epochs": 5}`, sdk.ExtractorFit{Graph: g})
	for node := range g.NumNodes() {
		if l := length(tables["entities"].Row(node)); l > 1.0001 {
			t.Fatalf("node %d has length %v", node, l)
		}
	}
	normal, r := tables["projections"].Row(0), tables["relations"].Row(0)
	if along := (dotProduct{}).pair(normal, r); !close32(length(normal), 1) || !close32(along, 0) {
		t.Errorf("the normal has length %v, and the translation goes %v along it", length(normal), along)
	}
}

func TestTrainingStopsWhenValidationDoes(t *testing.T) {
	g, valid := families()
	for _, plugin := range []sdk.Plugin{ComplEx, TransH} {
		curves := map[string][]float64{}
		report := func(e sdk.Event) {
			if e.Point != nil {
				curves[e.Point.Name] = append(curves[e.Point.Name], e.Point.Value)
			}
		}
		e, _ := fitted(t, plugin, `{"dim": 8, "epochs": 100000}`,
			sdk.ExtractorFit{Call: sdk.Call{Report: report}, Graph: g, Valid: valid})
		if epochs := len(curves["loss"]); epochs < 10 || epochs > 500 {
			t.Errorf("%s ran %d epochs", plugin.Name, epochs)
		}
		mrr, curve := meanReciprocal(ranksOf(e, g, valid.Triples)), curves["valid_mrr"]
		if math.Abs(mrr-curve[len(curve)-1]) > 1e-9 && math.Abs(mrr-slices.Max(curve)) > 1e-9 {
			t.Errorf("%s has MRR %v, which is neither the last nor the best of %v", plugin.Name, mrr, curve)
		}
	}
}

// Under a symmetric relation, TransE puts each node nearest to itself.
func TestValidationCountsTheOwnNodeOnlyWithSelfLoops(t *testing.T) {
	var triangles strings.Builder
	const count = 30
	for i := range count {
		fmt.Fprintf(&triangles, "a%d meets b%[1]d\nb%[1]d meets c%[1]d\n", i)
	}
	for loop, want := range map[string][2]float64{"": {0.9, 1}, "a0 meets a0": {0.4, 0.5}} {
		g := sdktest.Graph(triangles.String()+loop, "meets")
		valid, mrr := sdk.Examples{}, 0.0
		for i := range count {
			valid.Append(sdktest.Triple(g, fmt.Sprint("a", i), "meets", fmt.Sprint("c", i)))
			valid.Labels = append(valid.Labels, 1)
		}
		report := func(e sdk.Event) {
			if e.Point != nil && e.Point.Name == "valid_mrr" {
				mrr = e.Point.Value
			}
		}
		fitted(t, TransE, `{"dim": 16}`, sdk.ExtractorFit{Call: sdk.Call{Report: report}, Graph: g, Valid: valid})
		if mrr < want[0] || mrr > want[1]+0.01 {
			t.Errorf("with the loops %q, the validation MRR is %.3f", loop, mrr)
		}
	}
}

func TestASnapshotIsRestored(t *testing.T) {
	m, s, _ := scene(t, ComplEx, `{"dim": 2}`)
	trainer, want := &trainer{model: m, settings: s}, slices.Clone(m.tables[nodeTable].Data)
	earlier := stopping.Earlier[snapshot]{Snapshot: trainer.snapshot(snapshot{})}
	clear(m.tables[nodeTable].Data)
	trainer.restore(&earlier)
	if got := m.tables[nodeTable].Data; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestFitRefusesWithAdvice(t *testing.T) {
	g, _ := families()
	for _, c := range []struct {
		changes, advice string
		fit             sdk.ExtractorFit
		isProblem       bool
	}{
		{`{"lr": 1e6, "dim": 8}`, "lower lr", sdk.ExtractorFit{Graph: g}, false},
		{
			`{"lr": 1e30, "dim": 8, "optimizer": "sgd", "batch": 100000, "epochs": 1}`, "lower lr",
			sdk.ExtractorFit{Graph: g}, false,
		},
		{
			`{"dim": 1000000}`, "GB of memory, and 1.0 GB are allowed; lower dim",
			sdk.ExtractorFit{Call: sdk.Call{Memory: 1e9}, Graph: g}, true,
		},
		{`{"dim": 1000000000, "batch": 1000000}`, "PB of memory; lower dim", sdk.ExtractorFit{Graph: g}, true},
	} {
		for _, plugin := range []sdk.Plugin{TransE, ComplEx} {
			c.fit.Model = sdk.ModelAt(t.TempDir())
			err := sdktest.Params(t, plugin, c.changes).(sdk.Extractor).Fit(t.Context(), &c.fit)
			if err == nil || !strings.Contains(err.Error(), c.advice) || problem.Is(err) != c.isProblem {
				t.Errorf("%s with %s: %v", plugin.Name, c.changes, err)
			}
		}
	}
}

func TestCancellingEndsTraining(t *testing.T) {
	g, _ := families()
	ctx, cancel := context.WithCancel(t.Context())
	report := func(e sdk.Event) {
		if e.Params == "" { // those come before the training
			cancel()
		}
	}
	fit := &sdk.ExtractorFit{Call: sdk.Call{Threads: 2, Report: report}, Graph: g}
	endless := sdktest.Params(t, TransE, `{"epochs": 100000}`).(sdk.Extractor)
	if err := endless.Fit(ctx, fit); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestDegenerateGraphsGiveFiniteScores(t *testing.T) {
	for _, text := range []string{"a r a", "a r a\n a r b\n b r a\n b r b", "a b\n c"} {
		g := sdktest.Graph(text)
		for _, plugin := range models {
			for _, loss := range []string{softmaxLoss, marginLoss, logisticLoss, adversarialLoss} {
				e, _ := fitted(t, plugin, `{"dim": 1, "epochs": 3, "loss": "`+loss+`"}`, sdk.ExtractorFit{Graph: g})
				if sum := float64(length(e.Score(sdktest.Grid(g, 0, false)))); math.IsNaN(sum) || math.IsInf(sum, 0) {
					t.Errorf("%s with %s on %q", plugin.Name, loss, text)
				}
			}
		}
	}
}
