package kge

import (
	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/sdk"
)

// predictRelations is the loss of naming each example's relation from its two ends, by a softmax
// over all relations (Chen, Minervini, Riedel and Stenetorp, 2021). It needs a score that is linear
// in the relation's vector, and adds to dx and to dRelations, which has a row for each relation.
func (p *pass) predictRelations(dx, dRelations, x sdk.Matrix, relation int32, s *sample) (total float64) {
	n, relations := s.examples(), p.tables[relationTable].Slice(0, len(p.relations))
	row := func(m sdk.Matrix, i int) sdk.Matrix { return m.Slice(i, i+1) }
	// The score's gradient in the relation is the vector whose product with any relation is its score.
	pairs, unused := p.queries.zeros(n, x.Cols), p.projected.zeros(1, x.Cols)
	for i := range n {
		p.relationOp.applyGrad(unused, pairs.Row(i), row(x, s.answer(i)), row(x, i), relations.Row(0), false)
	}
	scores := kernel.Of(p.scores.shape(n, relations.Rows))
	p.similarity.grid(scores, pairs, relations)
	for i := range n {
		total += float64(p.relationWeight * crossEntropy(scores.Row(i), int(relation)))
	}
	kernel.Scale(scores.Data, p.relationWeight, scores.Data)
	dPairs := p.dQueries.zeros(n, x.Cols)
	p.similarity.gridGrad(dPairs, dRelations, pairs, relations, scores)
	for i := range n {
		answer := s.answer(i)
		p.relationOp.applyGrad(row(dx, i), unused.Data, row(x, answer), row(x, i), dPairs.Row(i), false)
		p.relationOp.applyGrad(row(dx, answer), unused.Data, row(x, i), row(x, answer), dPairs.Row(i), true)
	}
	return total
}
