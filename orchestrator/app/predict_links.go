package app

import (
	"cmp"
	"context"
	"slices"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/model"
	"github.com/linklab/linklab/orchestrator/predict"
	"github.com/linklab/linklab/plugins/sdk/graph"
)

// found is the rows of a ranking, before they are put into words.
type found struct {
	predictions []predict.Prediction
	// unmatched rows come last, unless inPlace says that the predictions are all given pairs in their order.
	unmatched []predict.Unmatched
	inPlace   bool
	per       predict.End
	// evidence has an entry for each prediction, or is nil.
	evidence  [][]string
	reference *predict.Reference
}

// finder finds the links that a request asks for, once there is a predictor.
type finder func(*predict.Predictor) (found, error)

// What a row takes at most until it is written: in a slice that grows, or in a graph.
const bytesPerRow, bytesPerGraphRow = 400, 2000

func (r PredictRequest) filter() (predict.Filter, error) {
	budget, err := r.Query.Target.Options.budget()
	filter := predict.Filter{
		Top: r.Query.Top, Per: predict.End(r.Per), ByLift: r.RankBy == ByLift, Most: int(budget.Memory / bytesPerRow),
		Known: r.Known, MinVotes: r.MinVotes, MinProbability: r.MinProbability,
	}
	if isGraphML(r.Query.Out) {
		filter.Most = int(budget.Memory / bytesPerGraphRow)
	}
	return filter, err
}

func (q *query) finder(ctx context.Context, r PredictRequest) (finder, error) {
	filter, err := r.filter()
	switch {
	case err != nil:
		return nil, err
	case r.Pairs != "":
		pairs, unmatched, err := q.domain.ReadPairs(ctx, r.Pairs, q.relations)
		q.noteUnmatched(unmatched)
		return r.rater(ctx, pairs, unmatched, filter), err
	case r.Query.namesPair():
		pair, err := q.pair()
		return r.rater(ctx, graph.TriplesOf(pair), nil, filter), err
	}
	return q.searcher(ctx, filter)
}

// rater scores given pairs. They keep their order, unless the request asks for the best.
func (r PredictRequest) rater(
	ctx context.Context, pairs graph.Triples, unmatched []predict.Unmatched, filter predict.Filter,
) finder {
	filter.Known = true
	if !r.gave("top") && filter.Per == "" {
		filter.Top = 0
	}
	ranked := filter.Top > 0 || filter.Per != "" || r.gave("rank-by")
	return func(p *predict.Predictor) (found, error) {
		predictions, err := p.Rate(ctx, pairs)
		if err == nil && filter.ByLift {
			err = p.SetLifts(ctx, predictions)
		}
		predictions = filter.Apply(predictions)
		if ranked {
			predictions = filter.Rank(predictions)
		}
		inPlace := !ranked && len(predictions) == pairs.Len()
		return found{predictions: predictions, unmatched: unmatched, inPlace: inPlace}, err
	}
}

// searcher seeks the best links among the query's heads and tails.
func (q *query) searcher(ctx context.Context, filter predict.Filter) (finder, error) {
	heads, err := q.domain.KeepFitting(q.heads, predict.Head, q.relations)
	if err != nil {
		return nil, err
	}
	tails, err := q.domain.KeepFitting(q.tails, predict.Tail, q.relations)
	if err != nil {
		return nil, err
	}
	unmatched := slices.Concat(heads.Unmatched, tails.Unmatched)
	q.noteUnmatched(unmatched)
	scope, err := q.domain.Among(heads.Nodes, tails.Nodes, filter.Per, q.relations)
	listed := map[predict.End][]int32{predict.Head: heads.Nodes, predict.Tail: tails.Nodes}[filter.Per]
	return func(p *predict.Predictor) (found, error) {
		predictions, err := p.Best(ctx, scope, filter)
		if listed != nil {
			sortAsListed(predictions, filter.Per, listed)
		}
		return found{predictions: predictions, unmatched: unmatched}, err
	}, err
}

// sortAsListed puts the lists of some nodes in the order in which the user named these.
func sortAsListed(predictions []predict.Prediction, per predict.End, nodes []int32) {
	positions := map[int32]int{}
	for i, node := range nodes {
		positions[node] = i
	}
	slices.SortStableFunc(predictions, func(a, b predict.Prediction) int {
		return cmp.Compare(positions[per.Of(a.Triple)], positions[per.Of(b.Triple)])
	})
}

