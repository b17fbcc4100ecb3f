package metrics

import (
	"bytes"
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"testing"

	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
)

func (s *Scored) add(t graph.Triple, label uint8, score float64) {
	s.Append(t)
	s.Labels = append(s.Labels, label)
	s.Scores = append(s.Scores, float32(score))
}

// gaussian draws rows, one in four a positive, whose scores are shape(N(0, 1) + shift·label).
func gaussian(seed uint64, n int, shift float64, shape func(float64) float64) Scored {
	random := rand.New(rand.NewPCG(seed, 1))
	var s Scored
	for i := range n {
		label := indicator(i%4 == 0)
		s.add(graph.Triple{}, uint8(label), shape(random.NormFloat64()+shift*label))
	}
	return s
}

func plain(x float64) float64 { return x }

func cutAt(score float64) Decision { return Decision{Rule: Rule{Cut: &score}} }

func near(t *testing.T, what string, got Number, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(float64(got)-want) <= tolerance) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func TestAreasEqualTheirDefinitions(t *testing.T) {
	for seed := range uint64(20) {
		s := gaussian(seed, 90, 1, []func(float64) float64{plain, math.Round}[seed%2])
		var wins, pairs, precisions, positives float64
		for i, score := range s.Scores {
			if s.Labels[i] == 0 {
				continue
			}
			var hits, called float64
			for j, other := range s.Scores {
				called += indicator(other >= score)
				hits += indicator(other >= score && s.Labels[j] == 1)
				if s.Labels[j] == 0 {
					wins, pairs = wins+indicator(score > other)+indicator(score == other)/2, pairs+1
				}
			}
			precisions, positives = precisions+hits/called, positives+1
		}
		got := Overall(s, Decision{})
		near(t, AUROC, got[AUROC], wins/pairs, 1e-12)
		near(t, AUPRC, got[AUPRC], precisions/positives, 1e-12)
	}
}

const scikitLearn = `
import json, sys
from sklearn import metrics as m
out = []
for y, s in json.load(sys.stdin):
    called = [x >= 0.5 for x in s]
    out.append(dict(auroc=m.roc_auc_score(y, s), auprc=m.average_precision_score(y, s), f1=m.f1_score(y, called),
        precision=m.precision_score(y, called), recall=m.recall_score(y, called), accuracy=m.accuracy_score(y, called)))
json.dump(out, sys.stdout)`

func TestMetricsAgreeWithScikitLearn(t *testing.T) {
	python := os.Getenv("LINKLAB_PYTHON")
	if python == "" {
		t.Skip("LINKLAB_PYTHON is not set")
	}
	var cases []Scored
	var input [][2]any
	for seed, shape := range []func(float64) float64{plain, math.Round, math.Exp, func(float64) float64 { return 1 }} {
		s := gaussian(uint64(seed), 500, 1, shape)
		labels := make([]int, s.Len())
		for i, label := range s.Labels {
			labels[i] = int(label)
		}
		cases = append(cases, s)
		input = append(input, [2]any{labels, s.Scores})
	}
	data, _ := json.Marshal(input)
	cmd := exec.CommandContext(t.Context(), python, "-c", scikitLearn)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(data), os.Stderr
	out, err := cmd.Output()
	var want []map[string]float64
	if err != nil || json.Unmarshal(out, &want) != nil {
		t.Fatalf("scikit-learn gave %s: %v", out, err)
	}
	for i, s := range cases {
		got := Overall(s, cutAt(0.5))
		for name, value := range want[i] {
			near(t, name, got[name], value, 1e-12)
		}
	}
}

func TestOneClassLeavesTheAreasUndefined(t *testing.T) {
	for label := range uint8(2) {
		var s Scored
		s.add(graph.Triple{}, label, 1)
		if got := Overall(s, cutAt(0)); got[AUROC].Defined() || got[AUPRC].Defined() {
			t.Errorf("rows of class %d alone gave %v", label, got)
		}
	}
	data, _ := json.Marshal(Overall(Scored{}, Decision{})[AUROC])
	if string(data) != "null" {
		t.Errorf("no rows gave %s", data)
	}
}

func TestPartsAndMacroMeans(t *testing.T) {
	g := sdktest.Graph("a:drug treats x:disease\na:drug treats y:disease\na:drug binds g:gene\nb:drug binds h:gene")
	treats, binds := sdktest.Triple(g, "a", "treats", "x"), sdktest.Triple(g, "a", "binds", "g")
	var test Scored
	var matched Matched
	for range fewestLabels {
		test.add(treats, 1, 9)
		test.add(treats, 0, -1)
	}
	test.add(binds, 1, -2)
	test.add(binds, 0, 2)
	matched.add(binds, 0, -2)
	e := Classify(g, test, matched, cutAt(0))
	near(t, "accuracy", e.Metrics[Accuracy], 10.0/12, 1e-12)
	near(t, "macro accuracy", e.Metrics[MacroAccuracy], 0.5, 1e-12)
	near(t, "auroc of binds", e.ByRelation["binds"][AUROC], 0, 0)
	near(t, "auroc of 1-N", e.ByGroup["1-N"][AUROC], 1, 0)
	near(t, "auroc of 1-1", e.ByGroup["1-1"][AUROC], 0, 0)
	near(t, "auroc of drug-disease", e.ByGroup["drug-disease"][AUROC], 1, 0)
	near(t, "matched auroc, without the relation that has no matched rows", e.Metrics[MatchedAUROC], 0.5, 0)
	if few, ok := e.ByGroup["drug-gene"][AUROC]; !ok || few.Defined() {
		t.Errorf("one label of each class gave %v", e.ByGroup)
	}
	near(t, "accuracy at degree 0, the pair's own edge aside", e.ByDegree["0"][Accuracy], 10.0/12, 1e-12)
}

