package stages

import (
	"context"

	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/registry/datasets"
)

// Neighborhood is a relation of nearest neighbours, and the stage that finds its edges.
type Neighborhood struct {
	graph.Relation
	Edges *runner.Stage
}

// Neighbors finds the edges of a relation of nearest neighbours in its table. All folds share them.
func Neighbors(table *runner.Stage, relation graph.Relation) *runner.Stage {
	s := newStage(KindNeighbors, relation.Table, relation, inputs{tableDir: table.Part(tableDir)})
	s.Parallel = true
	return s
}

func (j *job) findNeighbors(ctx context.Context, relation graph.Relation) error {
	table := graph.ReadTable(relation.Table, j.in(tableDir))
	if err := j.dirs.err(); err != nil {
		return err
	}
	edges, err := datasets.NeighborEdges(ctx, table, relation.Neighbors, j.Threads)
	if err == nil {
		edges.WriteEdges(j.out(""))
	}
	return err
}
