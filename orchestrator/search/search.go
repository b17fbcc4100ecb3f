// Package search proposes the settings that a sweep tries. It knows nothing of specs, plugins or stages.
package search

import (
	"iter"
	"maps"
	"slices"
)

// Strategy proposes points of one space. Its caller alternates: it asks for a point, tries it, and tells the strategy.
//
// Ask never proposes a point that was told. The points follow from the space, the options and what was told, and from
// nothing else, so a search can be replayed. A Strategy is not safe for concurrent use.
type Strategy interface {
	// Ask returns false when the search is over.
	Ask() (Point, bool)
	Tell(tried Point)
}

// Options bound and seed a search. A grid needs neither.
type Options struct {
	Trials int
	Seed   int64
}

// Strategies has each strategy under its key in a sweep.
var Strategies = map[string]func(Space, Options) Strategy{
	Grid:   newGrid,
	Random: newRandom,
}

// Names lists the strategies in alphabetical order.
func Names() []string { return slices.Sorted(maps.Keys(Strategies)) }

// Points drives a strategy to its end. That suits those whose proposals depend on no result.
func Points(s Strategy) iter.Seq[Point] {
	return func(yield func(Point) bool) {
		for {
			point, ok := s.Ask()
			if !ok || !yield(point) {
				return
			}
			s.Tell(point)
		}
	}
}
