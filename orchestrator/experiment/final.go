package experiment

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/linklab/linklab/internal/number"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/model"
	"github.com/linklab/linklab/orchestrator/pipeline/plan"
	"github.com/linklab/linklab/orchestrator/pipeline/stages"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/orchestrator/spec"
	"github.com/linklab/linklab/plugins/sdk/graph"
)

// Final gives the model that answers questions about a study, and computes what the cache lacks. It has the settings
// that validation chose, and is trained on all known links. Its probabilities hold at each target's prior.
// For nodes without a link it has cold ensembles, which learn from held-out nodes.
//
// The models of the task denoise judge the graph's own edges, and have seen them all already: it is those.
func (e *Experiment) Final(ctx context.Context, study *plan.Study) (*model.Ensemble, error) {
	if study.Protocol.Task == protocol.Denoise {
		return e.denoisers(ctx, study)
	}
	data := e.DataOf(study).Dataset
	candidate, err := e.settings(ctx, study)
	if err != nil {
		return nil, err
	}
	ensemble, err := e.finalUnder(ctx, study, candidate, protocol.Novelty{})
	if err != nil {
		return nil, err
	}
	for _, relation := range study.Protocol.Targets(data.Schema) {
		prior := protocol.Prior(data, relation)
		for i, m := range ensemble.Members {
			ensemble.Members[i].Decision = m.Decision.AtPrior(relation, prior)
		}
	}
	return ensemble, e.addColdEnsembles(ctx, ensemble, study, candidate)
}

// addColdEnsembles trains those that the study needs. One that cannot be trained is left out with a note.
func (e *Experiment) addColdEnsembles(
	ctx context.Context, main *model.Ensemble, study *plan.Study, candidate spec.Candidate,
) error {
	data := e.DataOf(study).Dataset
	plans, err := study.Protocol.ColdPlans(data)
	if err != nil {
		return err
	}
	for _, p := range plans {
		if p.ByMain && candidate.Learner != nil { // an extractor's own score does not learn from those rows
			overstates, err := overstatesLinks(ctx, main, data.Schema, p)
			if err != nil {
				return err
			}
			if !overstates {
				main.AlsoFor = append(main.AlsoFor, p.Kind)
				continue
			}
		}
		cold, err := e.finalUnder(ctx, study, candidate, p.Novelty)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			e.Notef("the model cannot be trained for %s: %v", p.Kind.WithoutLink(), err)
			continue
		}
		for relation, prior := range p.Priors {
			if err := setColdPrior(ctx, cold, data.Schema, relation, prior); err != nil {
				return err
			}
		}
		main.Cold = append(main.Cold, cold)
	}
	return nil
}

// setColdPrior makes a relation's probabilities add up to the links that the nodes without any are taken to have.
func setColdPrior(
	ctx context.Context, cold *model.Ensemble, schema *graph.Schema, relation int32, prior protocol.ColdPrior,
) error {
	cold.SetRatio(relation, prior.Ratio)
	mean, err := meanProbability(ctx, cold, schema, prior)
	if err != nil {
		return err
	}
	share := prior.Share(mean)
	for i, m := range cold.Members {
		cold.Members[i].Decision = m.Decision.Thinned(relation, share, 1/(share*mean)-1)
	}
	return nil
}

// overstatesLinks reports whether the main ensemble gives a plan's nodes far more links than they are taken to have.
// Its calibration holds over all pairs, and its learner may not tell these from the likelier ones of other nodes.
func overstatesLinks(
	ctx context.Context, main *model.Ensemble, schema *graph.Schema, p protocol.ColdPlan,
) (bool, error) {
	const leastShare = 2.0 / 3 // the estimate from 50 nodes has a standard error of a seventh
	for _, relation := range slices.Sorted(maps.Keys(p.Priors)) {
		mean, err := meanProbability(ctx, main, schema, p.Priors[relation])
		if err != nil || p.Priors[relation].Share(mean) < leastShare {
			return true, err
		}
	}
	return false, nil
}

// meanProbability is that of a prior's sample. Without one, it is that of the prior's ratio.
func meanProbability(
	ctx context.Context, ensemble *model.Ensemble, schema *graph.Schema, prior protocol.ColdPrior,
) (mean float64, _ error) {
	n := prior.Sample.Len()
	if n == 0 || !ensemble.Calibrated() {
		return 1 / (1 + prior.Ratio), nil
	}
	verdicts, err := ensemble.Verdicts(ctx, schema, graph.Pairs{List: prior.Sample})
	if err != nil {
		return 0, err
	}
	for row := range n {
		mean += float64(verdicts.At(row).Probability) / float64(n)
	}
	return mean, nil
}

