package heuristics

import (
	"context"
	"errors"

	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/sdk"
)

// Terms weighs each node's part of the features.
func (d degree) Terms(ctx context.Context, q *sdk.Query, weights sdk.Matrix) (sdk.Matrix, error) {
	if d.Relations == "own" {
		return sdk.Matrix{}, errors.New("with relations: own, features are no sum over the ends")
	}
	p, all := profilesOf(q.Graph), d.Relations == "all"
	ends := p.soughtEnds(q, weights)
	terms := sdk.NewMatrix(len(ends), q.Graph.NumNodes())
	var err error
	if all {
		const nodesAtOnce = 512
		err = parallel.Chunks(ctx, q.Threads, terms.Cols, nodesAtOnce, func(_, from, to int) {
			p.weighShared(terms, ends, from, to)
		})
	}
	var list []entry
	for i, end := range ends {
		nodes, degrees := p.bySide.Row(int(end.own))
		for k, node := range nodes {
			list = appendDegree(list[:0], 0, degrees[k])
			if !all {
				list = list[:1]
			}
			terms.Row(i)[node] += weigh(list, end.weights)
		}
	}
	return terms, err
}

// soughtEnd has a query's column of degrees, and the weights of its role's run of features.
type soughtEnd struct {
	own     int32
	weights []float32
}

func (p *profiles) soughtEnds(q *sdk.Query, weights sdk.Matrix) []soughtEnd {
	position := map[string]int{}
	for i := range p.names.Len() {
		position[p.names.At(i)] = i
	}
	table := sdk.NewMatrix(weights.Rows, p.names.Len())
	for column := range weights.Cols {
		if at, found := position[q.Columns[0].At(column)]; found {
			for i := range weights.Rows {
				table.Row(i)[at] = weights.Row(i)[column]
			}
		}
	}
	ends := make([]soughtEnd, weights.Rows)
	for i := range ends {
		t := q.Pairs.At(i)
		role, own := p.roleOf(t.Relation, t.Tail == sdk.Sought)
		ends[i] = soughtEnd{own, table.Row(i)[role*table.Cols/len(roles):]}
	}
	return ends
}

// weighShared sets some nodes' terms to those of the features that are the same under every relation.
func (p *profiles) weighShared(terms sdk.Matrix, ends []soughtEnd, from, to int) {
	const noRelation = -1
	lists := make([][]entry, to-from)
	for i := range lists {
		lists[i] = p.describe(nil, int32(from+i), 0, noRelation)
	}
	for i, end := range ends {
		row := terms.Row(i)[from:to]
		for k, list := range lists {
			row[k] = weigh(list, end.weights)
		}
	}
}

func weigh(list []entry, weights []float32) float32 {
	sum := 0.0
	for _, e := range list {
		sum += float64(e.value * weights[e.column])
	}
	return float32(sum)
}
