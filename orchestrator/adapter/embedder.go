package adapter

import (
	"context"
	"math"
	"slices"

	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/block"
	"github.com/linklab/linklab/registry/datasets/matrix"
	"github.com/linklab/linklab/registry/datasets/table"
)

// embedder is a program that writes a vector for each node.
type embedder struct{ program }

func (e *embedder) Fit(ctx context.Context, fit *sdk.ExtractorFit) error {
	const leastBytes, bytesPerNode = 1 << 30, 64 << 10
	r := request{Call: fit.Call, graph: fit.Graph, seed: fit.Seed}
	r.mostBytes = max(leastBytes, bytesPerNode*int64(fit.Graph.NumNodes()))
	return e.run(ctx, r, func(file table.File) error {
		vectors, lines, err := readVectors(ctx, file, fit.Graph.Schema)
		if err != nil {
			return err
		}
		vectors.Write(fit.Model.Dir, "vectors")
		linked := slices.Compact(slices.Sorted(slices.Values(slices.Concat(fit.Graph.Edges.Head, fit.Graph.Edges.Tail))))
		all := len(linked)
		switch lacking := slices.DeleteFunc(linked, func(node int32) bool { return lines[node] > 0 }); {
		case 2*len(lacking) > all:
			return file.Problem(0, "has no vector for %q, nor for most other nodes of {edges}",
				fit.Graph.IDs.At(int(lacking[0])))
		case len(lacking) > 0:
			fit.Report.Logf("the program gave no vector to %d of the %d nodes with an edge, so theirs are zero",
				len(lacking), all)
		}
		return nil
	})
}

// readVectors gives each node's vector, and its line. Both are zero for a node that the file lacks.
func readVectors(ctx context.Context, file table.File, schema *sdk.Schema) (vectors sdk.Matrix, lines []int, _ error) {
	m, err := matrix.OfText(ctx, file, matrix.Settings{IDColumn: func(table.Row, int) (int, error) { return 0, nil }})
	if err != nil {
		return vectors, nil, err
	}
	vectors, lines = sdk.NewMatrix(schema.NumNodes(), len(m.Columns)), make([]int, schema.NumNodes())
	n := namesOf(schema)
	err = m.Rows(ctx, func(row *matrix.Row) error {
		node, err := n.node(row.ID)
		switch {
		case err != nil && row.ID == "</s>": // word2vec's own word
			return nil
		case err != nil:
			return file.Problem(row.Line, "%v", err)
		case lines[node] > 0:
			return file.Problem(row.Line, "%q already has a vector on line %d", row.ID, lines[node])
		}
		values, err := row.Numbers()
		if err == nil && slices.ContainsFunc(values, matrix.IsMissing) {
			err = file.Problem(row.Line, "the vector of %q has a value that is not a finite number", row.ID)
		}
		lines[node] = row.Line
		copy(vectors.Row(int(node)), values)
		return err
	})
	return vectors, lines, err
}

func vectorsOf(q *sdk.Query) sdk.Matrix { return block.ReadMatrix(q.Model.Dir, "vectors") }

// Transform gives the product of the two ends' vectors, element by element.
func (*embedder) Transform(_ context.Context, q *sdk.Query) ([]sdk.Block, error) {
	vectors := vectorsOf(q)
	f := &sdk.Factored{Left: vectors, Right: vectors, Operator: block.Product}
	f.LeftIndex, f.RightIndex = q.Pairs.List.Head, q.Pairs.List.Tail
	if grid := q.Pairs.Grid; grid != nil {
		f.LeftIndex, f.RightIndex, f.Grid = grid.Anchors, grid.Candidates, true
	}
	return []sdk.Block{{Factored: f}}, nil
}

// Score is the cosine, as that of the built-in node embeddings is.
func (*embedder) Score(ctx context.Context, q *sdk.Query) ([]float32, error) {
	vectors := vectorsOf(q)
	if err := q.Model.Err(); err != nil {
		return nil, err
	}
	dot := func(a, b int32) (sum float64) {
		right := vectors.Row(int(b))
		for k, x := range vectors.Row(int(a)) {
			sum += float64(x) * float64(right[k])
		}
		return sum
	}
	lengths := make([]float64, q.Graph.NumNodes())
	for node := range lengths {
		lengths[node] = math.Sqrt(dot(int32(node), int32(node)))
	}
	scores := make([]float32, q.Pairs.Len())
	for i := range scores {
		if t := q.Pairs.At(i); lengths[t.Head] > 0 && lengths[t.Tail] > 0 {
			scores[i] = float32(dot(t.Head, t.Tail) / (lengths[t.Head] * lengths[t.Tail]))
		}
	}
	return scores, ctx.Err()
}

func (*embedder) Embeddings(_ context.Context, q *sdk.Query) ([]sdk.Embedding, error) {
	return []sdk.Embedding{{Name: "nodes", Vectors: vectorsOf(q)}}, nil
}
