package predict

import (
	"math"
	"slices"
	"testing"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/internal/testkit"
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

func TestASearchStopsAtItsMemory(t *testing.T) {
	p := newPredictor(t)
	scope, err := p.Everything(p.Targets())
	testkit.Must(t, err)
	if _, err := p.Best(t.Context(), scope, Filter{Most: 10}); !problem.Is(err) {
		t.Errorf("all links give %v", err)
	}
	_, err = p.Best(t.Context(), scope, Filter{Top: 4, Most: 10})
	testkit.Must(t, err)
}
