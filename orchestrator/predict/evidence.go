package predict

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/model"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/plugins/sdk/graph"
)

// Explanation is the ensemble's verdict on a pair, and the reasons for it.
//
// They are exact: the contributions and the bias add up to the score, and a pattern has as many paths as its
// feature counted.
type Explanation struct {
	record.Prediction
	// Statement is the pair in words.
	Statement  string         `json:"-"`
	Known      bool           `json:"known"`
	RestatedBy []string       `json:"restated_by,omitempty"`
	Member     int            `json:"repeat"`
	Score      float64        `json:"score"`
	Bias       metrics.Number `json:"bias"`
	// Summary has the reasons that matter most, and Full one for each of the contributions.
	Summary []Reason `json:"summary"`
	Full    []Reason `json:"-"`
}

// AllMembers asks for the mean of the members that judge a pair, whose score is the ensemble's.
const AllMembers = -1

// Inquiry says which reasons are wanted.
type Inquiry struct {
	// Member is a member's number, or AllMembers.
	Member int
	// Paths is the most paths to list for a feature.
	Paths int
	// Through, unless nil, keeps only the paths that take one of these relations, and only the features that have some.
	Through []int32
	// Features is the most features of a summary, and Lines the most lines for each. Zero and nil fit a screen.
	Features int
	Lines    *int
}

// Explain gives the reasons for a pair.
func (p *Predictor) Explain(ctx context.Context, pair graph.Triple, inquiry Inquiry) (Explanation, error) {
	ensemble := p.EnsembleOf(pair)
	if inquiry.Member < AllMembers || inquiry.Member >= len(ensemble.Members) {
		return Explanation{}, problem.New("--repeat is from 0 to %d, not %d", len(ensemble.Members)-1, inquiry.Member)
	}
	pairs := graph.Pairs{List: graph.TriplesOf(p.Canonical(pair))}
	scores, err := ensemble.Scores(ctx, pairs)
	if err != nil {
		return Explanation{}, err
	}
	why, err := p.reasons(ctx, pair, inquiry, false)
	if err != nil {
		return Explanation{}, err
	}
	verdict := ensemble.Aggregate(p.Schema, pairs, scores).At(0)
	e := Explanation{
		Prediction: p.prediction(Prediction{Triple: pair, Verdict: verdict}), Statement: p.statement(pair),
		Known: p.Known(pair), RestatedBy: p.RestatedBy(pair), Member: inquiry.Member,
		Score: verdict.Score, Bias: why.bias, Summary: p.summary(pair, why.reasons, inquiry),
	}
	if inquiry.Member != AllMembers {
		e.Score = float64(scores[inquiry.Member][0])
	}
	e.Contributions = p.contributions(why.reasons, inquiry.Paths)
	for _, r := range why.reasons {
		e.Full = append(e.Full, p.inFull(pair, r, inquiry.Paths))
	}
	return e, nil
}

// GivesEvidence reports whether some extractor can say what lies behind its features.
func (p *Predictor) GivesEvidence() bool {
	return slices.ContainsFunc(p.Members[0].Extractors, func(s model.Step) bool { return s.Has("explain") })
}

// BestEvidence gives, for each prediction, up to count lines of what speaks for it, in the order of its summary.
func (p *Predictor) BestEvidence(
	ctx context.Context, predictions []Prediction, count int, through []int32,
) ([][]string, error) {
	inquiry := Inquiry{Member: AllMembers, Through: through, Lines: &count}
	evidence := make([][]string, len(predictions))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(max(p.Members[0].Threads, 1))
	for i, f := range predictions {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			why, err := p.reasons(ctx, f.Triple, inquiry, true)
			evidence[i] = bestLines(p.summary(f.Triple, why.reasons, inquiry), count)
			return err
		})
	}
	return evidence, group.Wait()
}

func (p *Predictor) prediction(f Prediction) record.Prediction {
	return record.Prediction{
		Link: p.Link(f.Triple), Probability: f.Probability, Spread: f.Spread, Votes: f.Votes, Members: f.Members,
	}
}

// reason is a feature with its evidence. Its value and its weight are undefined if the learner has no such column.
type reason struct {
	extractor       int
	column, feature string
	value, weight   metrics.Number
	role            Role
	count           int64
	paths           []graph.Path
	// isRule says that the feature is a rule that fired, and its value the rule's confidence.
	isRule bool
}

// account is the reasons for a pair, the weightiest first, and the bias that completes its score.
type account struct {
	reasons []reason
	bias    metrics.Number
}

