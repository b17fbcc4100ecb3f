package predict

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/linklab/linklab/internal/testkit"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/plugins/sdk/graph"
)

func isNew(t graph.Triple) bool { return !isKnown(t) }

func best(t *testing.T, p *Predictor, heads, tails []int32, filter Filter) []Prediction {
	t.Helper()
	scope, err := p.Among(heads, tails, filter.Per, p.Targets())
	testkit.Must(t, err)
	found, err := p.Best(t.Context(), scope, filter)
	testkit.Must(t, err)
	return found
}

func TestEachNodeGetsItsOwnList(t *testing.T) {
	p, heads, tails := newPredictor(t, "treats"), []int32{a3, a0, a1}, []int32{b4, b1, b2}
	for _, given := range [][2][]int32{{heads, tails}, {heads, nil}, {nil, tails}, {nil, nil}} {
		for _, per := range []End{"", Head, Tail} {
			var want []graph.Triple
			for node := range int32(b4 + 1) {
				own := bruteForce(func(t graph.Triple) bool {
					return t.Relation == treats && isNew(t) && per.Of(t) == node &&
						(given[0] == nil || slices.Contains(heads, t.Head)) && (given[1] == nil || slices.Contains(tails, t.Tail))
				})
				want = append(want, own[:min(len(own), 2)]...)
			}
			expectLinks(t, best(t, p, given[0], given[1], Filter{Top: 2, Per: per}), want)
		}
	}
}

func TestASymmetricPairStandsOnceInAList(t *testing.T) {
	p := newPredictor(t, "resembles")
	for _, c := range []struct {
		heads, tails []int32
		per          End
		want         int
	}{
		{[]int32{b0, b4}, nil, "", 6}, {nil, []int32{b0, b4}, "", 6}, {[]int32{b0, b4}, nil, Head, 7},
		{[]int32{b4}, []int32{b0, b1}, "", 2}, {[]int32{b0, b4}, []int32{b0, b4}, "", 1}, {nil, nil, Tail, 16},
	} {
		if got := best(t, p, c.heads, c.tails, Filter{Per: c.per}); len(got) != c.want {
			t.Errorf("%+v gives %v", c, got)
		}
	}
}

func TestLiftIsThatOfBruteForceHoweverItIsAskedFor(t *testing.T) {
	p := newPredictor(t)
	usual := func(node, relation int32) (mean float64) {
		own := bruteForce(func(t graph.Triple) bool { return isNew(t) && t.Relation == relation && touches(t, node) })
		for _, pair := range own {
			mean += probabilityOf(pair) / float64(len(own))
		}
		return mean
	}
	given, err := p.Rate(t.Context(), graph.TriplesOf(link(b4, resembles, b1), link(a0, treats, b0)))
	testkit.Must(t, err)
	testkit.Must(t, p.SetLifts(t.Context(), given))
	all := best(t, p, nil, nil, Filter{ByLift: true})
	if !slices.IsSortedFunc(all, func(a, b Prediction) int { return int(math.Copysign(1, b.Lift-a.Lift)) }) {
		t.Errorf("the lifts do not fall: %v", all)
	}
	for _, f := range slices.Concat(all, given, best(t, p, nil, []int32{b2}, Filter{ByLift: true, Top: 3})) {
		want := 2 * probabilityOf(f.Triple) / (usual(f.Head, f.Relation) + usual(f.Tail, f.Relation))
		if !(math.Abs(f.Lift-want) < 1e-6) {
			t.Errorf("%v has the lift %v, not %v", f.Triple, f.Lift, want)
		}
	}
}

func TestTheTopByLiftBeginsTheWholeList(t *testing.T) {
	p := newPredictor(t)
	for node := range int32(b4 + 1) {
		for _, given := range [][2][]int32{{{node}, nil}, {nil, {node}}} {
			all := best(t, p, given[0], given[1], Filter{ByLift: true})
			for top := 1; top < len(all); top++ {
				if got := best(t, p, given[0], given[1], Filter{ByLift: true, Top: top}); !slices.Equal(got, all[:top]) {
					t.Errorf("the top %d of %v are %v, not %v", top, given, got, all[:top])
				}
			}
		}
	}
}

