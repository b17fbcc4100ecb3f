// Package trees holds the learners tree, forest and boost. All grow their trees with one builder,
// from histograms of whole numbers: these add up to the same bits in any order, on any threads.
package trees

import (
	"context"

	"github.com/linklab/linklab/plugins/learners/internal/input"
	"github.com/linklab/linklab/plugins/sdk"
)

// The learners.
var (
	Tree = sdk.Plugin{
		Name:    "tree",
		Summary: "One decision tree (CART, Gini impurity)",
		Version: "1",
		New:     func() any { return &tree{gini{MinLeaf: 1}} },
		Logits:  true,
		Space: sdk.Space{
			"min_leaf":  sdk.LogRange(1, 200),
			"max_depth": sdk.LogRange(3, 30),
		},
	}
	Forest = sdk.Plugin{
		Name:    "forest",
		Summary: "Random forest",
		Version: "1",
		New:     func() any { return &forest{Trees: 200, gini: gini{MinLeaf: 3}} },
		Uses:    sdk.Uses{Seed: true},
		Space: sdk.Space{
			"min_leaf": sdk.LogRange(1, 50),
			"features": sdk.LogRange(0.01, 0.6),
		},
	}
	Boost = sdk.Plugin{
		Name:    "boost",
		Summary: "Gradient-boosted trees, stopped early on the validation rows",
		Version: "1",
		New: func() any {
			return &boost{Trees: 100, Rate: 0.1, Leaves: 31, L2: 1, Features: 1, Patience: 20}
		},
		Uses:   sdk.Uses{Valid: true, Seed: true},
		Logits: true, Resumable: true,
		Space: sdk.Space{
			"trees":    sdk.OneOf(100, 200, 400),
			"lr":       sdk.LogRange(0.02, 0.3),
			"leaves":   sdk.LogRange(4, 128),
			"min_leaf": sdk.LogRange(2, 100),
			"l2":       sdk.LogRange(0.1, 100),
			"features": sdk.Range(0.2, 1),
		},
	}
)

// shape holds the param that all three learners have, and gives them their calls after Fit.
type shape struct {
	MaxDepth int `json:"max_depth" jsonschema:"minimum=0" jsonschema_description:"Most splits on the way to a leaf; 0 for no limit."`
}

// Score adds up the leaves that each row reaches.
func (shape) Score(ctx context.Context, query *sdk.LearnerQuery) ([]float32, error) {
	e, err := load(query)
	if err != nil || query.Pairs.Len() == 0 {
		return nil, err
	}
	if err := input.CheckFinite(query.Features); err != nil {
		return nil, err
	}
	s, _ := sdk.Once(&query.Model.Memo, func() (*scorer, error) { return newScorer(e, query.Features), nil })
	return s.score(ctx, query.Threads, query.Features, query.Pairs.Len())
}

// Weigh gives each column's share of all splits' gain or, for a row, its Shapley value.
func (shape) Weigh(ctx context.Context, query *sdk.LearnerQuery) (sdk.Weights, error) {
	e, err := load(query)
	if err != nil {
		return sdk.Weights{}, err
	}
	if query.Pairs.Len() == 0 {
		return sdk.Weights{Columns: e.importance()}, nil
	}
	row := make([]float32, e.Width)
	query.Features.Row(0, row)
	return e.shapley(ctx, row)
}

// trainingMemory is about what binned features and the builders take.
func trainingMemory(size sdk.Size) int64 { return 32<<20 + 1024*int64(size.Rows) }

// treeMemory is about what a tree takes that may have so many leaves, while it is grown and stored.
func (s shape) treeMemory(leaves int) int64 {
	if s.MaxDepth > 0 {
		leaves = min(leaves, 1<<min(s.MaxDepth, 30))
	}
	return 100 * int64(leaves)
}