// reasons joins the learner's contributions with the extractors' evidence. Evidence that no contribution stands for,
// such as an embedding's nearest links, comes last. If brief, only features that a summary may hold need their paths.
func (p *Predictor) reasons(ctx context.Context, pair graph.Triple, inquiry Inquiry, brief bool) (account, error) {
	ensemble := p.EnsembleOf(pair)
	members := ensemble.Judges(p.Canonical(pair))
	if inquiry.Member != AllMembers {
		members = []*model.Model{ensemble.Members[inquiry.Member].Model}
	}
	why, err := p.weigh(ctx, members, p.Canonical(pair))
	if err != nil {
		return why, err
	}
	for i, extractor := range members[0].Extractors {
		if !extractor.Has("explain") || members[0].Ignores(i) {
			continue
		}
		query := model.EvidenceQuery{Extractor: i, Pair: p.Canonical(pair), Limit: inquiry.pathsToFold()}
		if brief && members[0].Weighs() && !extractor.AsScore {
			query.Columns = why.supporting(i, inquiry)
		}
		evidence, err := model.Evidence(ctx, members, query)
		if err != nil {
			return why, err
		}
		why.attach(members[0], i, evidence)
	}
	for i := range why.reasons {
		p.arrange(pair, &why.reasons[i], inquiry.Through)
	}
	if inquiry.Through != nil {
		why.reasons = slices.DeleteFunc(why.reasons, func(r reason) bool { return len(r.paths) == 0 })
	}
	return why, nil
}

func (p *Predictor) weigh(ctx context.Context, members []*model.Model, pair graph.Triple) (account, error) {
	if !members[0].Weighs() {
		return account{bias: metrics.Undefined()}, nil
	}
	e, err := p.EnsembleOf(pair).Contributions(ctx, members, pair)
	why := account{bias: metrics.Number(e.Bias)}
	for _, w := range e.Weights {
		if w.Weight == 0 && w.Value == 0 {
			continue
		}
		r := reason{
			extractor: w.Extractor, column: w.Column, feature: members[0].FeatureName(w.Extractor, w.Column),
			value: metrics.Number(w.Value), weight: metrics.Number(w.Weight), role: For,
		}
		if w.Weight == 0 {
			r.role = Unweighed
		} else if w.Weight < 0 {
			r.role = Against
		}
		why.reasons = append(why.reasons, r)
	}
	slices.SortStableFunc(why.reasons, func(a, b reason) int { return cmp.Compare(b.weight, a.weight) })
	return why, err
}

// supporting names the columns of an extractor that a summary may list for the link.
func (a account) supporting(extractor int, inquiry Inquiry) []string {
	columns := []string{}
	for _, r := range a.reasons {
		wanted := len(columns) < inquiry.features() || inquiry.Through != nil
		if wanted && r.extractor == extractor && r.role == For && r.value != 0 {
			columns = append(columns, r.column)
		}
	}
	return columns
}

// attach gives the reasons an extractor's evidence, and adds one for each column that the learner lacks.
func (a *account) attach(m *model.Model, extractor int, evidence []graph.Evidence) {
	positions := map[string]int{}
	for i, r := range a.reasons {
		positions[r.feature] = i
	}
	for _, e := range evidence {
		name := m.FeatureName(extractor, e.Column)
		at, weighed := positions[name]
		if !weighed {
			at = len(a.reasons)
			r := reason{feature: name, value: metrics.Undefined(), weight: metrics.Undefined(), role: Unweighed}
			if e.Confidence > 0 {
				r.isRule, r.value = true, metrics.Number(e.Confidence)
			}
			if !m.Weighs() || m.Extractors[extractor].AsScore || r.isRule {
				r.role = For // the extractor's own score, or its features, rest on it
			}
			a.reasons = append(a.reasons, r)
		}
		a.reasons[at].count, a.reasons[at].paths = e.Count, e.Paths
	}
}

// contributions gives the reasons in the dataset's own words, with at most limit paths each.
func (p *Predictor) contributions(reasons []reason, limit int) []record.Contribution {
	contributions := make([]record.Contribution, len(reasons))
	for i, r := range reasons {
		c := record.Contribution{Feature: r.feature, Value: r.value, Weight: r.weight, Count: r.count, Rule: r.isRule}
		for _, path := range r.paths[:min(len(r.paths), limit)] {
			var links []record.Link
			for _, edge := range path.Edges {
				links = append(links, p.Link(edge))
			}
			c.Paths = append(c.Paths, links)
		}
		contributions[i] = c
	}
	return contributions
}
