// Package search proposes the settings that a sweep tries, and decides how long each is trained. It knows nothing of
// specs, plugins or stages.
package search

import (
	"cmp"
	"iter"
	"maps"
	"slices"
)

// Strategy proposes points of one space, each once.
//
// The points follow from the space, the options and what was told, and from nothing else, so a search can be replayed.
// The number of trials only says where they end. A Strategy is not safe for concurrent use.
type Strategy interface {
	// Needs is how many results, those of the first points, it is to be told before the next Ask.
	Needs() int
	// Tell gives the result of the first point that has none yet.
	Tell(Result)
	// Ask returns false when the search is over.
	Ask() (Point, bool)
}

// Result is how far a trial came, and its loss there. The loss of one that failed is infinite.
type Result struct {
	Rung int
	Loss float64
}

// compare puts the better result first. Losses at different rungs cannot be compared, so the higher rung leads.
func (r Result) compare(other Result) int {
	return cmp.Or(cmp.Compare(other.Rung, r.Rung), cmp.Compare(r.Loss, other.Loss))
}

// Options bound and seed a search. A grid needs none.
type Options struct {
	Trials int
	Seed   int64

	// The rest is for [TPE]. Stream tells apart the searches that have one seed.
	Stream int
	// First, unless nil, is the first point.
	First Point
	// Parallel is the most trials that can run at once after the first ten. 0 means [DefaultParallel].
	Parallel int
}

// Strategies has each strategy under its key in a sweep.
var Strategies = map[string]func(Space, Options) Strategy{
	Grid:   newGrid,
	Random: newRandom,
	TPE:    newTPE,
}

// Names lists the strategies in alphabetical order.
func Names() []string { return slices.Sorted(maps.Keys(Strategies)) }

// Points drives a strategy that needs no results to its end.
func Points(s Strategy) iter.Seq[Point] {
	return func(yield func(Point) bool) {
		for {
			point, ok := s.Ask()
			if !ok || !yield(point) {
				return
			}
		}
	}
}

// blind is part of the strategies that need no results.
type blind struct{}

func (blind) Needs() int  { return 0 }
func (blind) Tell(Result) {}
