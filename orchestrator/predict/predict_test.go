package predict

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/internal/testkit"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/model"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/plugins/sdk/npy"
	"github.com/linklab/linklab/plugins/sdk/wire"
	"github.com/linklab/linklab/registry/datasets/readers"
	"github.com/linklab/linklab/registry/plugins"
)

// The synthetic graph has the drugs a0 to a3 and the diseases b0 to b4.
const (
	testEdges = `head	relation	tail
a0	treats	b0
a1	treats	b1
a2	treats	b2
a3	treats	b3
a0	treats	b4
b0	resembles	b1
b2	resembles	b3
`
	testNodes = "id\tname\ttype\na0\tAspirin\tdrug\na1\t\tdrug\na2\t\tdrug\na3\t\tdrug\n" +
		"b0\tFever\tdisease\nb1\t\tdisease\nb2\t\tdisease\nb3\t\tdisease\nb4\t\tdisease\n"
	// Relations and nodes are numbered in the order of their names.
	resembles, treats  = 0, 1
	a0, a1, a2, a3     = 0, 1, 2, 3
	b0, b1, b2, b3, b4 = 4, 5, 6, 7, 8
)

// scoreOf is the first member's score. No two pairs tie, but for a pair and its mirror.
func scoreOf(t graph.Triple) float64 {
	return float64((min(t.Head, t.Tail)*9+max(t.Head, t.Tail))*37%83)/16 - 2.5
}

// probabilityOf is the mean of the two members' probabilities. The second's scores are higher by 1.
func probabilityOf(t graph.Triple) float64 {
	return (1/(1+math.Exp(-scoreOf(t))) + 1/(1+math.Exp(-scoreOf(t)-1))) / 2
}

type fakeCaller struct{ model.Caller }

func (fakeCaller) Transform(context.Context, plugins.Command, *wire.Query, sdk.Reporter) error {
	return nil
}

func (fakeCaller) Score(_ context.Context, _ plugins.Command, q *wire.Query, _ sdk.Reporter, scores []float32) error {
	d := npy.At(q.Rows.Pairs)
	pairs := graph.ReadPairs(d)
	for i := range scores {
		scores[i] = float32(scoreOf(pairs.At(i)))
		if q.Model == "second" {
			scores[i]++
		}
	}
	return d.Close()
}

func newPredictor(t *testing.T, relations ...string) *Predictor {
	t.Chdir(t.TempDir())
	testkit.Must(t, os.WriteFile("edges.tsv", []byte(testEdges), 0o666))
	testkit.Must(t, os.WriteFile("nodes.tsv", []byte(testNodes), 0o666))
	var source readers.Source
	keys := `{"edges": "edges.tsv", "nodes": "nodes.tsv", "symmetric": ["resembles"]}`
	testkit.Must(t, json.Unmarshal([]byte(keys), &source))
	dataset, err := readers.Load(t.Context(), source, readers.Options{Threads: 1, Notef: t.Logf})
	testkit.Must(t, err)
	scratch := t.TempDir()
	runtime := &model.Runtime{Caller: fakeCaller{}, TempDir: func() (string, error) { return os.MkdirTemp(scratch, "") }}
	ensemble := &model.Ensemble{Name: "fake"}
	for _, learner := range []string{"first", "second"} {
		ensemble.Members = append(ensemble.Members, model.Member{
			Model: &model.Model{
				Method: model.Method{Extractors: []model.Step{{}}, Learner: &model.Step{}}, Runtime: runtime,
				Parts: []model.Part{{Extractors: []model.Extractor{{Fits: []model.Fit{{}}}}, Learner: learner}},
			},
			Decision: metrics.Decision{Rule: metrics.Rule{
				Cut: new(0.01), Calibration: &metrics.Calibration{Ratio: 1, Slope: 1},
			}},
		})
	}
	config := protocol.Default()
	config.Relations = relations
	p, err := New(Domain{model.Subject{Dataset: dataset, Protocol: config}, t.Logf}, ensemble)
	testkit.Must(t, err)
	return p
}

func link(head, relation, tail int32) graph.Triple {
	return graph.Triple{Head: head, Relation: relation, Tail: tail}
}

var knownLinks = []graph.Triple{
	link(a0, treats, b0), link(a1, treats, b1), link(a2, treats, b2), link(a3, treats, b3), link(a0, treats, b4),
	link(b0, resembles, b1), link(b2, resembles, b3),
}

