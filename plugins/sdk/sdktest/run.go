package sdktest

import (
	"cmp"
	"testing"

	"github.com/linklab/linklab/plugins/sdk"
)

// Params returns a plugin's default params, changed by a JSON object such as `{"dim": 8}`.
func Params(t testing.TB, plugin sdk.Plugin, changes string) any {
	t.Helper()
	params, err := plugin.Params(changes)
	must(t, err)
	return params
}

// Extractor is a fitted extractor. Its methods end the test on an error.
type Extractor struct {
	t      testing.TB
	params any
	graph  *sdk.Graph
	tables sdk.Tables
	// Call is given to each later call.
	Call sdk.Call
}

// FitExtractor fits params, which must be an [sdk.Extractor] or an [sdk.ScoringExtractor].
// It supplies fit's Model, and one thread if fit names none.
func FitExtractor(t testing.TB, params any, fit sdk.ExtractorFit) *Extractor {
	t.Helper()
	method := sdk.AsExtractor(params)
	call := fitModel(t, &fit.Call, func() error { return method.Fit(t.Context(), &fit) })
	return &Extractor{t, params, fit.Graph, fit.Tables, call}
}

// Query asks about pairs, for calls that need more than Transform and Score offer.
func (e *Extractor) Query(pairs sdk.Pairs) *sdk.Query {
	return &sdk.Query{Call: e.Call, Graph: e.graph, Tables: e.tables, Pairs: pairs}
}

// Transform gives the features of pairs.
func (e *Extractor) Transform(pairs sdk.Pairs) sdk.Features {
	e.t.Helper()
	blocks, err := sdk.AsExtractor(e.params).Transform(e.t.Context(), e.Query(pairs))
	must(e.t, cmp.Or(e.Call.Model.Err(), err))
	return blocks
}

// Score gives the extractor's own scores of pairs.
func (e *Extractor) Score(pairs sdk.Pairs) []float32 {
	e.t.Helper()
	scores, err := e.params.(sdk.Scorer).Score(e.t.Context(), e.Query(pairs))
	must(e.t, cmp.Or(e.Call.Model.Err(), err))
	return scores
}

// Learner is a fitted learner. Its methods end the test on an error.
type Learner struct {
	t      testing.TB
	method sdk.Learner
	// Call is given to each later call.
	Call sdk.Call
}

// FitLearner fits params, which must be an [sdk.Learner], to the rows as they are. It supplies
// fit's Model, and one thread if fit names none.
func FitLearner(t testing.TB, params any, fit sdk.LearnerFit) *Learner {
	t.Helper()
	method := params.(sdk.Learner)
	return &Learner{t, method, fitModel(t, &fit.Call, func() error { return method.Fit(t.Context(), &fit) })}
}

// Query asks about rows of features.
func (l *Learner) Query(features sdk.Features) *sdk.LearnerQuery {
	return &sdk.LearnerQuery{Call: l.Call, Pairs: sdk.Pairs{List: blankTriples(features.Rows())}, Features: features}
}

// Score gives the scores of rows of features.
func (l *Learner) Score(features sdk.Features) []float32 {
	l.t.Helper()
	scores, err := l.method.Score(l.t.Context(), l.Query(features))
	must(l.t, cmp.Or(l.Call.Model.Err(), err))
	return scores
}

// Examples labels rows of features. Their pairs are all (0, 0, 0).
func Examples(labels []uint8, blocks ...sdk.Block) sdk.Examples {
	return sdk.Examples{Triples: blankTriples(len(labels)), Labels: labels, Features: blocks}
}

// Dense builds the rows of features as one table.
func Dense(features sdk.Features) sdk.Matrix {
	m := sdk.NewMatrix(features.Rows(), features.Width())
	for i := range m.Rows {
		features.Row(i, m.Row(i))
	}
	return m
}

func blankTriples(n int) sdk.Triples {
	zeros := make([]int32, n)
	return sdk.Triples{Head: zeros, Relation: zeros, Tail: zeros}
}

// fitModel runs fit on a new model, and returns a call that sees only the model's files, as another process would.
func fitModel(t testing.TB, call *sdk.Call, fit func() error) sdk.Call {
	t.Helper()
	call.Model = sdk.ModelAt(t.TempDir())
	call.Threads = max(call.Threads, 1)
	must(t, fit())
	must(t, call.Model.Close())
	later := *call
	later.Model = sdk.ModelAt(call.Model.Path)
	t.Cleanup(func() { _ = later.Model.Close() })
	return later
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
