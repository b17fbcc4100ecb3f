package stages

import (
	"context"

	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/orchestrator/model"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/registry/datasets"
)

// Share is one of the equal parts into which cross-fitting divides all pairs of nodes.
// The zero value divides nothing.
type Share struct{ Index, Of int }

// GraphSource is what all graphs of a study are made from.
type GraphSource struct {
	Dataset *runner.Stage
	// Neighborhoods are added to the dataset's relations, in this order.
	Neighborhoods []Neighborhood
	Hidden        protocol.Hidden
}

type graphArgs struct {
	Without   Share
	Hidden    protocol.Hidden
	Neighbors []graph.Relation `json:",omitempty"`
}

// Graph writes the graph that plugins get in a fold, less the edges of a share, with its own schema.
func Graph(source GraphSource, fold *runner.Stage, without Share) *runner.Stage {
	return graphStage(source, fold.Part(editsDir), without)
}

// PartGraph writes the graph on which a part of the training rows gets its features.
func PartGraph(source GraphSource, fold *runner.Stage, part int) *runner.Stage {
	return graphStage(source, fold.Part(partEditsDir(part)), Share{})
}

func graphStage(source GraphSource, edits runner.Input, without Share) *runner.Stage {
	args, in := graphArgs{Without: without, Hidden: source.Hidden}, datasetInputs(source.Dataset)
	in[editsDir] = edits
	for _, n := range source.Neighborhoods {
		args.Neighbors = append(args.Neighbors, n.Relation)
		in[n.Name] = n.Edges.Part("")
	}
	return newStage(KindGraph, "", args, in)
}

func (j *job) makeGraph(_ context.Context, args graphArgs) error {
	dataset, err := j.dataset()
	if err != nil {
		return err
	}
	edits := readEdits(j.in(editsDir))
	if err := j.dirs.err(); err != nil {
		return err
	}
	out := j.out("")
	if args.Without.Of <= 1 && args.Neighbors == nil && args.Hidden.IsEmpty() {
		edits.WriteApplied(dataset.Graph, out)
		j.schemaOf(dataset, graph.ReadTriples(out, "")).Write(out)
		return nil
	}
	g := args.Without.leave(edits.Apply(dataset.Graph))
	// Hidden edges still show the types of their nodes, so that an ablation changes nothing but the edges.
	schema := j.schemaOf(dataset, g.Edges)
	if !args.Hidden.IsEmpty() {
		g = args.Without.leave(args.Hidden.Apply(edits, dataset).Apply(dataset.Graph))
	}
	g.Schema = schema
	for _, relation := range args.Neighbors {
		g = datasets.WithNeighbors(g, relation, withoutNodes(graph.ReadGraph(nil, j.in(relation.Name)), edits.Absent))
	}
	g.WriteEdges(out)
	g.Write(out)
	return nil
}

// leave gives a graph without the share's edges.
func (s Share) leave(g *graph.Graph) *graph.Graph {
	if s.Of <= 1 {
		return g
	}
	return keeping(g, func(edge graph.Triple) bool { return model.ShareOf(edge, s.Of) != s.Index })
}

func keeping(g *graph.Graph, keep func(edge graph.Triple) bool) *graph.Graph {
	kept := &graph.Graph{Schema: g.Schema}
	for i := range g.Edges.Len() {
		if edge := g.Edges.At(i); keep(edge) {
			kept.Edges.Append(edge)
			if g.Weights != nil {
				kept.Weights = append(kept.Weights, g.Weights[i])
			}
			if g.Times != nil {
				kept.Times = append(kept.Times, g.Times[i])
			}
		}
	}
	return kept
}
