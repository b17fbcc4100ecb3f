package metrics

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/plugins/sdk/graph"
)

func TestCorrectedIntervalByHand(t *testing.T) {
	// The variance is 0.01, and t(2) is 4.302653 at 97.5%.
	half := 4.302653 * math.Sqrt(0.01*(1.0/3+0.25))
	e := CombineValues([]Values{{AUROC: 0.7}, {AUROC: Undefined()}, {AUROC: 0.8}, {AUROC: 0.9}}, 0.25)[AUROC]
	near(t, "the mean", e.Mean, 0.8, 1e-12)
	near(t, "the low end", e.CI95[0], 0.8-half, 1e-6)
	near(t, "the high end", e.CI95[1], 1, 0)
	near(t, "p at the interval's end", OverSplits([]Number{Number(half - 0.1), Number(half), Number(half + 0.1)},
		0.25).P(), Alpha, 1e-6)
	if one := CombineValues([]Values{{AUROC: 0.7}}, 0.25)[AUROC]; one.CI95 != nil {
		t.Errorf("one repeat gave the interval %v", *one.CI95)
	}
}

func TestCombineKeepsEachRepeatInItsPlace(t *testing.T) {
	got := Combine([]Evaluation{{}, {ByRelation: map[string]Values{"rare": {MRR: 0.5}}}}, 0).ByRelation["rare"][MRR]
	if got.Values[0].Defined() || got.Values[1] != 0.5 || got.Mean != 0.5 {
		t.Errorf("got %+v", got)
	}
}

func TestHolm(t *testing.T) {
	got := Holm([]Number{0.04, Undefined(), 0.01, 0.03, 0.6})
	for i, want := range map[int]float64{0: 0.09, 2: 0.04, 3: 0.09, 4: 0.6} {
		near(t, "p", got[i], want, 1e-12)
	}
}

func TestBetter(t *testing.T) {
	if !Better(MR, 2, 3) || !Better(MRR, 3, 2) || Better(MRR, 2, 2) || Better(MR, Undefined(), 9) ||
		!Better(MR, 9, Undefined()) {
		t.Error("wrong order")
	}
}

// twoMethods draws a dataset, and gives the AUROC of two equally good learners on the same ten
// splits of it. Each learns the difference of the class means on its own half of the features.
func twoMethods(random *rand.Rand) (aurocs [2][]Number) {
	const examples, tested, features = 200, 40, 4
	var x [examples][2][features]float64
	for i := range x {
		for f := range 2 * features {
			x[i][f%2][f/2] = random.NormFloat64() + 0.5*float64(i%2)
		}
	}
	for range 10 {
		order := random.Perm(examples)
		for method := range aurocs {
			var weights [features]float64
			for _, i := range order[tested:] {
				for f, value := range x[i][method] {
					weights[f] += value * float64(2*(i%2)-1)
				}
			}
			var test Scored
			for _, i := range order[:tested] {
				var score float64
				for f, value := range x[i][method] {
					score += weights[f] * value
				}
				test.add(graph.Triple{}, uint8(i%2), score)
			}
			aurocs[method] = append(aurocs[method], Overall(test, Decision{})[AUROC])
		}
	}
	return aurocs
}

func covers(interval *[2]Number, truth Number) float64 {
	return indicator(interval[0] <= truth && truth <= interval[1])
}

func TestEquallyGoodMethodsOnOverlappingSplits(t *testing.T) {
	const experiments, overlap = 2000, 0.25
	random := rand.New(rand.NewPCG(1, 1))
	var fired, firedUncorrected, covered float64
	var all []Inference
	var means []Number
	for range experiments {
		aurocs := twoMethods(random)
		differences := Differences(aurocs[0], aurocs[1])
		fired += indicator(OverSplits(differences, overlap).P() < Alpha) / experiments
		firedUncorrected += indicator(OverSplits(differences, 0).P() < Alpha) / experiments
		all = append(all, OverSplits(aurocs[0], overlap))
		means = append(means, Mean(aurocs[0]))
	}
	for _, inference := range all {
		covered += covers(inference.Interval(), Mean(means)) / experiments
	}
	t.Logf("the test fires in %.3f (uncorrected: %.3f); intervals cover in %.3f", fired, firedUncorrected, covered)
	if fired > 0.065 || covered < 0.93 || firedUncorrected < 0.2 {
		t.Fail()
	}
}

func TestEquallyGoodMethodsOnOneSplit(t *testing.T) {
	const experiments, shift = 400, 1
	truth := Number(distuv.UnitNormal.CDF(shift / math.Sqrt(2*1.25)))
	var fired, covered float64
	for seed := range uint64(experiments) {
		var values [2][]Number
		var samples [2]*Sample
		for method := range values {
			// The methods share most of their errors, so only a paired test has the right level.
			s, own := gaussian(3*seed, 200, shift, plain), gaussian(3*seed+1+uint64(method), 200, 0, plain)
			for i, noise := range own.Scores {
				s.Scores[i] += noise / 2
			}
			values[method] = []Number{Overall(s, Decision{})[AUROC]}
			samples[method] = SampleOfScores(s, Matched{}, Decision{}, protocol.PairUnit)
			covered += covers(samples[method].Infer(AUROC, values[method]).Interval(), truth) / (2 * experiments)
		}
		gap := samples[0].InferDifference(samples[1], AUROC, Differences(values[0], values[1]))
		fired += indicator(gap.P() < Alpha) / experiments
	}
	t.Logf("the test fires in %.3f; intervals cover in %.3f", fired, covered)
	if fired < 0.01 || fired > 0.08 || covered < 0.92 || covered > 0.98 {
		t.Fail()
	}
}

func TestRanksHaveTheErrorOfAMean(t *testing.T) {
	var r Ranked
	for i := range 400 {
		r.Append(graph.Triple{Relation: int32(i % 3)})
		r.HeadRanks = append(r.HeadRanks, float64(1+20*(i%2)))
	}
	r.TailRanks = r.HeadRanks
	// The two ranks of a triple agree, so the sample is 400 and not 800.
	for _, name := range []string{Hits10, MacroHits10} {
		near(t, name, SampleOfRanks(r, protocol.PairUnit).Infer(name, []Number{0.5}).Interval()[1], 0.5+1.96*0.5/20, 0.005)
	}
}