func (q *query) predictLinks(ctx context.Context, r PredictRequest) (PredictResult, error) {
	find, err := q.finder(ctx, r)
	if err != nil {
		return PredictResult{}, err
	}
	through, err := q.domain.RelationsCalled(r.Through)
	if err != nil {
		return PredictResult{}, err
	}
	reference, err := q.domain.ReadReference(ctx, r.Against, q.relations)
	if err != nil {
		return PredictResult{}, err
	}
	predictor, err := q.ready(ctx)
	if err == nil {
		err = r.checkModel(predictor)
	}
	if err != nil {
		return PredictResult{}, err
	}
	rows, err := find(predictor)
	if err == nil && r.Evidence > 0 {
		rows.evidence, err = q.evidence(ctx, predictor, rows.predictions, r.Evidence, through)
	}
	if err != nil {
		return PredictResult{}, err
	}
	rows.per, rows.reference = predict.End(r.Per), reference
	return q.rankLinks(predictor, rows, Extras{Rank: r.Per != "", Lift: r.RankBy == ByLift, Evidence: r.Evidence > 0})
}

func (r PredictRequest) checkModel(p *predict.Predictor) error {
	switch {
	case r.MinVotes > 0 || r.MinProbability > 0:
		return needProbabilities(p, "a least vote or probability")
	case r.RankBy == ByLift:
		return needProbabilities(p, "--rank-by lift")
	}
	return nil
}

// mostExplained bounds the rows with evidence to what ends within minutes.
const mostExplained = 20_000

func (q *query) evidence(
	ctx context.Context, p *predict.Predictor, predictions []predict.Prediction, count int, through []int32,
) ([][]string, error) {
	if !p.GivesEvidence() {
		q.app.Notef("%s gives no evidence for a pair; "+
			"`paths`, `rules`, `pathnet`, `attributes`, `kronrls`, `nrlmf` and the embeddings do", p.Name)
		return slices.Repeat([][]string{{}}, len(predictions)), nil
	}
	if len(predictions) > mostExplained {
		return nil, problem.New("--evidence is for up to %s, and there are %d; lower --top",
			text.Count(mostExplained, "row"), len(predictions))
	}
	return p.BestEvidence(ctx, predictions, count, through)
}

func (q *query) rankLinks(p *predict.Predictor, rows found, extras Extras) (PredictResult, error) {
	result := &Ranking{ModelSummary: q.summary(p), Extras: extras}
	if len(rows.predictions) > 0 {
		result.Priors = q.priorsOf(p, rows.predictions)
	}
	result.Links = func(visit func(Link) bool) { rows.each(p, extras, visit) }
	if rows.reference != nil {
		for _, prediction := range rows.predictions {
			rows.reference.Count(prediction)
		}
		result.Confirmed = rows.reference.Counts
	}
	return PredictResult{Ranking: result}, q.write(result.listing())
}

// priorsOf lists the prior of each ensemble that judged some predictions, the main one first.
func (q *query) priorsOf(p *predict.Predictor, predictions []predict.Prediction) (priors []Prior) {
	judged := map[*model.Ensemble]bool{}
	for _, f := range predictions {
		if e := p.EnsembleOf(f.Triple); !judged[e] {
			judged[e] = true
			priors = append(priors, q.prior(e, q.relations...))
		}
	}
	slices.SortStableFunc(priors, func(a, b Prior) int { return cmp.Compare(a.Kind, b.Kind) })
	return priors
}

// each visits the rows in words, until the visitor returns false.
func (f found) each(p *predict.Predictor, extras Extras, visit func(Link) bool) {
	unmatched, ranks := f.unmatched, map[int32]int{}
	for i := 0; i < len(f.predictions) || len(unmatched) > 0; {
		var link Link
		if len(unmatched) > 0 && (i == len(f.predictions) || f.inPlace && unmatched[0].Row == i) {
			link, unmatched = describeUnmatched(p, unmatched[0]), unmatched[1:]
		} else {
			prediction := f.predictions[i]
			link = describe(p, prediction, f.reference)
			if extras.Rank {
				ranks[f.per.Of(prediction.Triple)]++
				link.Rank = ranks[f.per.Of(prediction.Triple)]
			}
			if extras.Lift {
				link.Lift = new(metrics.Number(prediction.Lift))
			}
			if f.evidence != nil {
				link.Evidence = f.evidence[i]
			}
			i++
		}
		if !visit(link) {
			return
		}
	}
}