func isKnown(t graph.Triple) bool {
	return slices.Contains(knownLinks, t) || slices.Contains(knownLinks, link(t.Tail, t.Relation, t.Head))
}

// bruteForce lists the typed pairs that are wanted, each symmetric one once, the likeliest first.
func bruteForce(wanted func(graph.Triple) bool) (links []graph.Triple) {
	for head := range int32(b4) {
		for tail := max(head+1, b0); tail <= b4; tail++ {
			t := link(head, treats, tail)
			if head >= b0 {
				t.Relation = resembles
			}
			if wanted(t) {
				links = append(links, t)
			}
		}
	}
	slices.SortFunc(links, func(a, b graph.Triple) int { return cmp.Compare(scoreOf(b), scoreOf(a)) })
	return links
}

func expectLinks(t *testing.T, got []Prediction, want []graph.Triple) {
	t.Helper()
	if len(want) == 0 || len(got) != len(want) {
		t.Fatalf("got %v, want %v", got, want)
	}
	for i, p := range got {
		off := math.Abs(float64(p.Probability) - probabilityOf(want[i]))
		if p.Triple != want[i] || p.Known != isKnown(want[i]) || !(off < 1e-6) {
			t.Errorf("row %d is %+v, not %v at %v", i, p, want[i], probabilityOf(want[i]))
		}
	}
}

func TestBestLinksAreThoseOfBruteForce(t *testing.T) {
	p := newPredictor(t)
	scope, err := p.Everything(p.Targets())
	testkit.Must(t, err)
	newAnd := func(holds func(graph.Triple) bool) []graph.Triple {
		return bruteForce(func(t graph.Triple) bool { return !isKnown(t) && holds(t) })
	}
	always := func(graph.Triple) bool { return true }
	for filter, want := range map[Filter][]graph.Triple{
		{}:                    newAnd(always),
		{Top: 3}:              newAnd(always)[:3],
		{Known: true}:         bruteForce(always),
		{MinVotes: 1}:         newAnd(func(t graph.Triple) bool { return scoreOf(t) > 0 }),
		{MinVotes: 0.5}:       newAnd(func(t graph.Triple) bool { return scoreOf(t) > -1 }),
		{MinProbability: 0.8}: newAnd(func(t graph.Triple) bool { return probabilityOf(t) >= 0.8 }),
	} {
		t.Run(fmt.Sprintf("%+v", filter), func(t *testing.T) {
			got, err := p.Best(t.Context(), scope, filter)
			testkit.Must(t, err)
			expectLinks(t, got, want)
		})
	}
}

func TestASymmetricLinkIsFoundFromEitherEnd(t *testing.T) {
	p := newPredictor(t)
	scope, err := p.Among([]int32{b3}, nil, "", p.Targets())
	testkit.Must(t, err)
	got, err := p.Best(t.Context(), scope, Filter{})
	testkit.Must(t, err)
	want := []graph.Triple{link(b3, resembles, b0), link(b3, resembles, b1), link(b3, resembles, b4)}
	slices.SortFunc(want, func(a, b graph.Triple) int { return cmp.Compare(scoreOf(b), scoreOf(a)) })
	expectLinks(t, got, want)
}

func TestGivenPairsKeepTheirOrderAndDirection(t *testing.T) {
	pairs := []graph.Triple{link(a3, treats, b0), link(b1, resembles, b0), link(a0, treats, b0), link(a3, treats, b0)}
	var list graph.Triples
	for _, pair := range pairs {
		list.Append(pair)
	}
	got, err := newPredictor(t).Rate(t.Context(), list)
	testkit.Must(t, err)
	expectLinks(t, got, pairs)
}

