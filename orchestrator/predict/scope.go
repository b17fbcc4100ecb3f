package predict

import (
	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/orchestrator/eval/ranking"
	"github.com/linklab/linklab/plugins/sdk/graph"
)

// Scope is the pairs among which links are sought: grids of some anchors and the nodes whose types fit.
type Scope []*graph.Grid

// mostPairs bounds a search to what ends within hours.
const mostPairs = 2_000_000_000

// Everything is the scope of all typed pairs of the relations.
func (d Domain) Everything(relations []int32) (Scope, error) {
	var scope Scope
	pairs := 0
	for _, relation := range relations {
		heads, tails := d.Sides(relation)
		scope = append(scope, &graph.Grid{Relation: relation, Anchors: heads, Candidates: tails})
		pairs += len(heads) * len(tails)
	}
	if pairs > mostPairs {
		return nil, problem.New("there are %d pairs to score, and the limit is %d; "+
			"narrow them with --relation, --head, --tail or --pairs", pairs, mostPairs)
	}
	return scope, nil
}

// Around is the scope of one head, or one tail, under those of the relations that it fits.
func (d Domain) Around(anchor int32, asTail bool, relations []int32) (Scope, error) {
	var scope Scope
	for _, relation := range relations {
		if d.Fits(anchor, []int32{relation}, asTail) {
			scope = append(scope, d.grid(relation, asTail, anchor))
		}
	}
	if len(scope) == 0 {
		side, other := "head", "--tail"
		if asTail {
			side, other = "tail", "--head"
		}
		e := d.Entity(anchor)
		return nil, problem.New("%s is of type %s, which is never the %s of %s; did you mean %s?",
			e.Label(), e.Type, side, d.Relations[relations[0]].Name, other)
	}
	return scope, nil
}

func (d Domain) grid(relation int32, anchorsAreTails bool, anchors ...int32) *graph.Grid {
	candidates := ranking.Candidates(d.Schema, relation, anchorsAreTails, true)
	return &graph.Grid{Relation: relation, AnchorsAreTails: anchorsAreTails, Anchors: anchors, Candidates: candidates}
}
