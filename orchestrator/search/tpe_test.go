package search

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestTPEProposesNewPointsOfItsSpace(t *testing.T) {
	first := Point{1, 0.5, 3, 1, math.NaN()}
	steps := drive(t, newTPE(mixedSpace, Options{Trials: 80, First: first}), 3, 0, mixedLoss)
	if len(steps) != 80 || fmt.Sprint(steps[0].Point) != fmt.Sprint(first) || steps[0].Rung != 2 {
		t.Fatalf("%d trials, and the first is %v", len(steps), steps[0])
	}
	seen := map[string]bool{}
	for _, step := range steps[1:] {
		p := step.Point
		inside := p[1] >= 0.001 && p[1] <= 10 && p[2] >= 1 && p[2] <= 20 && p[2] == math.Floor(p[2]) &&
			slices.Contains([]float64{0, 1, 2}, p[0]) && slices.Contains([]float64{0, 1, 2, 3}, p[3])
		if !inside || seen[fmt.Sprint(p)] || (p[0] == 1) != (math.Abs(p[4]) <= 1) {
			t.Errorf("trial %d has %v", step.Number, p)
		}
		seen[fmt.Sprint(p)] = true
	}
}

func TestTPEEndsWithItsSpaceAndOutlastsFailures(t *testing.T) {
	space := Space{{Choices: 2}, {Choices: 14, Ordered: true, When: []Condition{{Axis: 0, Choices: []int{1}}}}}
	for _, loss := range []float64{1, math.NaN()} {
		if steps := drive(t, newTPE(space, Options{Trials: 50}), 3, 0, func(Step) float64 { return loss }); len(steps) != 15 {
			t.Errorf("with the loss %v there are %d trials, want 15", loss, len(steps))
		}
	}
}

func TestTPEBeatsRandomSearch(t *testing.T) {
	wins := 0
	for seed := range int64(20) {
		least := func(name string) float64 {
			best := math.Inf(1)
			for _, step := range drive(t, Strategies[name](mixedSpace, Options{Trials: 60, Seed: seed}), 1, 0, mixedLoss) {
				if loss := mixedLoss(step); loss < best {
					best = loss
				}
			}
			return best
		}
		if least(TPE) < least(Random) {
			wins++
		}
	}
	if wins < 17 {
		t.Errorf("it wins %d of 20", wins)
	}
}

func TestADensityIsThatOfItsDraws(t *testing.T) {
	const bins, samples = 10, 40_000
	space := Space{{Choices: 3}, {Range: &Range{Min: 0, Max: 1}}}
	d, _ := newDensities(space, []Point{{0, 0.05}, {2, 0.6}, {0, math.NaN()}}, slices.Repeat([]Point{{1, 0.5}}, 12))
	var drawn [3][bins]float64
	random := rand.New(rand.NewPCG(1, 0))
	for range samples {
		p := d.draw(random)
		drawn[int(p[0])][min(int(p[1]*bins), bins-1)] += 1.0 / samples
	}
	for choice := range drawn {
		for bin, got := range drawn[choice] {
			want := 0.0
			for i := range 20 {
				x := (float64(bin) + (float64(i)+0.5)/20) / bins
				want += math.Exp(d.logAt(space.shares(Point{float64(choice), x}))) / (3 * bins * 20)
			}
			if math.Abs(got-want) > 4*math.Sqrt(want/samples) {
				t.Errorf("choice %d, bin %d has %.4f of the draws and %.4f of the density", choice, bin, got, want)
			}
		}
	}
}
