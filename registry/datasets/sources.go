package datasets

import (
	"errors"
	"slices"
	"strings"

	"github.com/linklab/linklab/internal/problem"
)

// Sources says which of several sources state each edge.
type Sources struct {
	// Names is sorted, and numbers the sources.
	Names []string `json:"names"`
	// Sets has lists of sources, each in ascending order, and SetOf gives each edge its entry in Sets.
	Sets  [][]int32 `json:"sets"`
	SetOf []int32   `json:"-"`
}

// Find gives the number of the source with a name, which may lack the file's extensions if that leaves no doubt.
// The error is a bare sentence.
func (s *Sources) Find(name string) (int32, error) {
	if source := slices.Index(s.Names, name); source >= 0 {
		return int32(source), nil
	}
	hasStem := func(own string) bool { return strings.HasPrefix(own, name+".") }
	if source := slices.IndexFunc(s.Names, hasStem); source >= 0 && !slices.ContainsFunc(s.Names[source+1:], hasStem) {
		return int32(source), nil
	}
	return 0, errors.New(problem.Unknown("source", name, s.Names))
}

// OnlyIn makes a test of whether no other sources than some state an edge.
func (s *Sources) OnlyIn(sources ...int32) func(edge int) bool {
	within := make([]bool, len(s.Sets))
	for i, set := range s.Sets {
		within[i] = !slices.ContainsFunc(set, func(source int32) bool { return !slices.Contains(sources, source) })
	}
	return func(edge int) bool { return within[s.SetOf[edge]] }
}

// SourceCounts says what became of the rows of one of several sources.
type SourceCounts struct {
	Name string `json:"name"`
	// Kept counts the rows that state a true edge. Unmapped counts those for which `map` has no target, and
	// Filtered the rest: those left out by `where` or `missing`, by their relation or by their label.
	Kept     int `json:"kept"`
	Filtered int `json:"filtered"`
	Unmapped int `json:"unmapped"`
	// Edges counts the graph's edges that the source states, and Known those that another states too.
	Edges int `json:"edges"`
	Known int `json:"known"`
	// Joined counts its edges whose ends both have an edge in another source, and HalfJoined those where one has.
	Joined     int `json:"joined"`
	HalfJoined int `json:"half_joined"`
}
