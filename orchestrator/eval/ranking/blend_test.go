package ranking

import (
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/linklab/linklab/internal/testkit"
	"github.com/linklab/linklab/plugins/sdk/graph"
)

// noisyLists has a column for each signal: normal noise times a scale, in which the sought end leads by that signal.
// The best weight of a column is then its signal over its scale.
func noisyLists(count int, signals, scales []float64) (lists []Shortlist) {
	random := rand.New(rand.NewPCG(1, uint64(count)))
	for range count {
		var list Shortlist
		for i, signal := range signals {
			scores := []float32{float32(scales[i] * (signal + random.NormFloat64()))}
			for range 20 {
				scores = append(scores, float32(scales[i]*random.NormFloat64()))
			}
			list = append(list, scores)
		}
		lists = append(lists, list)
	}
	return lists
}

func TestTheBlendComesNearTheBestWeights(t *testing.T) {
	signals, scales := []float64{0.5, 1.5, 0, -1, 1}, []float64{1000, 0.001, 1, 1, 0}
	weights := ChooseBlend(noisyLists(600, signals, scales), len(signals))
	fresh := noisyLists(2000, signals, scales)
	got := stat.Mean(reciprocalRanks(fresh, weights), nil)
	best := stat.Mean(reciprocalRanks(fresh, []float64{0.5 / 1000, 1.5 / 0.001, 0, 0, 0}), nil)
	if got < best-0.02 || weights[4] != 0 {
		t.Errorf("the weights %v have an MRR of %.3f, and the best have %.3f", weights, got, best)
	}
}

func TestOneShortlistLeavesTheBlendEven(t *testing.T) {
	if weights := ChooseBlend([]Shortlist{{{0, 4}, {1, 0}}}, 2); !slices.Equal(weights, []float64{0.5, 2}) {
		t.Errorf("got %v", weights)
	}
}

func TestJoinedShortlistsOfAllRivalsGiveTheTrueRanks(t *testing.T) {
	for seed := range uint64(10) {
		schema, known, test := world(rand.New(rand.NewPCG(seed, 1)))
		first, second := randomScores(schema, seed, 50), randomScores(schema, seed+100, 5)
		blended := func(t graph.Triple) float32 { return first(t) + 8*second(t) }
		search := &Search{Schema: schema, Known: known, Score: first.scorer, Workers: 3}
		lists, err := search.Joined(t.Context(), test, []Scorer{second.scorer}, schema.NumNodes())
		testkit.Must(t, err)
		var want []float64
		for i := range test.Len() {
			for _, head := range []bool{false, true} {
				want = append(want, 1/bruteRank(test.At(i), othersOf(search, test.At(i), head), blended))
			}
		}
		if got := reciprocalRanks(lists, []float64{1, 8}); !slices.Equal(got, want) {
			t.Fatalf("seed %d: got %v, want %v", seed, got, want)
		}
	}
}
