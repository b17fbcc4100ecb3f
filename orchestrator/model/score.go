package model

import (
	"context"
	"errors"

	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/wire"
)

// Score writes the model's score of each pair into scores.
func (m *Model) Score(ctx context.Context, pairs sdk.Pairs, scores []float32) error {
	switch {
	case m.Learner == nil && len(m.Extractors) == 1:
		return m.OwnScore(ctx, 0, pairs, scores)
	case m.Learner == nil:
		clear(scores)
		return m.addBlend(ctx, pairs, scores)
	case m.Additive && pairs.Grid != nil && pairs.Len() > 0:
		return m.additiveScore(ctx, *pairs.Grid, scores)
	}
	if err := m.LearnerScore(ctx, pairs, scores); err != nil {
		return err
	}
	return m.addBlend(ctx, pairs, scores)
}

// ScoreExtracted is Score for pairs whose features are ready: rows names them for each part.
func (m *Model) ScoreExtracted(ctx context.Context, pairs sdk.Pairs, rows []*wire.Rows, scores []float32) error {
	err := m.average(scores, func(part int, scores []float32) error {
		return m.scoreRows(ctx, m.Parts[part], rows[part], scores)
	})
	if err != nil {
		return err
	}
	return m.addBlend(ctx, pairs, scores)
}

// LearnerScore is the score without the blend.
func (m *Model) LearnerScore(ctx context.Context, pairs sdk.Pairs, scores []float32) error {
	return m.average(scores, func(part int, scores []float32) error {
		return m.eachChunk(ctx, m.Parts[part], pairs, func(chunk sdk.Pairs, from int, rows *wire.Rows) error {
			return m.scoreRows(ctx, m.Parts[part], rows, scores[from:][:chunk.Len()])
		})
	})
}

// FirstScore is the own score of the first extractor, which makes a reranker's shortlist.
func (m *Model) FirstScore(ctx context.Context, pairs sdk.Pairs, scores []float32) error {
	return m.OwnScore(ctx, 0, pairs, scores)
}

// OwnScore is the score that one of the extractors gives.
func (m *Model) OwnScore(ctx context.Context, extractor int, pairs sdk.Pairs, scores []float32) error {
	fits := m.Parts[0].Extractors[extractor].Fits
	if extractor == 0 && len(m.First) > 0 {
		fits = m.First
	}
	return m.ownScore(ctx, m.Extractors[extractor], fits, pairs, scores)
}

func (m *Model) scoreRows(ctx context.Context, part Part, rows *wire.Rows, scores []float32) error {
	return m.score(ctx, *m.Learner, &wire.Query{Call: m.Call(*m.Learner, ""), Model: part.Learner, Rows: rows}, scores)
}

// average writes the mean of the parts' scores.
func (m *Model) average(scores []float32, score func(part int, scores []float32) error) error {
	if err := score(0, scores); err != nil || len(m.Parts) == 1 {
		return err
	}
	own := make([]float32, len(scores))
	for part := 1; part < len(m.Parts); part++ {
		if err := score(part, own); err != nil {
			return err
		}
		for i, s := range own {
			scores[i] += s
		}
	}
	for i := range scores {
		scores[i] /= float32(len(m.Parts))
	}
	return nil
}

// addBlend adds the extractors' weighted scores. A reranker needs that since its learner compares pairs across
// queries, where the first score means less than it does within one, and so gives it too little weight.
func (m *Model) addBlend(ctx context.Context, pairs sdk.Pairs, scores []float32) error {
	if !m.Blend.Any() {
		return nil
	}
	own := make([]float32, len(scores))
	for extractor, weight := range m.Blend {
		if weight == 0 {
			continue
		}
		if err := m.OwnScore(ctx, extractor, pairs, own); err != nil {
			return err
		}
		for i, score := range own {
			scores[i] += float32(weight) * score
		}
	}
	return nil
}

// additiveScore fills a grid from its first row and its first column.
func (m *Model) additiveScore(ctx context.Context, grid sdk.Grid, scores []float32) error {
	firstRow, firstColumn := grid, grid
	firstRow.Anchors, firstColumn.Candidates = grid.Anchors[:1], grid.Candidates[:1]
	row, column := make([]float32, len(grid.Candidates)), make([]float32, len(grid.Anchors))
	err := errors.Join(
		m.LearnerScore(ctx, sdk.Pairs{Grid: &firstRow}, row),
		m.LearnerScore(ctx, sdk.Pairs{Grid: &firstColumn}, column),
	)
	for i, term := range column {
		out := scores[i*len(row):][:len(row)]
		for k, base := range row {
			out[k] = base + (term - column[0])
		}
	}
	return err
}