func TestRanks(t *testing.T) {
	g := sdktest.Graph("a r x\nb r x\nc s y")
	r, s := sdktest.Triple(g, "a", "r", "x"), sdktest.Triple(g, "c", "s", "y")
	e := Rank(g, rankedOf(graph.TriplesOf(r, r, s), []float64{1, 1.5, 20}, []float64{10, 3, 10.5}))
	near(t, MR, e.Metrics[MR], 46.0/6, 1e-12)
	near(t, MRR, e.Metrics[MRR], (1+1/1.5+1/20.0+1/10.0+1/3.0+1/10.5)/6, 1e-12)
	near(t, Hits1, e.Metrics[Hits1], 1.0/6, 1e-12)
	near(t, Hits3, e.Metrics[Hits3], 3.0/6, 1e-12)
	near(t, Hits10, e.Metrics[Hits10], 4.0/6, 1e-12)
	near(t, MacroHits10, e.Metrics[MacroHits10], 0.5, 1e-12)
	near(t, "mr of heads", e.BySide[Head][MR], 7.5, 1e-12)
	near(t, "mr of the tails of N-1", e.ByGroup["N-1/tail"][MR], 6.5, 1e-12)
}

func TestEndsThatWereNotSoughtDoNotCount(t *testing.T) {
	g := sdktest.Graph("a r x\nb r y")
	triples, none := g.Edges, math.NaN()
	mixed := Rank(g, rankedOf(triples, []float64{none, 4}, []float64{2, none}))
	near(t, MRR, mixed.Metrics[MRR], (1/2.0+1/4.0)/2, 1e-12)
	near(t, "mr of heads", mixed.BySide[Head][MR], 4, 0)
	tails := Rank(g, rankedOf(triples, []float64{none, none}, []float64{1, 20}))
	near(t, Hits10, tails.Metrics[Hits10], 0.5, 0)
	if len(tails.BySide) != 1 {
		t.Errorf("tails alone were sought, and the sides are %v", tails.BySide)
	}
}

func TestMatchedAUROCLeavesOutUnmatchedPositives(t *testing.T) {
	g := sdktest.Graph("a r x\nb r y\nhub r z")
	var test Scored
	var matched Matched
	test.add(sdktest.Triple(g, "a", "r", "x"), 1, 1)
	test.add(sdktest.Triple(g, "b", "r", "y"), 1, 3)
	test.add(sdktest.Triple(g, "hub", "r", "z"), 1, 9)
	test.add(sdktest.Triple(g, "a", "r", "z"), 0, 2)
	matched.add(sdktest.Triple(g, "a", "r", "y"), 0, 2)
	matched.add(sdktest.Triple(g, "b", "r", "x"), 0, 2)
	matched.Unmatched = graph.TriplesOf(test.At(2))
	got := Classify(g, test, matched, Decision{}).Metrics
	near(t, MatchedAUROC, got[MatchedAUROC], 0.5, 0)
	near(t, AUROC, got[AUROC], 2.0/3, 1e-12)
}

func TestCurvesEncloseTheAreas(t *testing.T) {
	for _, shape := range []func(float64) float64{plain, math.Round} {
		s := gaussian(1, 2000, 1.5, shape)
		roc, precision := Curves(s)
		if len(roc) != CurveSteps+1 || len(precision) != CurveSteps+1 {
			t.Fatalf("curves of %d and %d points", len(roc), len(precision))
		}
		var underROC, underPrecision float64
		for i := 1; i <= CurveSteps; i++ {
			underROC += (roc[i-1] + roc[i]) / 2 / CurveSteps
			underPrecision += precision[i] / CurveSteps
		}
		values := Overall(s, Decision{})
		near(t, AUROC, values[AUROC], underROC, 0.003)
		near(t, AUPRC, values[AUPRC], underPrecision, 0.01)
	}
}

func BenchmarkValidate1000Rows(b *testing.B) {
	s := gaussian(1, 1000, 2, math.Exp)
	for b.Loop() {
		Overall(s, Decide(F1, 0, s, false))
	}
}

func BenchmarkSampleOf40000Rows(b *testing.B) {
	s := gaussian(1, 40_000, 2, plain)
	for i := range s.Relation {
		s.Relation[i] = int32(i / 200)
	}
	for b.Loop() {
		SampleOfScores(s, Matched{}, cutAt(1), protocol.UnknownUnit)
	}
}

func rankedOf(triples graph.Triples, heads, tails []float64) Ranked {
	return Ranked{Triples: triples, HeadRanks: heads, TailRanks: tails}
}
