package sdk

import (
	"context"
	"fmt"

	"github.com/linklab/linklab/plugins/sdk/block"
	"github.com/linklab/linklab/plugins/sdk/npy"
	"github.com/linklab/linklab/plugins/sdk/wire"
)

// ability is the job's plugin as the interface that a call needs.
func ability[T any](j *job, call string) (T, error) {
	method, ok := j.params.(T)
	if !ok {
		return method, fmt.Errorf("%s has no %s call", j.plugin.Name, call)
	}
	return method, nil
}

// AsExtractor gives params as an [Extractor], or nil if they are neither that nor a [ScoringExtractor].
func AsExtractor(params any) Extractor {
	switch method := params.(type) {
	case Extractor:
		return method
	case ScoringExtractor:
		return scoreAsFeature{method}
	}
	return nil
}

type scoreAsFeature struct{ ScoringExtractor }

func (s scoreAsFeature) Transform(ctx context.Context, query *Query) ([]Block, error) {
	scores, err := s.Score(ctx, query)
	return []Block{{Dense: &Matrix{Rows: len(scores), Cols: 1, Data: scores}, Columns: npy.StringsOf("score")}}, err
}

func (j *job) fitExtractor(request *wire.FitRequest) (err error) {
	extractor := AsExtractor(j.params)
	fit := &ExtractorFit{Call: j.Call, Seed: j.seed(request)}
	fit.Graph, err = j.open.graphAt(request.Graph)
	if err != nil {
		return err
	}
	fit.Tables, err = j.open.tablesAt(request.Tables)
	if err != nil {
		return err
	}
	if j.plugin.Uses.Train {
		fit.Train = j.examples(request.Train)
	}
	if j.plugin.Uses.Valid {
		fit.Valid = j.examples(request.Valid)
	}
	if j.plugin.Uses.Pilot && request.Pilot != "" {
		fit.Pilot = j.inputs.at(request.Pilot)
	}
	if err := j.inputs.err(); err != nil {
		return err
	}
	return j.withCheckpoints(request.Checkpoints, 1, func(checkpoints *checkpointFiles) error {
		fit.Checkpoints = checkpoints.of(0)
		return extractor.Fit(j.ctx, fit)
	})
}

func (j *job) seed(request *wire.FitRequest) uint64 {
	if j.plugin.Uses.Seed {
		return request.Seed
	}
	return 0
}

func (j *job) examples(rows *wire.Rows) Examples {
	if rows.GetPairs() == "" {
		return Examples{}
	}
	pairs := j.inputs.at(rows.Pairs)
	e := Examples{Triples: ReadTriples(pairs, ""), Labels: ReadLabels(j.inputs.at(rows.Labels))}
	if len(e.Labels) != e.Len() {
		pairs.Fail(fmt.Errorf("%s has %d pairs for %d labels", rows.Pairs, e.Len(), len(e.Labels)))
	}
	return e
}

func (j *job) pairs(rows *wire.Rows) Pairs {
	if rows.GetPairs() == "" {
		return Pairs{}
	}
	return ReadPairs(j.inputs.at(rows.Pairs))
}

func (j *job) query(request *wire.Query) (*Query, error) {
	g, err := j.open.graphAt(request.Graph)
	if err != nil {
		return nil, err
	}
	tables, err := j.open.tablesAt(request.Tables)
	if err != nil {
		return nil, err
	}
	j.Model = &j.open.modelOf(request).Model
	query := &Query{
		Call: j.Call, Graph: g, Tables: tables, Pairs: j.pairs(request.Rows), Training: request.Training,
		Limit: int(request.Limit),
	}
	if request.Columns != "" {
		for _, b := range ReadBlocks(j.inputs.at(request.Columns)) {
			query.Columns = append(query.Columns, b.Columns)
		}
	}
	return query, j.inputs.err()
}

// answer asks the extractor through one method of the interface T, and writes the result.
func answer[T, Result any](j *job, request *wire.Query, call string,
	ask func(T, context.Context, *Query) (Result, error), write func(*npy.Dir, Result),
) error {
	method, err := ability[T](j, call)
	if err != nil {
		return err
	}
	query, err := j.query(request)
	if err != nil {
		return err
	}
	result, err := ask(method, j.ctx, query)
	if err == nil {
		write(j.output, result)
	}
	return err
}

func (j *job) transform(request *wire.Query) error {
	j.params = AsExtractor(j.params)
	return answer(j, request, "Transform", Extractor.Transform, WriteBlocks)
}

func (j *job) scoreExtractor(request *wire.Query) error {
	return answer(j, request, "Score", Scorer.Score, WriteScores)
}

func (j *job) embed(request *wire.Query) error {
	if request.Rows == nil {
		return answer(j, request, "Embeddings", Embedder.Embeddings, WriteEmbeddings)
	}
	rows := j.inputs.at(request.Rows.Pairs)
	if !rows.Has(wire.TermWeights) {
		return answer(j, request, "Vectors", VectorScorer.Vectors, block.WriteVectors)
	}
	weights := ReadMatrix(rows, wire.TermWeights)
	ask := func(scorer TermScorer, ctx context.Context, query *Query) (Matrix, error) {
		return scorer.Terms(ctx, query, weights)
	}
	return answer(j, request, "Terms", ask, block.WriteTerms)
}

func (j *job) explain(request *wire.Query) error {
	return answer(j, request, "Explain", Explainer.Explain, func(d *npy.Dir, evidence []Evidence) {
		WriteExplanation(d, Explanation{Evidence: evidence})
	})
}

func (j *job) listRules(request *wire.Query) error {
	ask := func(lister RuleLister, ctx context.Context, query *Query) ([]Rule, error) {
		return lister.Rules(ctx, query, request.Relation)
	}
	return answer(j, request, "Rules", ask, func(d *npy.Dir, rules []Rule) {
		WriteExplanation(d, Explanation{Rules: rules})
	})
}
