// Package predict puts a trained model to use: new links, chains of them, a cleaned graph, and the evidence behind
// each. It needs a model and its graph, and no plan.
package predict

import (
	"slices"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/orchestrator/model"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/plugins/sdk"
)

// Target is the graph that a model is asked about. It answers what needs no model, so that a mistyped name is found
// before any is trained.
type Target struct {
	model.Subject
	Notef func(format string, args ...any)
}

// Targets lists the relations that the method was trained to predict.
func (s Target) Targets() []int32 { return s.Protocol.Targets(s.Schema) }

// Relation finds a target relation by its name.
func (s Target) Relation(name string) (int32, error) {
	var names []string
	for _, relation := range s.Targets() {
		if s.Relations[relation].Name == name {
			return relation, nil
		}
		names = append(names, s.Relations[relation].Name)
	}
	if slices.ContainsFunc(s.Relations, func(r sdk.Relation) bool { return r.Name == name }) {
		return 0, problem.New("the method was not trained to predict %q; add it to protocol.relations", name)
	}
	return 0, problem.New("%s", problem.Unknown("relation", name, names))
}

// Predictor is a model with its graph.
type Predictor struct {
	Target
	*model.Ensemble
	known sdk.Triples
	// RestatedBy names the relations that restate a pair's own and join its ends, also those kept as evidence.
	RestatedBy func(sdk.Triple) []string
}

// New readies a model for questions.
func New(target Target, ensemble *model.Ensemble) *Predictor {
	all := target.Protocol
	all.Evidence = nil
	return &Predictor{
		Target: target, Ensemble: ensemble,
		known: protocol.Facts(target.Dataset, target.Protocol), RestatedBy: protocol.RestatedBy(target.Dataset, all),
	}
}

// Known reports whether the dataset has, in any split, a link, a twin of it, or an edge that nearly implies it.
func (p *Predictor) Known(t sdk.Triple) bool { return p.known.Contains(p.Canonical(t)) }

// tileRows is how many pairs are judged at once: all members' scores of them take 128 MB at most.
func (p *Predictor) tileRows() int { return min(1<<20, (32<<20)/len(p.Members)) }
