// Package discover puts the models of a finished experiment to use: new links, chains of them, a
// cleaned graph, and the evidence behind each.
package discover

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/orchestrator/ensemble"
	"github.com/linklab/linklab/orchestrator/experiment"
	"github.com/linklab/linklab/orchestrator/plan"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/orchestrator/stages"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/registry/datasets"
)

// Subject is one method under one condition, with its data. It answers what needs no model, so
// that a mistyped name is found before any is trained.
type Subject struct {
	*datasets.Dataset
	Experiment *experiment.Experiment
	Cell       *plan.Cell
}

// SubjectOf is the subject of a cell.
func SubjectOf(e *experiment.Experiment, cell *plan.Cell) Subject {
	return Subject{e.DataOf(cell).Dataset, e, cell}
}

// Targets lists the relations that the method was trained to predict.
func (s Subject) Targets() []int32 { return s.Cell.Protocol.Targets(s.Schema) }

// Target finds a target relation by its name.
func (s Subject) Target(name string) (int32, error) {
	var names []string
	for _, relation := range s.Targets() {
		if names = append(names, s.Relations[relation].Name); s.Relations[relation].Name == name {
			return relation, nil
		}
	}
	if slices.ContainsFunc(s.Relations, func(r sdk.Relation) bool { return r.Name == name }) {
		return 0, problem.New("the method was not trained to predict %q; add it to protocol.relations", name)
	}
	return 0, problem.New("%s", problem.Unknown("relation", name, names))
}

// Panel is the ensemble of a subject's models, one for each repeat.
type Panel struct {
	Subject
	Members []*experiment.Member
	known   sdk.Triples
}

// NewPanel joins the members of one cell.
func NewPanel(e *experiment.Experiment, members []*experiment.Member) *Panel {
	s := SubjectOf(e, members[0].Cell)
	return &Panel{Subject: s, Members: members, known: protocol.Facts(s.Dataset, s.Cell.Protocol)}
}

// Known reports whether the dataset has, in any split, a link, a twin of it, or an edge that nearly implies it.
func (p *Panel) Known(t sdk.Triple) bool { return p.known.Contains(p.Canonical(t)) }

// Ratio is the number of negatives for each positive at which the probabilities of a relation hold,
// or 0 if that is not known.
func (p *Panel) Ratio(relation int32) float64 {
	var sum float64
	for _, m := range p.Members {
		switch calibration, train := m.Decision.RuleOf(relation).Calibration, m.Audit.Train; {
		case calibration != nil && calibration.Ratio > 0:
			sum += calibration.Ratio
		case calibration != nil && m.Method.Learner != nil && m.Method.Rerank == 0:
			sum += float64(train.Negatives) / float64(train.Positives) // the learner's own probabilities
		default:
			return 0
		}
	}
	return sum / float64(len(p.Members))
}

// Calibrated reports whether the members' scores can be turned into probabilities.
func (p *Panel) Calibrated() bool {
	return !slices.ContainsFunc(p.Members, func(m *experiment.Member) bool { return m.Decision.Calibration == nil })
}

// Judge has every member score the pairs.
func (p *Panel) Judge(ctx context.Context, pairs sdk.Pairs) (*ensemble.Tally, error) {
	scores, err := p.scores(ctx, pairs)
	if err != nil {
		return nil, err
	}
	return p.tally(pairs, scores), nil
}

func (p *Panel) tally(pairs sdk.Pairs, scores [][]float32) *ensemble.Tally {
	tally := ensemble.NewTally(pairs)
	for i, m := range p.Members {
		tally.Add(scores[i], m.Decision)
	}
	return tally
}

func (p *Panel) scores(ctx context.Context, pairs sdk.Pairs) ([][]float32, error) {
	return p.scoresBy(ctx, pairs, (*stages.Model).Score)
}

func (p *Panel) scoresBy(ctx context.Context, pairs sdk.Pairs, score func(*stages.Model, context.Context, sdk.Pairs, []float32) error) ([][]float32, error) {
	scores := make([][]float32, len(p.Members))
	return scores, p.eachMember(ctx, func(ctx context.Context, i int, m *experiment.Member) error {
		scores[i] = make([]float32, pairs.Len())
		return score(m.Model, ctx, pairs, scores[i])
	})
}

func (p *Panel) eachMember(ctx context.Context, do func(ctx context.Context, i int, m *experiment.Member) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(p.Experiment.Cores)
	for i, m := range p.Members {
		group.Go(func() error { return do(ctx, i, m) })
	}
	return group.Wait()
}

// tileRows is how many pairs are judged at once: all members' scores of them take 128 MB at most.
func (p *Panel) tileRows() int { return min(1<<20, (32<<20)/len(p.Members)) }
