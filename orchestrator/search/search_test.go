package search

import (
	"fmt"
	"slices"
	"testing"
)

func points(name string, space Space, options Options) []Point {
	return slices.Collect(Points(Strategies[name](space, options)))
}

func TestAGridChangesItsLastAxisFastest(t *testing.T) {
	for want, space := range map[string]Space{
		"[[0 0] [0 1] [0 2] [1 0] [1 1] [1 2]]": {{Choices: 2}, {Choices: 3}},
		"[[]]":                                  {},
		"[]":                                    {{Choices: 2}, {Choices: 0}},
	} {
		if got := fmt.Sprint(points(Grid, space, Options{})); got != want {
			t.Errorf("%v gives %s, want %s", space, got, want)
		}
	}
}

func TestARandomSearchEndsWithItsSpace(t *testing.T) {
	space := Space{{Name: "a", Choices: 2}, {Name: "b", Range: &Range{Min: -0.5, Max: 1.5, Whole: true}}}
	all := points(Random, space, Options{Trials: 50, Seed: 1})
	slices.SortFunc(all, slices.Compare)
	if got := fmt.Sprint(all); got != "[[0 0] [0 1] [1 0] [1 1]]" {
		t.Errorf("got %s", got)
	}
}

func TestAnAxisDrawsByItsNameAndTheSeed(t *testing.T) {
	rate := Axis{Name: "rate", Range: &Range{Min: 1e-4, Max: 1, Log: true}}
	alone := points(Random, Space{rate}, Options{Trials: 20, Seed: 1})
	for i, point := range points(Random, Space{{Name: "other", Choices: 3}, rate}, Options{Trials: 20, Seed: 1}) {
		if point[1] != alone[i][0] {
			t.Errorf("draw %d is %v beside another axis, and %v alone", i, point[1], alone[i][0])
		}
	}
	if other := points(Random, Space{rate}, Options{Trials: 1, Seed: 2}); other[0][0] == alone[0][0] {
		t.Errorf("two seeds both begin with %v", other[0])
	}
}

func TestRangesByHand(t *testing.T) {
	for _, c := range []struct {
		Range
		u, want float64
	}{
		{Range{Min: 1e-4, Max: 1, Log: true}, 0.5, 0.01},
		{Range{Max: 1}, 1.0 / 3, 0.3333},
		{Range{Min: 1000, Max: 1001}, 1.0 / 3, 1000.333},
		{Range{Min: 2, Max: 5, Whole: true}, 0.24, 2},
		{Range{Min: 2, Max: 5, Whole: true}, 0.76, 5},
	} {
		if got := c.at(c.u); got != c.want {
			t.Errorf("%+v gives %v", c, got)
		}
	}
}