func TestChainsAreThoseOfBruteForce(t *testing.T) {
	p := newPredictor(t)
	path, err := p.ParsePath("treats/resembles")
	testkit.Must(t, err)
	query := ChainQuery{Path: path, Closing: &Hop{Relation: treats}, Beam: 5}
	testkit.Must(t, p.CheckChains(&query))
	chains, err := p.Chains(t.Context(), query)
	testkit.Must(t, err)
	seen, last := map[[3]int32]bool{}, 1.0
	for _, chain := range chains {
		drug, first, second := chain.Nodes[0], chain.Nodes[1], chain.Nodes[2]
		seen[[3]int32(chain.Nodes)] = true
		want := probabilityOf(link(drug, treats, first)) * probabilityOf(link(first, resembles, second)) *
			probabilityOf(link(drug, treats, second))
		if !(math.Abs(chain.Reliability-want) < 1e-6) || chain.Reliability > last {
			t.Errorf("%v has %v after %v; want %v", chain.Nodes, chain.Reliability, last, want)
		}
		last = chain.Reliability
	}
	if len(chains) != 4*5*4 || len(seen) != len(chains) {
		t.Errorf("%d chains, %d of them distinct", len(chains), len(seen))
	}

	chains, err = p.Chains(t.Context(), ChainQuery{Path: []Hop{{treats, true}}, Heads: []int32{b2}, Beam: 1})
	testkit.Must(t, err)
	best := bruteForce(func(t graph.Triple) bool { return t.Relation == treats && t.Tail == b2 })[:1]
	if len(chains) != 1 {
		t.Fatalf("a beam of 1 gives %v", chains)
	}
	expectLinks(t, chains[0].Links, best)
	if err := p.CheckChains(&ChainQuery{Path: []Hop{{treats, false}, {treats, false}}, Beam: 1}); !problem.Is(err) {
		t.Errorf("a disease that treats gives %v", err)
	}
}

func TestCleaningKeepsTheLikeliestEdgesAndHeedsLabels(t *testing.T) {
	p := newPredictor(t, "treats")
	edges := bruteForce(func(t graph.Triple) bool { return t.Relation == treats && isKnown(t) })
	expectKept := func(cut Cut, want ...graph.Triple) {
		t.Helper()
		decisions, err := p.Clean(t.Context(), cut)
		testkit.Must(t, err)
		if len(decisions) != len(edges) {
			t.Errorf("%d decisions on %d edges", len(decisions), len(edges))
		}
		for _, d := range decisions {
			if d.Keep != slices.Contains(want, d.Triple) {
				t.Errorf("%+v decides %+v", cut, d)
			}
		}
	}
	expectKept(Cut{Keep: 0.4}, edges[:2]...)
	expectKept(Cut{Keep: 3}, edges[:3]...)
	expectKept(Cut{Top: 9}, edges...)
	if _, err := p.Clean(t.Context(), Cut{}); !problem.Is(err) {
		t.Errorf("without a cut or labels: %v", err)
	}
	labelled := *p.Dataset
	labelled.Labels = graph.Labelled([]graph.Triple{edges[4]}, []graph.Triple{edges[0]})
	p.Dataset = &labelled
	expectKept(Cut{Top: 2}, edges[1], edges[4])
}

func TestAReferenceCountsEachNewLinkOnce(t *testing.T) {
	p := newPredictor(t)
	testkit.Must(t, os.WriteFile("other.tsv", []byte("head\ttail\nb4\tb0\nb0\tb1\n"), 0o666))
	reference, err := p.ReadReference(t.Context(), "other.tsv", []int32{resembles})
	testkit.Must(t, err)
	for pair, want := range map[graph.Triple]bool{
		link(b0, resembles, b4): true, link(b4, resembles, b0): true,
		link(b0, resembles, b1): true, link(b1, resembles, b2): false,
	} {
		reference.Count(Prediction{Triple: pair, Known: p.Known(pair)})
		if reference.Has(pair) != want {
			t.Errorf("%v is confirmed: %v", pair, !want)
		}
	}
	if want := []Confirmations{{"resembles", 2, 1}}; !slices.Equal(reference.Counts, want) {
		t.Errorf("the counts are %v", reference.Counts)
	}
}

func TestEntitiesAreFoundByIdentifierOrName(t *testing.T) {
	p := newPredictor(t)
	c, err := p.ReadCandidates(t.Context(), []string{"b2", "Aspirin", "nobody", "fever", "a0"}, "", Head, p.Targets())
	testkit.Must(t, err)
	if !slices.Equal(c.Nodes, []int32{b2, a0, b0}) || len(c.Unmatched) != 1 || c.Unmatched[0].Status != "unknown head" {
		t.Errorf("got %+v", c)
	}
	_, err = p.ReadCandidates(t.Context(), []string{"Asprin"}, "", Head, p.Targets())
	if !strings.Contains(fmt.Sprint(err), "nearest are:\n  a0  Aspirin") {
		t.Errorf("a slip gives %v", err)
	}
}
