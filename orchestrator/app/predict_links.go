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
	predictions predict.Predictions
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

// bytesPerRow is the share of --memory for each link that a search holds. A link takes 64 bytes, and twice that while
// its list grows. The rest is for the model, the pairs that are being scored and the plugins.
const bytesPerRow = 500

// manyPairs is the size of a search from which it may take minutes.
const manyPairs = 5_000_000

func (r PredictRequest) filter() predict.Filter {
	return predict.Filter{
		Top: r.Query.Top, Per: predict.End(r.Per), ByLift: r.RankBy == ByLift,
		Known: r.Known, MinVotes: r.MinVotes, MinProbability: r.MinProbability,
	}
}

func (q *query) finder(ctx context.Context, r PredictRequest) (finder, error) {
	filter := r.filter()
	switch {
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
			return found{predictions: filter.Rank(predictions), unmatched: unmatched}, err
		}
		inPlace := len(predictions) == pairs.Len()
		return found{predictions: predict.Each(predictions), unmatched: unmatched, inPlace: inPlace}, err
	}
}

// searcher seeks the best links among the query's heads and tails.
func (q *query) searcher(ctx context.Context, filter predict.Filter) (finder, error) {
	memory, err := q.app.memory()
	if err != nil {
		return nil, err
	}
	const leastRows = 10_000
	room := predict.Room{Rows: max(int(memory/bytesPerRow), leastRows), Dir: q.app.Workspace}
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
		if scope.Pairs() >= manyPairs {
			q.app.Notef("searching %s; --relation, --heads or --tails would narrow them", text.Count(scope.Pairs(), "pair"))
		}
		predictions, err := p.Search(ctx, scope, filter, listed, room)
		return found{predictions: predictions, unmatched: unmatched}, err
	}, err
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

// evidence gives nil if the method has none.
func (q *query) evidence(
	ctx context.Context, p *predict.Predictor, predictions predict.Predictions, count int, through []int32,
) ([][]string, error) {
	if !p.GivesEvidence() {
		q.app.Notef("%s gives no evidence for a pair; "+
			"`paths`, `rules`, `pathnet`, `attributes`, `kronrls`, `nrlmf` and the embeddings do", p.Name)
		return nil, nil
	}
	var explained []predict.Prediction
	rows := 0
	for f, err := range predictions {
		if err != nil {
			return nil, err
		}
		rows++
		if rows <= mostExplained {
			explained = append(explained, f)
		}
	}
	if rows > mostExplained {
		return nil, problem.New("--evidence is for up to %s, and there are %d; lower --top",
			text.Count(mostExplained, "row"), rows)
	}
	return p.BestEvidence(ctx, explained, count, through)
}

func (q *query) rankLinks(p *predict.Predictor, rows found, extras Extras) (PredictResult, error) {
	result := &Ranking{ModelSummary: q.summary(p), Extras: extras}
	var judges []*model.Ensemble
	for f, err := range rows.predictions {
		if err != nil {
			return PredictResult{}, err
		}
		if e := p.EnsembleOf(f.Triple); !slices.Contains(judges, e) {
			judges = append(judges, e)
		}
		rows.reference.Count(f)
	}
	if judges != nil {
		result.Priors = q.priorsOf(judges)
	}
	if rows.reference != nil {
		result.Confirmed = rows.reference.Counts
	}
	result.Links = func(visit func(Link, error) bool) { rows.each(p, extras, visit) }
	return PredictResult{Ranking: result}, q.write(result.listing())
}

// priorsOf lists the priors of some ensembles, that of the main one first.
func (q *query) priorsOf(ensembles []*model.Ensemble) (priors []Prior) {
	for _, e := range ensembles {
		priors = append(priors, q.prior(e, q.relations...))
	}
	slices.SortStableFunc(priors, func(a, b Prior) int { return cmp.Compare(a.Kind, b.Kind) })
	return priors
}

// each visits the rows in words, until the visitor returns false.
func (f found) each(p *predict.Predictor, extras Extras, visit func(Link, error) bool) {
	unmatched, ranks, row := f.unmatched, map[int32]int{}, 0
	for prediction, err := range f.predictions {
		if err != nil {
			visit(Link{}, err)
			return
		}
		for ; f.inPlace && len(unmatched) > 0 && unmatched[0].Row == row; unmatched = unmatched[1:] {
			if !visit(describeUnmatched(p, unmatched[0]), nil) {
				return
			}
		}
		link := describe(p, prediction, f.reference)
		if extras.Rank {
			ranks[f.per.Of(prediction.Triple)]++
			link.Rank = ranks[f.per.Of(prediction.Triple)]
		}
		if extras.Lift {
			link.Lift = new(metrics.Number(prediction.Lift))
		}
		if f.evidence != nil {
			link.Evidence = f.evidence[row]
		} else if extras.Evidence {
			link.Evidence = []string{}
		}
		row++
		if !visit(link, nil) {
			return
		}
	}
	for _, u := range unmatched {
		if !visit(describeUnmatched(p, u), nil) {
			return
		}
	}
}
