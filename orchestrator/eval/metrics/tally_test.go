package metrics

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
)

// tallied draws rows whose scores depend on their heads too, and gives them once whole and once with nearly all
// negatives in bins. The pairs depend on the graph alone.
func tallied(g *graph.Graph, seed uint64, shape func(float64) float64, unit protocol.Unit) (whole, binned Scored) {
	random := rand.New(rand.NewPCG(seed, 2))
	var unlisted Scored
	for head := range int32(g.NumNodes()) {
		ofHead := random.NormFloat64() / 2
		for tail := range int32(g.NumNodes()) {
			pair := graph.Triple{Head: head, Relation: (head + tail/2) % 2, Tail: tail}
			label := indicator(g.Edges.Contains(pair))
			score, to := shape(ofHead+random.NormFloat64()+2*label), &unlisted
			if label == 1 || (7*head+tail)%50 == 0 {
				to = &binned
			}
			whole.add(pair, uint8(label), score)
			to.add(pair, uint8(label), score)
		}
	}
	tally := NewTally(g, binned, cutAt(1.7))
	tally.Add(unlisted.Triples, unlisted.Scores)
	binned.Unlisted = tally.Bins()
	summer := tally.Summer(binned, unit)
	summer.Add(unlisted.Triples, unlisted.Scores)
	binned.Sums = summer.Sums()
	return whole, binned
}

func talliedGraph() *graph.Graph {
	return sdktest.Random(1, sdktest.Shape{Nodes: 150, Edges: 600, Relations: 2, Types: 2})
}

func TestBinsGiveTheFiguresOfTheirPairs(t *testing.T) {
	g := talliedGraph()
	for _, shape := range []func(float64) float64{plain, math.Round} {
		whole, binned := tallied(g, 1, shape, protocol.PairUnit)
		want, got := Classify(g, whole, Matched{}, cutAt(1.7)), Classify(g, binned, Matched{}, cutAt(1.7))
		for _, parts := range [][2]map[string]Values{
			{{"all": got.Metrics}, {"all": want.Metrics}}, {got.ByRelation, want.ByRelation},
			{got.ByGroup, want.ByGroup}, {got.ByDegree, want.ByDegree},
		} {
			for part, values := range parts[1] {
				for name, value := range values {
					if value.Defined() {
						near(t, part+" "+name, parts[0][part][name], float64(value), 1e-12)
					}
				}
			}
		}
		exact, fromBins := Decide(F1, 0, whole, false), Decide(F1, 0, binned, false)
		near(t, "the cut", Number(*fromBins.Cut), *exact.Cut, 0)
		for _, score := range []float32{0, 2, 4} {
			p := exact.Probability(0, score)
			near(t, "a probability", Number(fromBins.Probability(0, score)), p, 0.03*p)
		}
	}
}

func TestSumsGiveTheErrorsOfTheirPairs(t *testing.T) {
	g := talliedGraph()
	for _, unit := range []protocol.Unit{protocol.PairUnit, protocol.HeadUnit, protocol.NodeUnit} {
		ratio, tolerance := 1.0, 0.02
		if unit == protocol.NodeUnit { // a pair counts at both ends, which can only widen an interval
			ratio, tolerance = 1.1, 0.1
		}
		var samples [2][2]*Sample
		for method := range samples {
			whole, binned := tallied(g, uint64(method), plain, unit)
			for i, rows := range []Scored{whole, binned} {
				samples[method][i] = SampleOfScores(rows, Matched{}, cutAt(1.7), unit)
			}
		}
		for _, name := range []string{AUROC, AUPRC, F1} {
			var own, paired [2]float64
			for i, s := range samples[0] {
				own[i] = math.Sqrt(s.Infer(name, []Number{0.5}).variance)
				paired[i] = math.Sqrt(s.InferDifference(samples[1][i], name, []Number{0}).variance)
			}
			near(t, string(unit)+" "+name, Number(own[1]/own[0]), ratio, tolerance)
			near(t, string(unit)+" paired "+name, Number(paired[1]/paired[0]), ratio, tolerance)
		}
	}
}
