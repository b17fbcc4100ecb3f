package trees

import (
	"math"
	"testing"

	"github.com/linklab/linklab/plugins/internal/benchtest"
	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/learners/internal/learnertest"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
)

func fitter(b *testing.B, plugin sdk.Plugin, params string, train sdk.Examples) func() *sdktest.Learner {
	return func() *sdktest.Learner {
		return sdktest.FitLearner(b, sdktest.Params(b, plugin, params), sdk.LearnerFit{Train: train})
	}
}

func BenchmarkScoringSpeedup(b *testing.B) {
	trained := func(b *testing.B, plugin sdk.Plugin, params string, rows sdk.Block) (*ensemble, sdk.Features) {
		train := learnertest.Label(1, rows)
		e, err := load(fitter(b, plugin, params, train)().Query(train.Features))
		if err != nil {
			b.Fatal(err)
		}
		return e, train.Features
	}
	scoring := func(e *ensemble, features sdk.Features) func() {
		return func() { _, _ = newScorer(e, features).scoreEach(b.Context(), 1, features, features.Rows()) }
	}
	b.Run("row masks", func(b *testing.B) {
		e, features := trained(b, Forest, `{"trees": 8}`, learnertest.Sparse(2, 5000, 8000, 0.002))
		benchtest.Toggle(b, &maxTileWidth, math.MaxInt, scoring(e, features))
	})
	b.Run("all splits as vectors", func(b *testing.B) {
		benchtest.Toggle(b, &mostSplits, 0, scoring(trained(b, Boost, "", learnertest.Dense(2, 5000, 32))))
	})
	b.Run("batches of tiles", func(b *testing.B) {
		e, features := trained(b, Forest, `{"min_leaf": 1}`, learnertest.Dense(2, 20_000, 64))
		benchtest.Toggle(b, &cacheBytes, 0, scoring(e, features))
	})
	b.Run("distinct rows", func(b *testing.B) {
		e, _ := trained(b, Boost, "", learnertest.Sparse(2, 5000, 50, 0.05))
		features := sdk.Features{learnertest.Sparse(3, 20_000, 50, 0.01)}
		benchtest.Compare(b, scoring(e, features), func() {
			_, _ = newScorer(e, features).score(b.Context(), 1, features, features.Rows())
		})
	})
}

func BenchmarkTrainingSpeedup(b *testing.B) {
	dense := learnertest.Label(1, learnertest.Dense(2, 10_000, 32))
	sparse := learnertest.Label(1, learnertest.Sparse(2, 20_000, 300, 0.05))
	training := func(b *testing.B, plugin sdk.Plugin, params string, train sdk.Examples) func() {
		return func() { fitter(b, plugin, params, train)() }
	}
	rooted := func(train sdk.Examples, maxLeaves int) *builder {
		data, _ := binTraining(b.Context(), &sdk.LearnerFit{Train: train}, 1)
		builder := gini{MinLeaf: 1}.builder(data)
		builder.maxLeaves = maxLeaves
		for row, label := range train.Labels {
			builder.stats[row] = statOf(int32(label), 1)
		}
		return builder
	}
	b.Run("occupied bins", func(b *testing.B) {
		benchtest.Toggle(b, &fewRows, 0, training(b, Forest, `{"trees": 20}`, dense))
	})
	b.Run("batched binning", func(b *testing.B) {
		benchtest.Toggle(b, &batchedValues, math.MaxInt, training(b, Boost, `{"trees": 10}`, dense))
	})
	b.Run("search in a sparse column", func(b *testing.B) {
		long := learnertest.Label(1, learnertest.Sparse(2, 60_000, 30, 0.11))
		benchtest.Toggle(b, &searchCost, 1<<30, training(b, Tree, "", long))
	})
	b.Run("sparse columns by row", func(b *testing.B) {
		s := newColumnSearcher(rooted(sparse, 0), 0)
		s.initRoot()
		n := &node{to: 200}
		for _, row := range s.rowsOf(n) {
			n.total += s.stats[row]
		}
		search, _ := s.startSearch(n)
		benchtest.Compare(b, func() {
			for j := range int32(len(s.columns)) {
				s.tryColumn(&search, n, j)
			}
		}, func() { s.tryByRow(&search, n, ignored) })
	})
	b.Run("histogram subtraction", func(b *testing.B) {
		builder := rooted(dense, 31)
		byColumn := newColumnSearcher(builder, len(builder.columns))
		s, _ := newHistogramSearcher(b.Context(), builder, parallel.NewTeam(1))
		s.candidates = byColumn.columnOrder
		benchtest.Compare(b, func() { builder.grow(b.Context(), byColumn) }, func() { builder.grow(b.Context(), s) })
	})
}