// finalUnder trains an ensemble on all known links, in parts that are held out to have a novelty.
func (e *Experiment) finalUnder(
	ctx context.Context, study *plan.Study, candidate spec.Candidate, novelty protocol.Novelty,
) (*model.Ensemble, error) {
	config, err := study.Protocol.Final(e.DataOf(study).Dataset, cmp.Or(novelty.Kind, protocol.Random))
	if err != nil {
		return nil, e.Spec.Locate(err)
	}
	final := e.Plan.Final(study, config, candidate, novelty.Isolated)
	if err := e.checkTrials(ctx, []*plan.Trial{final.Trial}); err != nil {
		return nil, err
	}
	e.Runner.Expect(final.Calibrate)
	e.Runner.Start(ctx, final.Calibrate)
	ensemble := &model.Ensemble{Name: study.Method, Logits: final.Method.Logits(), Novelty: novelty}
	for _, m := range final.Members {
		member, err := e.finalMember(ctx, final, m)
		if err != nil {
			return nil, err
		}
		ensemble.Members = append(ensemble.Members, member)
	}
	return ensemble, nil
}

func (e *Experiment) finalMember(
	ctx context.Context, final *plan.Final, m stages.Method,
) (member model.Member, err error) {
	member.Model, err = e.trained(ctx, m)
	if err != nil {
		return member, err
	}
	calibrated, err := e.Runner.Get(ctx, final.Calibrate)
	if err != nil {
		return member, err
	}
	member.Decision, err = stages.ReadDecision(calibrated)
	if err != nil || m.Learner == nil {
		return member, err
	}
	err = e.WithFold(ctx, m.Rows, func(fold *protocol.Fold) error {
		member.Learned = graph.Triples{
			Head: slices.Clone(fold.Train.Head), Relation: slices.Clone(fold.Train.Relation),
			Tail: slices.Clone(fold.Train.Tail),
		}
		return nil
	})
	return member, err
}

// settings is the candidate that most repeats chose, with the median of their blends. Of equals it is the first in a
// list, or the first repeat's in a search. Blends of several weights are ordered by their first.
func (e *Experiment) settings(ctx context.Context, study *plan.Study) (spec.Candidate, error) {
	if len(study.Candidates) == 1 && !study.Candidates[0].TuneBlend && study.Follows == nil {
		return study.Candidates[0], nil
	}
	if err := e.Check(ctx, []*plan.Study{study}, math.MaxInt); err != nil {
		return spec.Candidate{}, err
	}
	members, err := e.members(ctx, study)
	if err != nil {
		return spec.Candidate{}, err
	}
	if study.Search == nil {
		slices.SortStableFunc(members, func(a, b *Member) int { return cmp.Compare(a.Number, b.Number) })
	}
	blends := map[string][]number.Weights{}
	for _, m := range members {
		key := keyOf(m.Candidate.Params)
		blends[key] = append(blends[key], m.Model.Blend)
	}
	wins := func(m *Member) int { return len(blends[keyOf(m.Candidate.Params)]) }
	c := slices.MaxFunc(members, func(a, b *Member) int { return cmp.Compare(wins(a), wins(b)) }).Candidate
	own := slices.SortedFunc(slices.Values(blends[keyOf(c.Params)]), slices.Compare)
	c.Blend, c.TuneBlend = own[len(own)/2], false
	return c, nil
}

func (e *Experiment) denoisers(ctx context.Context, study *plan.Study) (*model.Ensemble, error) {
	if err := e.Check(ctx, []*plan.Study{study}, math.MaxInt); err != nil {
		return nil, err
	}
	members, err := e.Members(ctx, study)
	if err != nil {
		return nil, err
	}
	ensemble := &model.Ensemble{Name: study.Method, Logits: members[0].Method.Logits()}
	for _, m := range members {
		ensemble.Members = append(ensemble.Members, model.Member{Model: m.Model, Decision: withRatio(m)})
	}
	if ensemble.Calibrated() && slices.Contains(e.DataOf(study).Labels.Labels, 0) {
		ensemble.Labelled, err = e.validationMoments(ctx, members)
	}
	return ensemble, err
}

// withRatio says at which ratio a learner's own probabilities hold: that of its training rows.
func withRatio(m *Member) metrics.Decision {
	d := m.Decision
	if d.Calibration != nil && d.Calibration.Ratio == 0 && m.Method.Learner != nil {
		own := *d.Calibration
		own.Ratio = float64(m.Audit.Train.Negatives) / float64(m.Audit.Train.Positives)
		d.Calibration = &own
	}
	return d
}

// validationMoments describes the members' probabilities of their validation rows, by label. It is nil for too few.
func (e *Experiment) validationMoments(ctx context.Context, members []*Member) (*[2]model.Moments, error) {
	var byLabel [2][]float64
	var failure error
	for _, m := range members {
		failure = errors.Join(failure, e.WithFold(ctx, m.Fold, func(fold *protocol.Fold) error {
			scores := make([]float32, fold.Valid.Len())
			err := m.Model.Score(ctx, graph.Pairs{List: fold.Valid.Triples}, scores)
			for i, label := range fold.Valid.Labels {
				byLabel[label] = append(byLabel[label], m.Decision.Probability(fold.Valid.Relation[i], scores[i]))
			}
			return err
		}))
	}
	if failure != nil || min(len(byLabel[0]), len(byLabel[1])) < 2 {
		return nil, failure
	}
	var moments [2]model.Moments
	for label, all := range byLabel {
		mean, variance := stat.MeanVariance(all, nil)
		moments[label] = model.Moments{Mean: mean, Variance: variance / float64(len(all))}
	}
	return &moments, nil
}
