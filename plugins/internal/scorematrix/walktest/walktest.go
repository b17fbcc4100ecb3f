// Package walktest holds the tests that every model of random walks must pass.
package walktest

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/internal/scorematrix"
	"github.com/linklab/linklab/plugins/internal/stopping"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
)

// planted has groups that are linked mostly within themselves.
// Its validation rows are the missing pairs, true within a group.
func planted() (g *sdk.Graph, valid sdk.Examples) {
	const nodes, groups = 45, 3
	var lines strings.Builder
	var missing [][2]int
	r := parallel.Stream(1)
	for a := range nodes {
		for b := range a {
			if chance := r.Float64(); chance < 0.005 || a%groups == b%groups && chance < 0.5 {
				fmt.Fprintf(&lines, "n%d n%d\n", a, b)
			} else {
				missing = append(missing, [2]int{a, b})
			}
		}
	}
	g = sdktest.Graph(lines.String() + "alone")
	for _, pair := range missing {
		valid.Append(sdktest.Triple(g, fmt.Sprint("n", pair[0]), "link", fmt.Sprint("n", pair[1])))
		valid.Labels = append(valid.Labels, 0)
		if pair[0]%groups == pair[1]%groups {
			valid.Labels[len(valid.Labels)-1] = 1
		}
	}
	return g, valid
}

type suite struct {
	plugin sdk.Plugin
	params string
	graph  *sdk.Graph
	valid  sdk.Examples
}

// Run tests a plugin with some params, given as the inside of a JSON object, that learn a small graph.
// brief are further ones that cut training short.
func Run(t *testing.T, plugin sdk.Plugin, params, brief string) {
	s := suite{plugin: plugin, params: params}
	s.graph, s.valid = planted()
	t.Run("finds the missing links", s.findsMissingLinks)
	t.Run("keeps the best model on validation", s.keepsTheBest)
	t.Run("stops at an edge overlap", s.stopsAtOverlap)
	s.params += "," + brief
	t.Run("the seed alone sets the bits", s.repeats)
	t.Run("a graph without weight scores 0", s.survivesEmptiness)
	t.Run("refuses too many nodes", s.refusesHugeGraphs)
}

// fit also returns the learning curves.
func (s suite) fit(t *testing.T, more string, fit sdk.ExtractorFit) (*sdktest.Extractor, map[string][]float64) {
	curves := map[string][]float64{}
	fit.Graph, fit.Report = s.graph, func(e sdk.Event) {
		if e.Point != nil {
			curves[e.Point.Name] = append(curves[e.Point.Name], e.Point.Value)
		}
	}
	return sdktest.FitExtractor(t, sdktest.Params(t, s.plugin, "{"+s.params+more+"}"), fit), curves
}

func (s suite) areas(e *sdktest.Extractor) (auroc, auprc float64) {
	areas := stopping.Measure(e.Score(sdk.Pairs{List: s.valid.Triples}), s.valid.Labels)
	return areas.AUROC, areas.AUPRC
}

func (s suite) findsMissingLinks(t *testing.T) {
	e, _ := s.fit(t, "", sdk.ExtractorFit{})
	if auroc, _ := s.areas(e); !(auroc > 0.9) {
		t.Errorf("AUROC %.3f", auroc)
	}
	// Only the diagonal's share is missing.
	var total float64
	for _, score := range e.Score(sdktest.Grid(s.graph, 0, false)) {
		total += float64(score)
	}
	if share := total / float64(2*s.graph.Edges.Len()); !(share > 0.8 && share < 1.001) {
		t.Errorf("the scores add up to %.3f of the degrees", share)
	}
}

// keepsTheBest turns the labels over, so that learning does harm.
func (s suite) keepsTheBest(t *testing.T) {
	s.valid.Labels = slices.Clone(s.valid.Labels)
	for i := range s.valid.Labels {
		s.valid.Labels[i] ^= 1
	}
	e, curves := s.fit(t, `,"patience": 1`, sdk.ExtractorFit{Valid: s.valid})
	sums := curves["valid_auroc"]
	for i, auprc := range curves["valid_auprc"] {
		sums[i] += auprc
	}
	best := slices.Index(sums, slices.Max(sums))
	auroc, auprc := s.areas(e)
	last := len(sums) - 1
	if last > best+10 || math.Abs(auroc+auprc-sums[best]) >= math.Abs(auroc+auprc-sums[last]) {
		t.Errorf("the checks gave %.3f, and the saved model gives %.3f", sums, auroc+auprc)
	}
}

func (s suite) stopsAtOverlap(t *testing.T) {
	const limit = 0.35
	_, curves := s.fit(t, fmt.Sprint(`,"stop": "overlap", "overlap": `, limit), sdk.ExtractorFit{})
	shares := curves["edge_overlap"]
	reached := slices.IndexFunc(shares, func(share float64) bool { return share >= limit })
	if reached < 1 || reached != len(shares)-1 {
		t.Errorf("the overlaps were %.2f", shares)
	}
}

func (s suite) repeats(t *testing.T) {
	scores := func(threads int, seed uint64) []float32 {
		e, _ := s.fit(t, "", sdk.ExtractorFit{Call: sdk.Call{Threads: threads}, Seed: seed})
		return e.Score(sdktest.Grid(s.graph, 0, false))
	}
	if first := scores(1, 1); !slices.Equal(first, scores(3, 1)) || slices.Equal(first, scores(3, 2)) {
		t.Error("the scores depend on the threads, or not on the seed")
	}
}

func (s suite) survivesEmptiness(t *testing.T) {
	s.graph = sdktest.Graph("a b\nb c\nalone")
	s.graph.Weights = []float32{0, 0}
	for _, rule := range []string{scorematrix.ByValidation, scorematrix.ByOverlap} {
		e, _ := s.fit(t, fmt.Sprintf(`,"stop": %q`, rule), sdk.ExtractorFit{})
		grid := sdktest.Grid(s.graph, 0, false)
		if scores := slices.Concat(e.Score(grid), e.Score(grid.AsList())); !(slices.Max(scores) < 1e-30) {
			t.Errorf("the scores are %v", scores)
		}
		if features := sdktest.Dense(e.Transform(grid)).Data; !(slices.Min(features) > -100) {
			t.Errorf("the features are %v", features)
		}
	}
}

func (s suite) refusesHugeGraphs(t *testing.T) {
	method := sdktest.Params(t, s.plugin, "").(sdk.Estimator)
	if bytes, err := method.Estimate(sdk.Size{Nodes: 25_000, Edges: 300_000}); err != nil || bytes > 1<<30 {
		t.Errorf("25,000 nodes need %d bytes (%v)", bytes, err)
	}
	if _, err := method.Estimate(sdk.Size{Nodes: 1_000_000}); err == nil {
		t.Error("a million nodes are accepted")
	}
}
