package metrics

import (
	"math"
	"math/rand/v2"
	"slices"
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
	for i := range best.TailRanks {
		standing := &best.Standings[1][i]
		standing.Tied = standing.Others
		best.TailRanks[i] = 1 + float64(standing.Tied)/2
	}
	near(t, "of a constant score", Number(adjustedMRR(best.answers(), nil)), 0, 1e-12)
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
		sample.AddRanks([]Ranked{r}, names, protocol.HeadUnit)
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

func TestIntervalsCoverWhereGroupsAreHeldOut(t *testing.T) {
	const experiments, groups, members = 300, 15, 6
	random, groupOf := rand.New(rand.NewPCG(2, 2)), map[int32]int32{}
	for node := range int32(groups * members) {
		groupOf[node] = node / members * members
	}
	var values []float64
	var intervals [2][][2]Number // by node and by group
	for range experiments {
		var r Ranked
		for group := range int32(groups) {
			ease := random.NormFloat64()
			for node := range int32(members) {
				r.addTail(group*members+node, math.Ceil(math.Exp(2.5-ease+random.NormFloat64()/2)), 9999)
			}
		}
		_, ofQueries := scoringsOf([]string{"ndcg50"})
		sample, value := SampleOfRanks(r, protocol.HeadUnit), ofQueries.micro(r.queries())["ndcg50"]
		sample.AddRanks([]Ranked{r}, []string{"ndcg50"}, protocol.HeadUnit)
		values = append(values, float64(value))
		for i := range intervals {
			intervals[i] = append(intervals[i], *sample.Infer("ndcg50", []Number{value}).Interval())
			sample.Group(groupOf)
		}
	}
	mean, covered := Number(stat.Mean(values, nil)), [2]float64{}
	for i := range intervals {
		for _, interval := range intervals[i] {
			covered[i] += indicator(interval[0] <= mean && mean <= interval[1]) / experiments
		}
	}
	t.Logf("%.3f of the intervals cover by node and by group", covered)
	if covered[0] > 0.8 || covered[1] < 0.92 {
		t.Error("groups do not widen the intervals enough")
	}
}

func TestTheOnlyGroupOfATestKeepsItsNodes(t *testing.T) {
	var r Ranked
	for node := range int32(9) {
		r.addTail(node, float64(node+1), 99)
	}
	sample, area := SampleOfRanks(r, protocol.HeadUnit), map[int32]int32{}
	for node := range int32(9) {
		area[node] = 0
	}
	if sample.Group(area) || sample.ColdNodes() != 9 {
		t.Errorf("the test rests on %d units", sample.ColdNodes())
	}
}

func TestBrokenTiesGetTheMRROfChance(t *testing.T) {
	const above, tied = 2, 40
	var r Ranked
	for head := range int32(20_000) {
		r.addTail(head, 1+above+tied/2, 99)
		r.Standings[1][head].Tied = tied
	}
	r.BreakTies()
	if first, last := slices.Min(r.TailRanks), slices.Max(r.TailRanks); first != above+1 || last != above+1+tied {
		t.Errorf("the ranks go from %v to %v", first, last)
	}
	near(t, MRR, ranking.micro(r.answers())[MRR], meanReciprocal(above+1, tied+1), 0.002)
}

func TestAnIntervalDoesNotDependOnWhichRepeatWasLucky(t *testing.T) {
	repeats := make([]Ranked, 5)
	for k := range repeats {
		for head := range int32(14) {
			repeats[k].addTail(head, float64(10+head+int32(k)), 499)
		}
	}
	repeats[0].TailRanks[3] = 1
	var widths [2]Number
	for i := range widths {
		sample := SampleOfRanks(repeats[0], protocol.HeadUnit)
		sample.AddRanks(repeats, []string{"map"}, protocol.HeadUnit)
		widths[i] = sample.Infer("map", []Number{0}).Interval()[1]
		slices.Reverse(repeats)
	}
	near(t, "the width", widths[0], float64(widths[1]), 1e-6)
}