func TestAHopelessPairHasNoLift(t *testing.T) {
	p := newPredictor(t)
	u := &popularity{
		p, map[place]means{{a0, treats, false}: {p.Ensemble: 1e-9}}, map[int32]means{treats: {p.Ensemble: 0.01}},
	}
	f := Prediction{Triple: link(a0, treats, b1)}
	f.Probability = 1e-6
	if lift := u.lift(f); math.Abs(lift-1e-3) > 1e-9 {
		t.Errorf("the lift is %v", lift)
	}
}

// tiedPredictions has many equal values, and some rows without a probability.
func tiedPredictions(side int32) (all []Prediction) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, cell := range rng.Perm(int(side * side)) {
		f := Prediction{Triple: link(int32(cell)/side, treats, int32(cell)%side), Known: cell%7 == 0}
		f.Lift, f.Score, f.Votes = float64(rng.IntN(2)), float64(rng.IntN(4)), rng.IntN(5)
		f.Probability = []metrics.Number{0.1, 0.5, metrics.Undefined()}[rng.IntN(3)]
		all = append(all, f)
	}
	return all
}

func TestListsAreTheSameInAnyRoom(t *testing.T) {
	const side = 20
	all, backwards, dir := tiedPredictions(side), make([]int32, side), t.TempDir()
	for i := range backwards {
		backwards[i] = side - 1 - int32(i)
	}
	for _, filter := range []Filter{{}, {Top: 1}, {Top: 50}, {Per: Head}, {Per: Tail, Top: 3}, {Per: Head, Top: 15}} {
		sorted := slices.SortedFunc(slices.Values(all), func(a, b Prediction) int {
			return cmp.Or(cmp.Compare(filter.Per.Of(b.Triple), filter.Per.Of(a.Triple)), betterFirst(a, b))
		})
		counts := map[int32]int{}
		want := slices.DeleteFunc(sorted, func(f Prediction) bool {
			counts[filter.Per.Of(f.Triple)]++
			return filter.Top > 0 && counts[filter.Per.Of(f.Triple)] > filter.Top
		})
		for _, rows := range []int{0, 1, 7, 150, len(all)} {
			lists := newLists(filter, backwards, Room{rows, dir})
			for _, f := range all {
				testkit.Must(t, lists.add(f))
				if rows > 0 && lists.held > rows {
					t.Fatalf("%+v holds %d rows in a room of %d", filter, lists.held, rows)
				}
			}
			found, err := lists.sorted()
			testkit.Must(t, err)
			for range 2 {
				got, err := Collect(found)
				testkit.Must(t, err)
				if fmt.Sprint(got) != fmt.Sprint(want) {
					t.Fatalf("%+v in a room of %d gives\n%v, not\n%v", filter, rows, got, want)
				}
			}
			if lists.runs != nil && lists.runs.rows() > 2*len(want)+2*rows {
				t.Errorf("%+v keeps %d rows on disk for %d", filter, lists.runs.rows(), len(want))
			}
		}
	}
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("%v is left", left)
	}
}

func TestALostRunIsAnErrorAndNoShorterList(t *testing.T) {
	lists := newLists(Filter{}, nil, Room{200, t.TempDir()})
	for _, f := range tiedPredictions(20) {
		testkit.Must(t, lists.add(f))
	}
	found, err := lists.sorted()
	testkit.Must(t, err)
	testkit.Must(t, lists.runs.file.Truncate(int64(399*rowBytes)))
	if _, err := Collect(found); err == nil {
		t.Error("a cut file gives no error")
	}
}

// Best is [Predictor.Search] for few links.
func (p *Predictor) Best(ctx context.Context, scope Scope, filter Filter) ([]Prediction, error) {
	found, err := p.Search(ctx, scope, filter, nil, Room{})
	if err != nil {
		return nil, err
	}
	return Collect(found)
}

// Collect holds all predictions in a slice.
func Collect(predictions Predictions) (all []Prediction, _ error) {
	for f, err := range predictions {
		if err != nil {
			return nil, err
		}
		all = append(all, f)
	}
	return all, nil
}
