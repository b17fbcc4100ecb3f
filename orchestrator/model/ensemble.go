package model

import (
	"context"
	"reflect"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/wire"
)

// Ensemble is the models of one method that answer together.
//
// A pair is judged by the members that did not learn from it, of which there is
// always one, and by nothing but the pair itself: so it has one verdict, however it was asked for.
type Ensemble struct {
	// Name is that of the method, and Logits says whether its scores are logits.
	Name    string
	Logits  bool
	Members []Member
	// Labelled, for the task denoise, describes the probabilities of the false and of the true validation edges.
	Labelled *[2]Moments
	// Cold has the ensembles that judge pairs of nodes without a link in this one's place.
	// The Novelty of each says which.
	Cold []*Ensemble
	protocol.Novelty
	// AlsoFor names the ends without a link of which this ensemble's own rows had enough.
	AlsoFor []protocol.SplitKind
}

// WithCold lists the ensemble and its cold ones.
func (e *Ensemble) WithCold() []*Ensemble { return append([]*Ensemble{e}, e.Cold...) }

// everyMember yields the members of the ensemble and of its cold ones.
func (e *Ensemble) everyMember(yield func(*Member) bool) {
	for _, own := range e.WithCold() {
		for i := range own.Members {
			if !yield(&own.Members[i]) {
				return
			}
		}
	}
}

// Member is a model with the rule that turns its scores into probabilities and votes.
type Member struct {
	*Model
	Decision metrics.Decision
	// Learned are the sorted rows that it was trained on, if it is to judge none of them.
	Learned sdk.Triples
}

// Moments are a mean and the variance of that mean.
type Moments struct {
	Mean     float64
	Variance float64
}

// Calibrated reports whether the members' scores can be turned into probabilities.
func (e *Ensemble) Calibrated() bool {
	return !slices.ContainsFunc(e.Members, func(m Member) bool { return m.Decision.Calibration == nil })
}

// ScoresOnly is the ensemble without probabilities and votes, for a kind of pairs that it was not calibrated on.
func (e *Ensemble) ScoresOnly(kind protocol.SplitKind) *Ensemble {
	bare := &Ensemble{Name: e.Name, Logits: e.Logits, Members: slices.Clone(e.Members)}
	bare.Kind = kind
	for i := range bare.Members {
		bare.Members[i].Decision = metrics.Decision{}
	}
	return bare
}

// Ratio is the number of false pairs for each true one at which a relation's probabilities hold, or 0 if unknown.
func (e *Ensemble) Ratio(relation int32) float64 {
	sum := 0.0
	for _, m := range e.Members {
		calibration := m.Decision.RuleOf(relation).Calibration
		if calibration == nil || calibration.Ratio == 0 {
			return 0
		}
		sum += calibration.Ratio
	}
	return sum / float64(len(e.Members))
}

// SetRatio makes a relation's probabilities hold at another ratio. Their order and the votes stay.
func (e *Ensemble) SetRatio(relation int32, ratio float64) {
	for m := range e.everyMember {
		m.Decision = m.Decision.AtRatio(relation, ratio)
	}
}

// Abstains reports whether a member learned from a canonical pair.
func (e *Ensemble) Abstains(member int, pair sdk.Triple) bool {
	return e.Members[member].Learned.Contains(pair)
}

// Verdicts has the members score some pairs, and joins their scores.
func (e *Ensemble) Verdicts(ctx context.Context, schema *sdk.Schema, pairs sdk.Pairs) (*Aggregate, error) {
	scores, err := e.Scores(ctx, pairs)
	if err != nil {
		return nil, err
	}
	return e.Aggregate(schema, pairs, scores), nil
}

// Aggregate joins the members' scores.
func (e *Ensemble) Aggregate(schema *sdk.Schema, pairs sdk.Pairs, scores [][]float32) *Aggregate {
	aggregate := NewAggregate(pairs)
	for i, m := range e.Members {
		aggregate.Add(scores[i], m.Decision, func(row int) bool { return e.Abstains(i, schema.Canonical(pairs.At(row))) })
	}
	return aggregate
}

// Scores gives each member's scores of some pairs. Members that differ in their learners alone share the features.
func (e *Ensemble) Scores(ctx context.Context, pairs sdk.Pairs) ([][]float32, error) {
	first := e.Members[0]
	if first.Additive || !e.sharesFeatures() {
		return e.ScoresBy(ctx, pairs, (*Model).Score)
	}
	scores := e.newScores(pairs)
	return scores, first.eachChunk(ctx, first.Parts[0], pairs, func(chunk sdk.Pairs, from int, rows *wire.Rows) error {
		for i, m := range e.Members {
			if err := m.ScoreExtracted(ctx, chunk, []*wire.Rows{rows}, scores[i][from:][:chunk.Len()]); err != nil {
				return err
			}
		}
		return nil
	})
}

func (e *Ensemble) sharesFeatures() bool {
	return !slices.ContainsFunc(e.Members, func(m Member) bool {
		return m.Learner == nil || len(m.Parts) > 1 || !m.sameExtractors(e.Members[0].Model)
	})
}

func (m *Model) sameExtractors(other *Model) bool {
	return reflect.DeepEqual(m.Parts[0].Extractors, other.Parts[0].Extractors)
}

// ScoresBy has each member score some pairs in one way.
func (e *Ensemble) ScoresBy(
	ctx context.Context, pairs sdk.Pairs, score func(*Model, context.Context, sdk.Pairs, []float32) error,
) ([][]float32, error) {
	scores := e.newScores(pairs)
	return scores, e.EachMember(ctx, func(ctx context.Context, i int, m *Model) error {
		return score(m, ctx, pairs, scores[i])
	})
}

func (e *Ensemble) newScores(pairs sdk.Pairs) [][]float32 {
	scores := make([][]float32, len(e.Members))
	for i := range scores {
		scores[i] = make([]float32, pairs.Len())
	}
	return scores
}

// EachMember runs do for the members side by side, with the threads divided among them.
func (e *Ensemble) EachMember(ctx context.Context, do func(ctx context.Context, i int, m *Model) error) error {
	runtime := *e.Members[0].Runtime
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(max(runtime.Threads, 1))
	runtime.Threads = max(runtime.Threads/len(e.Members), 1)
	for i, member := range e.Members {
		m := *member.Model
		m.Runtime = &runtime
		group.Go(func() error { return do(ctx, i, &m) })
	}
	return group.Wait()
}
