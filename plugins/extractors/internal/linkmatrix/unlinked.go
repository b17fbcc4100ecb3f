package linkmatrix

import (
	"context"
	"slices"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/sdk/likeness"
)

func (s *Side) isUnlinked(i int) bool { return len(s.Partners(i)) == 0 }

// standIns lists the other nodes with links that are most similar to node i. Their weights follow their similarity and
// decay with their rank (van Laarhoven and Marchiori, 2013), and add up to 1.
func (p *Params) standIns(s *Side, i int) (nodes []int32, weights []float32) {
	similarity := s.Similarity.Row(i)
	nodes = likeness.Nearest(similarity, p.Neighbors, func(j int) bool { return j == i || s.isUnlinked(j) })
	factor := float32(1)
	for _, j := range nodes {
		weights = append(weights, factor*similarity[j])
		factor *= p.Decay
	}
	total := kernel.Sum(weights)
	for k := range weights {
		weights[k] /= total
	}
	return nodes, weights
}

// FillUnlinked replaces the row of each node without links by the weighted mean of the rows of its stand-ins.
func (p *Params) FillUnlinked(ctx context.Context, team *parallel.Team, s *Side, rows kernel.View) error {
	return team.For(ctx, s.Similarity.Rows, func(_, i int) {
		if !s.isUnlinked(i) {
			return
		}
		nodes, weights := p.standIns(s, i)
		if len(nodes) > 0 {
			clear(rows.Row(i))
		}
		for k, j := range nodes {
			kernel.Axpy(rows.Row(i), weights[k], rows.Row(int(j)))
		}
	})
}

// shrinkage is how far the links of a node's stand-ins are its own. It fills in the quarter of the linked nodes that
// have the fewest links, as those are most like nodes with none, and regresses their true rows on the filled ones.
func (p *Params) shrinkage(s *Side) float32 {
	// Above 0, filled nodes keep their order.
	const least = 0.05
	var degrees []int
	for i := range s.Similarity.Rows {
		if !s.isUnlinked(i) {
			degrees = append(degrees, len(s.Partners(i)))
		}
	}
	if len(degrees) == s.Similarity.Rows {
		return 1
	}
	slices.Sort(degrees)
	var hits, squares float64
	filled := make([]float32, s.Links.Cols)
	for i := range s.Nodes {
		if s.isUnlinked(i) || len(s.Partners(i)) > degrees[(len(degrees)-1)/4] {
			continue
		}
		clear(filled)
		nodes, weights := p.standIns(s, i)
		for k, j := range nodes {
			for _, partner := range s.Partners(int(j)) {
				filled[partner] += weights[k]
			}
		}
		for _, partner := range s.Partners(i) {
			hits += float64(filled[partner])
		}
		squares += float64(kernel.Dot(filled, filled))
	}
	if squares == 0 {
		return 1
	}
	return float32(min(max(hits/squares, least), 1))
}

// shrinkUnlinked puts the scores of filled nodes on the scale of the others. Unshrunk, a filled node scores as if it
// had all the links of its stand-ins, and crowds the linked nodes out of any shortlist.
func (p *Params) shrinkUnlinked(
	ctx context.Context, team *parallel.Team, method Method, m *matrix, heads, tails *Side,
) error {
	factorsOf := func(s *Side) []float32 {
		factors := slices.Repeat([]float32{p.shrinkage(s)}, len(s.Nodes))
		for i := range factors {
			if !s.isUnlinked(i) {
				factors[i] = 1
			}
		}
		return factors
	}
	ofHeads, ofTails := factorsOf(heads), factorsOf(tails)
	return team.Chunks(ctx, m.scores.Rows, 64, func(_, from, to int) {
		for i := from; i < to; i++ {
			row := m.scores.Row(i)
			for j, ofTail := range ofTails {
				if ofHeads[i] < 1 || ofTail < 1 {
					row[j] = method.Shrink(row[j], min(ofHeads[i], ofTail))
				}
			}
		}
	})
}
