package nodetables

import (
	"context"

	"github.com/linklab/linklab/plugins/sdk/block"
	"github.com/linklab/linklab/plugins/sdk/graph"
)

// similaritySource reads the values of a file whose identifiers have their places among so many nodes.
type similaritySource func(ctx context.Context, places []int32, nodes int) (similarities, error)

// similarities are those of one file, over its nodes: a square matrix, or else the pairs that it lists.
type similarities struct {
	nodes   []int32
	dense   *block.Matrix
	pairs   []pair
	missing int
}

func readSimilarities(
	ctx context.Context, files []*file, schema *graph.Schema,
) (_ *graph.Table, missing int, err error) {
	parts, t := make([]similarities, len(files)), &graph.Table{}
	for i, f := range files {
		if parts[i], err = f.readSimilarities(ctx, schema); err != nil {
			return nil, 0, err
		}
		t.Nodes, missing = union(t.Nodes, parts[i].nodes), missing+parts[i].missing
	}
	if len(parts) == 1 && parts[0].dense != nil {
		t.Similarity = &graph.Similarity{Dense: parts[0].dense}
		return t, missing, nil
	}
	t.Similarity, err = joinPairs(files, parts, t.Nodes, schema)
	return t, missing, err
}

func (f *file) readSimilarities(ctx context.Context, schema *graph.Schema) (s similarities, err error) {
	ids, err := f.newMatcher(ctx, schema)
	if err != nil {
		return s, err
	}
	source, err := f.similarityIDs(ctx, ids)
	if err != nil {
		return s, err
	}
	nodes, places, err := ids.match()
	if err != nil {
		return s, err
	}
	s, err = source(ctx, places, len(nodes))
	s.nodes = nodes
	return s, err
}

// similarityIDs hands a file's identifiers to the matcher.
func (f *file) similarityIDs(ctx context.Context, ids *matcher) (similaritySource, error) {
	listsPairs, err := f.ListsPairs(ctx)
	if err != nil {
		return nil, err
	}
	if listsPairs {
		return f.readPairs(ctx, ids)
	}
	return f.openSquare(ctx, ids)
}

func (f *file) noteSelves(count int, value float32) {
	if count > 0 {
		f.notef(0, "nodes without a similarity to themselves, which get %g: %d", value, count)
	}
}
