package metrics

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/plugins/sdk/graph"
)

// The jackknife needs only the metrics' values, so it checks every formula of an influence.
func TestErrorsOfIndependentRowsAreTheJackknifes(t *testing.T) {
	for _, shape := range []func(float64) float64{plain, math.Round} {
		s := gaussian(1, 400, 1, shape)
		for i := range s.Relation {
			s.Relation[i] = int32(i % 3)
		}
		var without [2][]Values
		for i, label := range s.Labels {
			var rest Scored
			for j := range s.Labels {
				if j != i {
					rest.add(s.At(j), s.Labels[j], float64(s.Scores[j]))
				}
			}
			without[label] = append(without[label], Overall(rest, cutAt(0.4)))
		}
		sample := SampleOfScores(s, Matched{}, cutAt(0.4), protocol.PairUnit)
		for _, name := range Names(protocol.Classify) {
			if name == MatchedAUROC { // these rows have no matched negatives
				continue
			}
			var variance float64
			for _, class := range without {
				n := float64(len(class))
				variance += OverSplits(column(class, name), 0).variance * (n - 1) * (n - 1)
			}
			near(t, name, Number(math.Sqrt(sample.Infer(name, []Number{0}).variance/variance)), 1, 0.04)
		}
	}
}

func TestMatchedAUROCHasTheErrorOfAUROCOnTheSameRows(t *testing.T) {
	s := gaussian(1, 200, 1, plain)
	var matched Matched
	for i, label := range s.Labels {
		if label == 0 {
			matched.add(s.At(i), 0, float64(s.Scores[i]))
		}
	}
	sample := SampleOfScores(s, matched, Decision{}, protocol.PairUnit)
	ratio := sample.Infer(MatchedAUROC, []Number{0}).variance / sample.Infer(AUROC, []Number{0}).variance
	near(t, "the ratio", Number(ratio), 1, 1e-5)
}

func TestSharedNodesAddTheProductsOfTheirRows(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var r Ranked
	for range 1500 {
		head, tail := random.Int32N(300), random.Int32N(300)
		r.Append(graph.Triple{Head: head, Tail: tail})
		r.TailRanks = append(r.TailRanks, float64(1+head%7+tail%7+random.Int32N(3)))
	}
	r.HeadRanks = slices.Repeat([]float64{math.NaN()}, r.Len())
	mean := float64(ranking.micro(r.answers())[MR])
	for unit, share := range map[protocol.Unit]func(a, b graph.Triple) bool{
		protocol.HeadUnit: func(a, b graph.Triple) bool { return a.Head == b.Head },
		protocol.TailUnit: func(a, b graph.Triple) bool { return a.Tail == b.Tail },
		protocol.UnknownUnit: func(a, b graph.Triple) bool {
			return a.Head == b.Head || a.Tail == b.Tail || a.Head == b.Tail || a.Tail == b.Head
		},
	} {
		var sum float64
		for i, a := range r.TailRanks {
			for j, b := range r.TailRanks {
				sum += indicator(share(r.At(i), r.At(j))) * (a - mean) * (b - mean) / 1500 / 1500
			}
		}
		near(t, string(unit), Number(SampleOfRanks(r, unit).Infer(MR, []Number{0}).variance/sum), 1, 0.02)
	}
}

func TestAPerfectScoreOnFewRowsIsNotCertain(t *testing.T) {
	// Clopper and Pearson's interval for 11 successes of 11 starts at 0.7151.
	perfect := SampleOfScores(gaussian(1, 44, 100, plain), Matched{}, Decision{}, protocol.PairUnit)
	near(t, "one split", perfect.Infer(AUROC, []Number{1}).IntervalOf(AUROC)[0], 0.7151, 1e-4)
	near(t, "several splits", OverSplits([]Number{1, 1, 0.999}, 0.25).On(11).IntervalOf(AUROC)[0], 0.7151, 1e-4)
	if interval := OverSplits([]Number{1, 1, 1}, 0.25).IntervalOf(AUROC); interval != nil {
		t.Errorf("a part of unknown size has the interval %v", *interval)
	}
	// One row of 11 in favour, and none against, is a coin's toss.
	near(t, "p", OverSplits([]Number{1.0 / 11, 1.0 / 11}, 0.25).On(11).P(), 1, 1e-9)
}

type ends = [2]int32

// design is a synthetic test set. A pair's score has a part for each of its nodes, and one of its own.
type design struct {
	name string
	unit protocol.Unit
	// pairs draws the positives, and gives a way to draw a negative. A node below 0 has the same part in every draw.
	pairs func(*rand.Rand) (positives []ends, negative func() ends)
}

