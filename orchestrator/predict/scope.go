package predict

import (
	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/orchestrator/eval/ranking"
	"github.com/linklab/linklab/plugins/sdk"
)

// Scope is the pairs among which links are sought: grids of some anchors and the nodes whose types fit.
type Scope []*sdk.Grid

// mostPairs bounds a search to what ends within hours.
const mostPairs = 2_000_000_000

// Everything is the scope of all typed pairs of the relations.
func (s Target) Everything(relations []int32) (Scope, error) {
	var scope Scope
	pairs := 0
	for _, relation := range relations {
		heads, tails := s.Sides(relation)
		scope, pairs = append(scope, &sdk.Grid{Relation: relation, Anchors: heads, Candidates: tails}), pairs+len(heads)*len(tails)
	}
	if pairs > mostPairs {
		return nil, problem.New("there are %d pairs to score, and the limit is %d; narrow them with --relation, --head, --tail or --pairs", pairs, mostPairs)
	}
	return scope, nil
}

// Around is the scope of one head, or one tail, under those of the relations that it fits.
func (s Target) Around(anchor int32, asTail bool, relations []int32) (Scope, error) {
	var scope Scope
	for _, relation := range relations {
		if s.Fits(anchor, []int32{relation}, asTail) {
			scope = append(scope, s.grid(relation, asTail, anchor))
		}
	}
	if len(scope) == 0 {
		side, other := "head", "--tail"
		if asTail {
			side, other = "tail", "--head"
		}
		e := s.Entity(anchor)
		return nil, problem.New("%s is of type %s, which is never the %s of %s; did you mean %s?", e.Label(), e.Type, side, s.Relations[relations[0]].Name, other)
	}
	return scope, nil
}

func (s Target) grid(relation int32, anchorsAreTails bool, anchors ...int32) *sdk.Grid {
	candidates := ranking.Candidates(s.Schema, relation, anchorsAreTails, true)
	return &sdk.Grid{Relation: relation, AnchorsAreTails: anchorsAreTails, Anchors: anchors, Candidates: candidates}
}
