// Package sdk is all that the author of a linklab plugin imports.
//
// A plugin is a struct of params that implements [Extractor] or [Learner]. Its `json` and
// `jsonschema` tags give the schema and the docs, and a pre-filled value gives the defaults.
package sdk

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
)

// Plugin names a method and says how to make it.
type Plugin struct {
	Name    string
	Summary string
	Version string // "1" if empty
	// New returns a pointer to the default params, which implements Extractor, ScoringExtractor or Learner.
	New func() any
	// Space is what `sweep.search` tries for the params that a spec leaves out.
	Space Space
	// Uses is what Fit's result depends on beside the graph and the params. Fit gets nothing
	// else, and stages that differ only in something else are computed once.
	Uses Uses
	// NeedsTables has a spec refused if its dataset has neither attributes nor similarities. It goes with Uses.Tables.
	NeedsTables bool
	// Inductive says that what an extractor's Fit writes depends on no node's number, so that it may score another
	// graph: that of an inductive test, or the one that a saved model is given.
	Inductive bool
	// SharedFeatures says that a column means the same in every fit, as `features: shared` does on a step.
	SharedFeatures bool
	// Patterns says that every block is sparse, and that each column is named as a pattern of `paths` is and depends
	// on no relation that it does not name. An ablation then drops columns in place of computing the others again.
	Patterns bool
	// Resumable says that Fit trains through its [Checkpoints], so that a search can stop it early, and a run that was
	// interrupted goes on where it was.
	Resumable bool
	// NotRepeatable says that the same inputs may give other bits, as on many GPUs. The run's record says so.
	NotRepeatable bool
	// Logits says that scores are logits of a probability.
	Logits bool
	// Factored says that a learner takes factored blocks as they are. Otherwise the SDK builds
	// their rows, in chunks.
	Factored bool
	// DataFiles lists files and folders whose change makes the plugin's stages run again. A relative
	// path starts at the spec's folder. A file whose name stands in the code needs no entry.
	DataFiles []string
}

// Uses lists the optional inputs of Fit. A learner always gets the training rows.
type Uses struct {
	Train bool `json:"train"`
	Valid bool `json:"valid"`
	Seed  bool `json:"seed"`
	// Tables asks for the dataset's attributes and similarities, in every call of an extractor. A param with the tag
	// `jsonschema:"format=table"` names a table, or a list of them. If all such params are set, the extractor gets the
	// tables that they name and depends on no other. Otherwise it gets all.
	Tables bool `json:"tables,omitempty"`
	// Pilot, which goes with Valid, asks for [ExtractorFit.Pilot].
	Pilot bool `json:"pilot,omitempty"`
}

// Extractor turns pairs of nodes into features.
//
// Each call gets fresh params and may run in another process, so state passes from Fit to later calls only through
// the Model. A process serves one call at a time. The inputs are read-only, and the same inputs must give the same
// bits on any number of threads.
//
// It may also be a [Scorer], an [Explainer], a [RuleLister], an [Embedder], a [VectorScorer], a [TermScorer],
// an [Estimator] or a [Validator].
type Extractor interface {
	// Fit writes into fit.Model all that later calls need beside the graph.
	Fit(ctx context.Context, fit *ExtractorFit) error
	// Transform gives one row for each pair. A row must not depend on the other pairs.
	Transform(ctx context.Context, query *Query) ([]Block, error)
}

// Scorer is an extractor with a score of its own. Score is called after Fit, in place of Transform, when a method
// has no learner. Higher is likelier.
type Scorer interface {
	Score(ctx context.Context, query *Query) ([]float32, error)
}

// VectorScorer is a [Scorer] whose score of a ranked grid combines a vector of the query with one of the candidate.
// A ranking then calls Vectors in place of Score, and makes the scores itself. The pairs of query are a list in which
// one end of each is [Sought]. Vectors may return nil if its params allow no such form.
type VectorScorer interface {
	Vectors(ctx context.Context, query *Query) (*Vectors, error)
}

// TermScorer is an extractor with one sparse block, each row of which is the sum of a vector for each end of its pair.
// A ranking by the baseline calls Terms with queries as a [VectorScorer] gets them, and for each a row of weights
// for query.Columns. Its result has a row for each query: the weighted sum of each node's vector at the sought end.
type TermScorer interface {
	Terms(ctx context.Context, query *Query, weights Matrix) (Matrix, error)
}

// ScoringExtractor is an extractor that has a score and needs no Transform.
// A learner gets the score as its one feature.
type ScoringExtractor interface {
	Fit(ctx context.Context, fit *ExtractorFit) error
	Scorer
}

// Explainer is an extractor that can show what lies behind the features of query's one pair, with at most
// query.Limit paths for each column. Explain is called after Fit, when a command shows the evidence for a link;
// never in training or evaluation.
type Explainer interface {
	Explain(ctx context.Context, query *Query) ([]Evidence, error)
}

// RuleLister is an extractor that has learned rules. Rules gives at most query.Limit of those that predict a relation,
// the most confident first. It is called after Fit, with a query without pairs, when a command explains a method.
type RuleLister interface {
	Rules(ctx context.Context, query *Query, relation int32) ([]Rule, error)
}

// Embedder is an extractor with tables of vectors. Embeddings is called after Fit, with a query without pairs, when
// the user exports embeddings.
type Embedder interface {
	Embeddings(ctx context.Context, query *Query) ([]Embedding, error)
}

// Learner turns features into scores. With several target relations the SDK calls it once for
// each, and once for the rare ones together.
//
// It may also be a [Weigher], an [Estimator] or a [Validator].
type Learner interface {
	Fit(ctx context.Context, fit *LearnerFit) error
	// Score gives one score for each row. Higher is likelier.
	Score(ctx context.Context, query *LearnerQuery) ([]float32, error)
}

// Weigher is a learner that can weigh its columns. Weigh is called after Fit, when a command explains a method or a
// link: for the model as a whole if the query has no row, or else for its one row, in which case the weights and the
// bias add up to the score.
type Weigher interface {
	Weigh(ctx context.Context, query *LearnerQuery) (Weights, error)
}

// Estimator is a plugin that estimates its peak memory in bytes (it is no model, as scikit-learn's estimators are).
// Estimate is called once the dataset is read and before any Fit, so that stages can be scheduled within the memory.
// An error refuses the job, and should say what to change.
type Estimator interface {
	Estimate(size Size) (int64, error)
}

// Validator is a plugin with rules between its params that a schema cannot state. Validate is called whenever params
// are decoded: when a spec is checked, and before every call.
type Validator interface {
	Validate() error
}

// Params returns the default params, changed by a JSON object, which may be empty.
func (p Plugin) Params(changes string) (any, error) {
	params := p.New()
	if changes != "" {
		decoder := json.NewDecoder(strings.NewReader(changes))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(params); err != nil {
			return nil, fmt.Errorf("params of %s: %w", p.Name, err)
		}
	}
	if v, ok := params.(Validator); ok {
		return params, v.Validate()
	}
	return params, nil
}
