// Package nodevectors is what the extractors that learn one vector for each node have in common:
// everything but their training.
package nodevectors

import (
	"context"

	"github.com/linklab/linklab/plugins/internal/nearest"
	"github.com/linklab/linklab/plugins/sdk"
)

// Params, embedded in an extractor's own, gives it every call but Fit.
type Params struct {
	Dim      int          `json:"dim" jsonschema:"minimum=2,maximum=4096" jsonschema_description:"The length of a node's vector."`
	Operator sdk.Operator `json:"operator" jsonschema:"enum=product,enum=abs-difference,enum=squared-difference,enum=mean" jsonschema_description:"How a learner's features come from the two vectors of a pair, element by element."`
}

// Space has the values of these params that a search tries.
var Space = sdk.Space{
	"dim":      sdk.OneOf(32, 64, 128, 256),
	"operator": sdk.OneOf("product", "abs-difference", "squared-difference", "mean").ForFeatures(),
}

// Default holds the defaults.
var Default = Params{Dim: 128, Operator: sdk.Product}

// Transform gives one factored block, which points into the model's own table.
func (p *Params) Transform(_ context.Context, q *sdk.Query) ([]sdk.Block, error) {
	m, err := load(q.Model)
	block := &sdk.Factored{
		Left: m.vectors.Matrix, Right: m.vectors.Matrix, LeftIndex: q.Pairs.List.Head, RightIndex: q.Pairs.List.Tail,
		Operator: p.Operator,
	}
	if grid := q.Pairs.Grid; grid != nil {
		block.LeftIndex, block.RightIndex, block.Grid = grid.Anchors, grid.Candidates, true
	}
	return []sdk.Block{{Factored: block}}, err
}

// Explain lists the known links that are most like the pair.
func (*Params) Explain(_ context.Context, q *sdk.Query) ([]sdk.Evidence, error) {
	m, err := load(q.Model)
	if err != nil {
		return nil, err
	}
	return nearest.Links(q, m.vectors.Matrix), nil
}

// Embeddings gives the nodes' vectors.
func (*Params) Embeddings(_ context.Context, q *sdk.Query) ([]sdk.Embedding, error) {
	m, err := load(q.Model)
	return []sdk.Embedding{{Name: "nodes", Vectors: m.vectors.Matrix}}, err
}
