package search

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// mixedSpace has each kind of axis. The last is searched only under one choice of the first.
var mixedSpace = Space{
	{Choices: 3},
	{Range: &Range{Min: 0.001, Max: 10, Log: true}},
	{Range: &Range{Min: 1, Max: 20, Whole: true}},
	{Choices: 4, Ordered: true},
	{Range: &Range{Min: -1, Max: 1}, When: []Condition{{Axis: 0, Choices: []int{1}}}},
}

// mixedLoss is least at (1, 0.1, 7, 2, any). It has ties, and fails in a part of the space.
func mixedLoss(step Step) float64 {
	p := step.Point
	if p[2] == 20 || p[2] == 8 && step.Rung == 1 {
		return math.NaN()
	}
	loss := math.Abs(p[0]-1) + math.Abs(math.Log10(p[1])+1) + math.Abs(p[2]-7)/5 + math.Abs(p[3]-2)/2
	return math.Round(20*loss)/20 + 1/float64(1+step.Rung)
}

// drive tells the losses in a random order, and gives each trial's last step. It checks that each trial ends once.
func drive(t *testing.T, strategy Strategy, rungs int, order uint64, loss func(Step) float64) []Step {
	t.Helper()
	s, random := New(strategy, rungs), rand.New(rand.NewPCG(order, 0))
	last := map[int]Step{}
	var waiting []Step
	var ended []int
	for {
		steps, pruned := s.Ask()
		waiting, ended = append(waiting, steps...), append(ended, pruned...)
		if len(waiting) == 0 {
			break
		}
		i := random.IntN(len(waiting))
		step := waiting[i]
		waiting, last[step.Number] = slices.Delete(waiting, i, i+1), step
		if s.Tell(step, loss(step)) {
			ended = append(ended, step.Number)
		}
	}
	if slices.Sort(ended); !slices.Equal(ended, slices.Sorted(maps.Keys(last))) {
		t.Fatalf("of %d trials, these ended: %v", len(last), ended)
	}
	return slices.SortedFunc(maps.Values(last), func(a, b Step) int { return a.Number - b.Number })
}

func TestASearchIsTheSameInAnyOrderAndALongerOneContinuesIt(t *testing.T) {
	for seed := range int64(6) {
		run := func(trials int, order uint64) []Step {
			options := Options{Trials: trials, Seed: seed, Parallel: []int{0, 1, 25}[seed%3]}
			return drive(t, newTPE(mixedSpace, options), 3, order, mixedLoss)
		}
		want := run(40, 0)
		for order, trials := range []int{40, 40, 23, 11, 4} {
			if got := run(trials, uint64(order+1)); fmt.Sprint(got) != fmt.Sprint(want[:trials]) {
				t.Fatalf("seed %d, %d trials: got\n%v\nwant\n%v", seed, trials, got, want[:trials])
			}
		}
	}
}

func TestHalvingKeepsTheBestThirdSoFar(t *testing.T) {
	losses := [][]float64{{5, 5, 5}, {6}, {5}, {4, 6}, {math.NaN()}, {4.5}, {4.2, 4, 4}, {1, math.NaN()}, {4.3}, {4.1, 4}}
	var got []int
	loss := func(step Step) float64 { return losses[step.Number][step.Rung] }
	for _, step := range drive(t, newGrid(Space{{Choices: len(losses)}}, Options{}), 3, 1, loss) {
		got = append(got, step.Rung)
	}
	if want := []int{2, 0, 0, 1, 0, 0, 2, 1, 0, 1}; !slices.Equal(got, want) {
		t.Errorf("the trials reach the rungs %v, want %v", got, want)
	}
}
