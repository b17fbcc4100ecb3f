package kge

import (
	"cmp"
	"context"
	"slices"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/nearest"
	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/sdk"
)

// nodesAtOnce is how many nodes a worker encodes in one go.
const nodesAtOnce = 256

// views lists the sides whose questions differ in what they say of a triple.
func (m *model) views() []side {
	if m.Reciprocal {
		return []side{tail, head}
	}
	return []side{tail}
}

// Score is the model's score. With reciprocal relations, a grid gets that of the side that it asks
// for, and a list the mean of the two.
func (e *extractor) Score(ctx context.Context, query *sdk.Query) ([]float32, error) {
	m, err := readModel(e.form, query)
	if err != nil {
		return nil, err
	}
	scores := make([]float32, query.Pairs.Len())
	if grid := query.Pairs.Grid; grid != nil {
		return scores, m.scoreGrid(ctx, query.Threads, scores, grid)
	}
	return scores, m.scoreList(ctx, query.Threads, scores, query.Pairs.List)
}

func (m *model) scoreGrid(ctx context.Context, threads int, scores []float32, grid *sdk.Grid) error {
	q := m.ask(grid.Relation, tail)
	if grid.AnchorsAreTails {
		q = m.ask(grid.Relation, head)
	}
	queries, encoders := (&encoder{model: m}).queries(q, grid.Anchors), m.encoders(threads)
	table := kernel.Shape(scores, len(grid.Anchors), len(grid.Candidates))
	return parallel.Chunks(ctx, threads, len(grid.Candidates), nodesAtOnce, func(worker, from, to int) {
		m.metric.grid(table.ColRange(from, to), queries, encoders[worker].keys(q, grid.Candidates[from:to]))
	})
}

func (m *model) scoreList(ctx context.Context, threads int, scores []float32, list sdk.Triples) error {
	pieces, views := cut(list.Relation, nodesAtOnce), m.views()
	ofAnchors, ofAnswers := m.encoders(threads), m.encoders(threads)
	return parallel.For(ctx, threads, len(pieces), func(worker, i int) {
		from, to := pieces[i][0], pieces[i][1]
		for _, asked := range views {
			anchors, answers := columns(list.Slice(from, to), asked)
			q := m.ask(list.Relation[from], asked)
			queries, keys := ofAnchors[worker].queries(q, anchors), ofAnswers[worker].keys(q, answers)
			for row := range queries.Rows {
				scores[from+row] += m.metric.pair(queries.Row(row), keys.Row(row)) / float32(len(views))
			}
		}
	})
}

func columns(list sdk.Triples, asked side) (anchors, answers []int32) {
	if asked == head {
		return list.Tail, list.Head
	}
	return list.Head, list.Tail
}

// Transform gives the terms of the score, such as (h + r − t)² for each element, as a factored block.
func (e *extractor) Transform(ctx context.Context, query *sdk.Query) ([]sdk.Block, error) {
	m, err := readModel(e.form, query)
	if err != nil {
		return nil, err
	}
	var blocks []sdk.Block
	for _, asked := range m.views() {
		left, right := factorsOf(query.Pairs, asked)
		f := &sdk.Factored{Operator: m.metric.operator(), Grid: query.Pairs.Grid != nil}
		var errs [2]error
		f.Left, f.LeftIndex, errs[0] = m.encode(ctx, query.Threads, left, asked)
		f.Right, f.RightIndex, errs[1] = m.encode(ctx, query.Threads, right, asked)
		if err := cmp.Or(errs[:]...); err != nil {
			return nil, err
		}
		blocks = append(blocks, sdk.Block{Factored: f})
	}
	return blocks, nil
}

// A factor is one side of some pairs: nodes, each under a relation, that become queries or keys.
type factor struct {
	relations, nodes []int32
	isQuery          bool
}

func factorsOf(pairs sdk.Pairs, asked side) (left, right factor) {
	grid := pairs.Grid
	if grid == nil {
		anchors, answers := columns(pairs.List, asked)
		return factor{pairs.List.Relation, anchors, true}, factor{pairs.List.Relation, answers, false}
	}
	under := func(nodes []int32, isQuery bool) factor {
		return factor{slices.Repeat([]int32{grid.Relation}, len(nodes)), nodes, isQuery}
	}
	gridAsks := grid.AnchorsAreTails == (asked == head)
	return under(grid.Anchors, gridAsks), under(grid.Candidates, !gridAsks)
}

// encode gives a table with each distinct vector of a factor once, and each node's row in it.
func (m *model) encode(ctx context.Context, threads int, f factor, asked side) (sdk.Matrix, []int32, error) {
	if !f.isQuery && m.projection == nil {
		return m.tables[nodeTable], f.nodes, nil
	}
	var relations, nodes []int32
	index, rowOf := make([]int32, len(f.nodes)), map[[2]int32]int32{}
	for i, node := range f.nodes {
		key := [2]int32{f.relations[i], node}
		row, known := rowOf[key]
		if !known {
			row = int32(len(nodes))
			rowOf[key], relations, nodes = row, append(relations, key[0]), append(nodes, node)
		}
		index[i] = row
	}
	table, pieces, encoders := sdk.NewMatrix(len(nodes), m.width()), cut(relations, nodesAtOnce), m.encoders(threads)
	return table, index, parallel.For(ctx, threads, len(pieces), func(worker, i int) {
		from, to := pieces[i][0], pieces[i][1]
		vectors := encoders[worker].keys
		if f.isQuery {
			vectors = encoders[worker].queries
		}
		copy(table.Slice(from, to).Data, vectors(m.ask(relations[from], asked), nodes[from:to]).Data)
	})
}

// Explain lists the known links whose ends are most like the pair's.
func (e *extractor) Explain(_ context.Context, query *sdk.Query) ([]sdk.Evidence, error) {
	m, err := readModel(e.form, query)
	if err != nil {
		return nil, err
	}
	return nearest.Links(query, m.tables[nodeTable]), nil
}

// Embeddings are the model's tables. A complex vector holds its real parts and then its imaginary
// ones; a matrix is stored row after row, and multiplies a node's vector from the right.
func (e *extractor) Embeddings(_ context.Context, query *sdk.Query) ([]sdk.Embedding, error) {
	m, err := readModel(e.form, query)
	if err != nil {
		return nil, err
	}
	embeddings := []sdk.Embedding{{Name: tableNames[nodeTable], Vectors: m.tables[nodeTable]}}
	add := func(name string, table int, rowOf func(relation int32) int) {
		rows := make([]int32, len(m.relations))
		for relation := range rows {
			rows[relation] = int32(rowOf(int32(relation)))
		}
		embeddings = append(embeddings, sdk.Embedding{Name: name, OfRelations: true, Vectors: new(buffer).gather(m.tables[table], rows)})
	}
	for _, asked := range m.views() {
		prefix := map[side]string{head: "reciprocal_"}[asked]
		add(prefix+"relations", relationTable, func(r int32) int { return m.relationRow(m.ask(r, asked)) })
		projections := func(s side) func(int32) int {
			return func(r int32) int { return m.projectionRow(m.ask(r, asked), s) }
		}
		if m.Separate {
			add(prefix+"head_projections", projectionTable, projections(head))
			add(prefix+"tail_projections", projectionTable, projections(tail))
		} else if m.projection != nil {
			add(prefix+"projections", projectionTable, projections(head))
		}
	}
	return embeddings, nil
}
