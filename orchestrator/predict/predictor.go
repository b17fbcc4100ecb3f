// Package predict puts a trained model to use: new links, chains of them, a cleaned graph, and the evidence behind
// each. It needs a model and its graph, and no plan.
package predict

import (
	"sync"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/orchestrator/model"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/plugins/sdk/graph"
)

// Domain is the graph that a model is asked about. It answers what needs no model, so that a mistyped name is found
// before any is trained.
type Domain struct {
	model.Subject
	Notef func(format string, args ...any)
}

// Targets lists the relations that the method was trained to predict.
func (d Domain) Targets() []int32 { return d.Protocol.Targets(d.Schema) }

// Relation finds a target relation by its name or its title.
func (d Domain) Relation(text string) (int32, error) {
	var names []string
	for _, relation := range d.Targets() {
		names = append(names, d.Relations[relation].Name)
	}
	name, err := d.Titles().Resolve(text, names)
	if err == nil {
		relation, _ := d.FindRelation(name)
		return relation, nil
	}
	if _, other := d.RelationCalled(text); other == nil {
		return 0, problem.New("the method was not trained to predict %q; add it to protocol.relations", text)
	}
	return 0, problem.New("%v", err)
}

// Predictor is a model with its graph.
//
// A pair has one verdict, whether it is found by a search, given in a list or part of a chain, and a symmetric pair
// has the same from both ends. A search never gives the pair of a node with itself. Ties are broken by the triple,
// so the order of results does not depend on how the pairs were divided into tiles.
type Predictor struct {
	Domain
	*model.Ensemble
	known graph.Triples
	judges
	// RestatedBy names the relations that restate a pair's own and join its ends, also those kept as evidence.
	RestatedBy func(graph.Triple) []string
	// hubsByRelation keeps what hubsOf has found.
	hubsByRelation sync.Map
}

// New readies a model for questions.
func New(domain Domain, ensemble *model.Ensemble) (*Predictor, error) {
	all := domain.Protocol
	all.Evidence = nil
	p := &Predictor{
		Domain: domain, Ensemble: ensemble,
		known: protocol.Facts(domain.Dataset, domain.Protocol), RestatedBy: protocol.RestatedBy(domain.Dataset, all),
	}
	var err error
	p.judges, err = judgesOf(domain, ensemble)
	return p, err
}

// Known reports whether the dataset has, in any split, a link, a twin of it, or an edge that nearly implies it.
func (p *Predictor) Known(t graph.Triple) bool { return p.known.Contains(p.Canonical(t)) }

// Refuted reports whether a curated label calls a link false.
func (p *Predictor) Refuted(t graph.Triple) bool {
	if p.Labels.Len() == 0 {
		return false
	}
	isTrue, labelled := protocol.LabelOf(p.Dataset, t)
	return labelled && !isTrue
}

// tileRows is how many pairs are judged at once: all members' scores of them take 128 MB at most.
func (p *Predictor) tileRows() int { return min(1<<20, (32<<20)/len(p.Members)) }