var designs = []design{
	{"random", protocol.PairUnit, func(random *rand.Rand) (positives []ends, negative func() ends) {
		negative = func() ends { return ends{-1 - random.Int32N(100), -101 - random.Int32N(100)} }
		for range 200 {
			positives = append(positives, negative())
		}
		return positives, negative
	}},
	{"cold, of unequal nodes", protocol.TailUnit, func(random *rand.Rand) (positives []ends, negative func() ends) {
		for tail := range int32(25) {
			for range 1 + int(7*random.ExpFloat64()) {
				positives = append(positives, ends{-1 - random.Int32N(200), tail})
			}
		}
		return positives, func() ends { return ends{-1 - random.Int32N(200), random.Int32N(25)} }
	}},
	{"time, in bursts of ten", protocol.MomentUnit, func(random *rand.Rand) (positives []ends, negative func() ends) {
		for range 30 {
			head := random.Int32N(200)
			for range 10 {
				positives = append(positives, ends{head, 200 + random.Int32N(200)})
			}
		}
		return positives, func() ends { return ends{random.Int32N(200), 200 + random.Int32N(200)} }
	}},
	{"given, nodes at either end", protocol.UnknownUnit, func(random *rand.Rand) (positives []ends, negative func() ends) {
		negative = func() ends { return ends{random.Int32N(100), random.Int32N(100)} }
		for range 300 {
			positives = append(positives, negative())
		}
		return positives, negative
	}},
}

// draw gives the scores and the ranks of two equally good methods.
func (d design) draw(random *rand.Rand) (scored [2]Scored, ranked [2]Ranked) {
	positives, negative := d.pairs(random)
	pairs := slices.Clone(positives)
	for range positives {
		pairs = append(pairs, negative())
	}
	for method := range scored {
		var parts [400]float64
		for i := range parts {
			parts[i] = random.NormFloat64()
		}
		part := func(node int32) float64 {
			if node < 0 {
				return math.Sin(float64(node))
			}
			return parts[node]
		}
		for i, nodes := range pairs {
			label := indicator(i < len(positives))
			triple := graph.Triple{Head: nodes[0] + 200, Tail: nodes[1] + 200}
			score := 1.5*label + 0.5*(1+label)*(part(nodes[0])+part(nodes[1])) + 0.7*random.NormFloat64()
			scored[method].add(triple, uint8(label), score)
			if r := &ranked[method]; label == 1 {
				r.Append(triple)
				r.HeadRanks = append(r.HeadRanks, math.NaN())
				r.TailRanks = append(r.TailRanks, math.Ceil(math.Exp(3-score)))
			}
		}
	}
	return scored, ranked
}

// coverage is how often a metric's interval holds its mean over all draws, and how often two equally
// good methods are told apart.
func coverage(metric string, values [][2]Values, samples [][2]*Sample) (covered, fired float64) {
	var all []Number
	for _, v := range values {
		all = append(all, v[0][metric], v[1][metric])
	}
	truth, n := Mean(all), float64(len(values))
	for i, s := range samples {
		a, b := values[i][0][metric], values[i][1][metric]
		covered += covers(s[0].Infer(metric, []Number{a}).IntervalOf(metric), truth) / n
		fired += indicator(s[0].InferDifference(s[1], metric, []Number{a - b}).P() < Alpha) / n
	}
	return covered, fired
}

func TestIntervalsOfOneSplitCover(t *testing.T) {
	const experiments = 500
	for _, d := range designs {
		random := rand.New(rand.NewPCG(1, 2))
		var classified, ranks [experiments][2]Values
		var ofScores, ofRanks, ofRows [experiments][2]*Sample
		for i := range experiments {
			scored, ranked := d.draw(random)
			for m, s := range scored {
				classified[i][m], ranks[i][m] = Overall(s, cutAt(0.7)), ranking.overall(ranked[m].answers())
				ofScores[i][m] = SampleOfScores(s, Matched{}, cutAt(0.7), d.unit)
				ofRanks[i][m] = SampleOfRanks(ranked[m], d.unit)
				ofRows[i][m] = SampleOfScores(s, Matched{}, Decision{}, protocol.PairUnit)
			}
		}
		check := func(values [][2]Values, samples [][2]*Sample, names ...string) {
			for _, name := range names {
				covered, fired := coverage(name, values, samples)
				t.Logf("%s: %s is covered in %.3f, and the test fires in %.3f", d.name, name, covered, fired)
				if covered < 0.90 || covered > 0.98 || fired > 0.08 {
					t.Fail()
				}
			}
		}
		check(classified[:], ofScores[:], AUROC, AUPRC, F1)
		check(ranks[:], ofRanks[:], MRR, Hits10)
		covered, _ := coverage(AUROC, classified[:], ofRows[:])
		t.Logf("%s: as independent rows, auroc is covered in %.3f", d.name, covered)
		if d.unit != protocol.PairUnit && covered > 0.88 {
			t.Error("the design does not tell nodes from rows")
		}
	}
}
