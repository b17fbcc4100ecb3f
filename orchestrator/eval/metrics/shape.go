package metrics

import (
	"math/bits"
	"strings"

	"github.com/linklab/linklab/plugins/sdk/graph"
)

// DegreeBins are the keys of [Breakdown.ByDegree], in order.
var DegreeBins = []string{"0", "1-3", "4-15", "16-63", "64-255", "256+"}

// manyFrom is the mean number of partners from which a side of a relation counts as "N"
// (Bordes et al. 2013).
const manyFrom = 1.5

// shape is what breakdowns need to know of a graph.
type shape struct {
	degrees    []uint32
	categories []string
}

func shapeOf(g *graph.Graph) *shape {
	s, _ := graph.Once(&g.Memo, func() (*shape, error) {
		s := &shape{degrees: make([]uint32, g.NumNodes())}
		for i, head := range g.Edges.Head {
			s.degrees[head]++
			s.degrees[g.Edges.Tail[i]]++
		}
		s.categories = Categories(g)
		return s, nil
	})
	return s
}

// Categories says of each relation whether it is 1-1, 1-N, N-1 or N-N.
func Categories(g *graph.Graph) []string {
	seenIn := make([]int, g.NumNodes())
	round := 0
	multiplicity := func(ends ...[]int32) string {
		round++
		var all, distinct float64
		for _, nodes := range ends {
			for _, node := range nodes {
				all++
				distinct += indicator(seenIn[node] != round)
				seenIn[node] = round
			}
		}
		if all/distinct >= manyFrom {
			return "N"
		}
		return "1"
	}
	categories := make([]string, len(g.Relations))
	for r, relation := range g.Relations {
		edges := g.Edges.Slice(g.Edges.Span(int32(r)))
		if relation.Symmetric {
			both := multiplicity(edges.Head, edges.Tail)
			categories[r] = both + "-" + both
		} else {
			categories[r] = multiplicity(edges.Tail) + "-" + multiplicity(edges.Head)
		}
	}
	return categories
}

// degreeBin leaves out the pair's own edge, which would put positives in higher bins than negatives.
func (s *shape) degreeBin(g *graph.Graph, t graph.Triple) int {
	degree := s.lesserDegree(t)
	if degree > 0 && binOfDegree(degree-1) != binOfDegree(degree) {
		if _, isEdge := g.Find(t); isEdge {
			degree--
		}
	}
	return binOfDegree(degree)
}

func (s *shape) lesserDegree(t graph.Triple) uint32 { return min(s.degrees[t.Head], s.degrees[t.Tail]) }

func binOfDegree(degree uint32) int { return min((bits.Len32(degree)+1)/2, len(DegreeBins)-1) }

// typeSetsOf gives the type sets of a pair's ends, in one order if its relation is symmetric.
func typeSetsOf(schema *graph.Schema, t graph.Triple) [2]int32 {
	head, tail := schema.TypeSetOf[t.Head], schema.TypeSetOf[t.Tail]
	if head > tail && schema.Relations[t.Relation].Symmetric {
		return [2]int32{tail, head}
	}
	return [2]int32{head, tail}
}

func typeSetName(schema *graph.Schema, set int32) string {
	var names []string
	for _, t := range schema.TypeSets[set] {
		names = append(names, schema.Types[t])
	}
	return strings.Join(names, "|")
}
