package search

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

// TPE is the tree-structured Parzen estimator (Bergstra et al. 2011) in its multivariate form. It proposes the point
// that is likeliest under the best trials so far, as against the others.
const TPE = "search"

// DefaultParallel is the default of [Options.Parallel].
const DefaultParallel = 3

const (
	// startup is the number of trials that are spread over the space before any result is used.
	startup = 10
	// goodShare of the trials are the good ones, but no more than mostGood.
	goodShare = 0.15
	mostGood  = 25
	// draws is the number of points from the good trials' density among which one is chosen.
	draws = 24
)

type tpe struct {
	space   Space
	options Options
	points  []Point
	// results are those of the first points.
	results []Result
	tried   map[string]bool
	// strata has, for each axis, the order in which the first trials visit its equal parts: a Latin hypercube.
	strata [][]int
}

func newTPE(space Space, options Options) Strategy {
	t := &tpe{space: space, options: options, tried: map[string]bool{}}
	if options.Parallel == 0 {
		t.options.Parallel = DefaultParallel
	}
	random := t.stream(-1)
	for range space {
		t.strata = append(t.strata, random.Perm(startup))
	}
	return t
}

// stream has the random numbers of one trial.
func (t *tpe) stream(number int) *rand.Rand {
	return streamOf(t.options.Seed, fmt.Sprint(t.options.Stream, " ", number))
}

func (t *tpe) Needs() int {
	if len(t.points) < startup || len(t.points) >= t.options.Trials {
		return 0
	}
	return max(len(t.points)+1-t.options.Parallel, 0)
}

func (t *tpe) Tell(result Result) { t.results = append(t.results, result) }

func (t *tpe) Ask() (Point, bool) {
	if len(t.points) >= t.options.Trials {
		return nil, false
	}
	random := t.stream(len(t.points))
	point := t.propose(random)
	// So many draws in vain show that the space has no point left, or none that is likely.
	const attempts = 2000
	for i := 0; point == nil || t.tried[fmt.Sprint(point)]; i++ {
		if i == attempts {
			return nil, false
		}
		point = t.space.at(func(int) float64 { return random.Float64() })
	}
	t.points = append(t.points, point)
	t.tried[fmt.Sprint(point)] = true
	return point, true
}

// propose gives nil if the results say nothing, or point only to what has been tried.
func (t *tpe) propose(random *rand.Rand) (best Point) {
	number := len(t.points)
	switch {
	case number == 0 && t.options.First != nil:
		return t.options.First
	case number < startup:
		return t.space.at(func(axis int) float64 {
			return (float64(t.strata[axis][number]) + random.Float64()) / float64(startup)
		})
	}
	good, bad := t.divide()
	if len(good) == 0 {
		return nil
	}
	likely, unlikely := newDensities(t.space, good, bad)
	highest := math.Inf(-1)
	for range draws {
		point := likely.draw(random)
		if t.tried[fmt.Sprint(point)] {
			continue
		}
		shares := t.space.shares(point)
		if ratio := likely.logAt(shares) - unlikely.logAt(shares); ratio > highest {
			best, highest = point, ratio
		}
	}
	return best
}

// divide lists the good points, the best first, and the others. Those without a result count as bad, which keeps
// trials that run at once apart.
func (t *tpe) divide() (good, bad []Point) {
	order := make([]int, len(t.results))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return t.results[a].compare(t.results[b]) })
	count := min(int(math.Ceil(goodShare*float64(len(order)))), mostGood)
	for place, i := range order {
		if place < count && !math.IsInf(t.results[i].Loss, 1) {
			good = append(good, t.points[i])
		} else {
			bad = append(bad, t.points[i])
		}
	}
	return good, append(bad, t.points[len(t.results):]...)
}
