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

// views lists the sides whose queries differ in what they say of a triple.
func (m *model) views() []side {
	if m.Reciprocal {
		return []side{tail, head}
	}
	return []side{tail}
}

// Score is the model's score. With reciprocal relations, a grid gets that of the side that it asks
// for, and a list the mean of the two.
func (e *extractor) Score(ctx context.Context, query *sdk.Query) ([]float32, error) {
	m, err := readModel(e.architecture, query)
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
	q := m.queryTypeOf(grid.Relation, tail)
	if grid.AnchorsAreTails {
		q = m.queryTypeOf(grid.Relation, head)
	}
	queries := (&encoder{model: m}).queries(q, grid.Anchors)
	encoders := m.encoders(threads)
	table := kernel.Shape(scores, len(grid.Anchors), len(grid.Candidates))
	return parallel.Chunks(ctx, threads, len(grid.Candidates), nodesAtOnce, func(worker, from, to int) {
		m.similarity.grid(table.ColRange(from, to), queries, encoders[worker].keys(q, grid.Candidates[from:to]))
	})
}

// Vectors gives the queries and the keys of a model whose keys are the same under every relation.
func (e *extractor) Vectors(ctx context.Context, query *sdk.Query) (*sdk.Vectors, error) {
	m, err := readModel(e.architecture, query)
	if err != nil || m.projection != nil || m.similarity == (complexManhattan{}) {
		return nil, err
	}
	list := query.Pairs.List
	types, anchors := make([]queryType, list.Len()), slices.Clone(list.Head)
	for i, relation := range list.Relation {
		types[i] = m.queryTypeOf(relation, tail)
		if list.Head[i] == sdk.Sought {
			types[i], anchors[i] = m.queryTypeOf(relation, head), list.Tail[i]
		}
	}
	queries := sdk.NewMatrix(list.Len(), m.width())
	pieces, encoders := cut(types, nodesAtOnce), m.encoders(query.Threads)
	err = parallel.For(ctx, query.Threads, len(pieces), func(worker, i int) {
		from, to := pieces[i][0], pieces[i][1]
		copy(queries.Slice(from, to).Data, encoders[worker].queries(types[from], anchors[from:to]).Data)
	})
	return &sdk.Vectors{Queries: queries, Nodes: m.tables[nodeTable], Operator: m.similarity.operator()}, err
}

func (m *model) scoreList(ctx context.Context, threads int, scores []float32, list sdk.Triples) error {
	pieces := cut(list.Relation, nodesAtOnce)
	views := m.views()
	ofAnchors, ofAnswers := m.encoders(threads), m.encoders(threads)
	return parallel.For(ctx, threads, len(pieces), func(worker, i int) {
		from, to := pieces[i][0], pieces[i][1]
		for _, predicted := range views {
			anchors, answers := columns(list.Slice(from, to), predicted)
			q := m.queryTypeOf(list.Relation[from], predicted)
			queries := ofAnchors[worker].queries(q, anchors)
			keys := ofAnswers[worker].keys(q, answers)
			for row := range queries.Rows {
				scores[from+row] += m.similarity.pair(queries.Row(row), keys.Row(row)) / float32(len(views))
			}
		}
	})
}

func columns(list sdk.Triples, predicted side) (anchors, answers []int32) {
	if predicted == head {
		return list.Tail, list.Head
	}
	return list.Head, list.Tail
}

// Transform gives the terms of the score, such as (h + r − t)² for each element, as a factored block.
func (e *extractor) Transform(ctx context.Context, query *sdk.Query) ([]sdk.Block, error) {
	m, err := readModel(e.architecture, query)
	if err != nil {
		return nil, err
	}
	var blocks []sdk.Block
	for _, predicted := range m.views() {
		left, right := factorsOf(query.Pairs, predicted)
		f := &sdk.Factored{Operator: m.similarity.operator(), Grid: query.Pairs.Grid != nil}
		var errs [2]error
		f.Left, f.LeftIndex, errs[0] = m.encode(ctx, query.Threads, left, predicted)
		f.Right, f.RightIndex, errs[1] = m.encode(ctx, query.Threads, right, predicted)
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

func factorsOf(pairs sdk.Pairs, predicted side) (left, right factor) {
	grid := pairs.Grid
	if grid == nil {
		anchors, answers := columns(pairs.List, predicted)
		return factor{pairs.List.Relation, anchors, true}, factor{pairs.List.Relation, answers, false}
	}
	under := func(nodes []int32, isQuery bool) factor {
		return factor{slices.Repeat([]int32{grid.Relation}, len(nodes)), nodes, isQuery}
	}
	gridAsks := grid.AnchorsAreTails == (predicted == head)
	return under(grid.Anchors, gridAsks), under(grid.Candidates, !gridAsks)
}

// encode gives a table with each distinct vector of a factor once, and each node's row in it.
func (m *model) encode(ctx context.Context, threads int, f factor, predicted side) (sdk.Matrix, []int32, error) {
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
			rowOf[key] = row
			relations, nodes = append(relations, key[0]), append(nodes, node)
		}
		index[i] = row
	}
	table := sdk.NewMatrix(len(nodes), m.width())
	pieces := cut(relations, nodesAtOnce)
	encoders := m.encoders(threads)
	return table, index, parallel.For(ctx, threads, len(pieces), func(worker, i int) {
		from, to := pieces[i][0], pieces[i][1]
		vectors := encoders[worker].keys
		if f.isQuery {
			vectors = encoders[worker].queries
		}
		copy(table.Slice(from, to).Data, vectors(m.queryTypeOf(relations[from], predicted), nodes[from:to]).Data)
	})
}

// Explain lists the known links whose ends are most like the pair's.
func (e *extractor) Explain(_ context.Context, query *sdk.Query) ([]sdk.Evidence, error) {
	m, err := readModel(e.architecture, query)
	if err != nil {
		return nil, err
	}
	return nearest.Links(query, m.tables[nodeTable]), nil
}

// Embeddings are the model's tables. A complex vector holds its real parts and then its imaginary
// ones; a matrix is stored row after row, and multiplies a node's vector from the right.
func (e *extractor) Embeddings(_ context.Context, query *sdk.Query) ([]sdk.Embedding, error) {
	m, err := readModel(e.architecture, query)
	if err != nil {
		return nil, err
	}
	embeddings := []sdk.Embedding{{Name: tableNames[nodeTable], Vectors: m.tables[nodeTable]}}
	add := func(name string, table int, rowOf func(relation int32) int) {
		rows := make([]int32, len(m.relations))
		for relation := range rows {
			rows[relation] = int32(rowOf(int32(relation)))
		}
		embeddings = append(embeddings, sdk.Embedding{
			Name: name, OfRelations: true, Vectors: new(buffer).gather(m.tables[table], rows),
		})
	}
	for _, predicted := range m.views() {
		prefix := map[side]string{head: "reciprocal_"}[predicted]
		add(prefix+"relations", relationTable, func(r int32) int { return m.relationRow(m.queryTypeOf(r, predicted)) })
		projections := func(s side) func(int32) int {
			return func(r int32) int { return m.projectionRow(m.queryTypeOf(r, predicted), s) }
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
