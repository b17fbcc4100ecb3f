package metrics

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/plugins/sdk/graph"
)

func (r *Ranked) addTail(head int32, rank float64, others int32) {
	r.Append(graph.Triple{Head: head})
	r.HeadRanks, r.TailRanks = append(r.HeadRanks, math.NaN()), append(r.TailRanks, rank)
	r.Standings[1] = append(r.Standings[1], Standing{Others: others, Query: head})
}

func TestAdjustedMRRIsZeroByChanceAndOneAtBest(t *testing.T) {
	var everyRank, best Ranked
	for _, candidates := range []int32{1, 2, 7, 300} {
		for rank := range candidates {
			everyRank.addTail(0, float64(rank+1), candidates-1)
			best.addTail(0, 1, candidates-1)
		}
	}
	near(t, "by chance", Number(adjustedMRR(everyRank.answers(), nil)), 0, 1e-9)
	near(t, "at best", Number(adjustedMRR(best.answers(), nil)), 1, 1e-12)
}

func TestIntervalsOfQueriesCover(t *testing.T) {
	const experiments, queries = 400, 40
	names, random := []string{"map", "recall20", "adjusted_mrr"}, rand.New(rand.NewPCG(1, 1))
	ofAnswers, ofQueries := scoringsOf(names)
	values, intervals := map[string][]float64{}, map[string][][2]Number{}
	for range experiments {
		var r Ranked
		for head := range int32(queries) {
			ease := 1.5 * random.NormFloat64() // its answers rank alike
			for range 1 + random.IntN(8) {
				r.addTail(head, min(math.Ceil(math.Exp(2.5-ease+random.NormFloat64()/2)), 500), 499)
			}
		}
		sample, got := SampleOfRanks(r, protocol.HeadUnit), ofQueries.micro(r.queries())
		sample.AddRanks(r, names, protocol.HeadUnit)
		got.add(ofAnswers.micro(r.answers()))
		for name, value := range got {
			values[name] = append(values[name], float64(value))
			intervals[name] = append(intervals[name], *sample.Infer(name, []Number{value}).Interval())
		}
	}
	for _, name := range names {
		mean, covered := Number(stat.Mean(values[name], nil)), 0.0
		for _, interval := range intervals[name] {
			covered += indicator(interval[0] <= mean && mean <= interval[1]) / experiments
		}
		t.Logf("%s: %.1f%% of the intervals cover", name, 100*covered)
		near(t, name+" coverage", Number(covered), 0.95, 0.03)
	}
}
