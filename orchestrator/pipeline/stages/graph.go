package stages

import (
	"context"

	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/orchestrator/model"
	"github.com/linklab/linklab/plugins/sdk/graph"
)

// Share is one of the equal parts into which cross-fitting divides all pairs of nodes.
// The zero value divides nothing.
type Share struct{ Index, Of int }

// Graph writes the graph that plugins get in a fold, less the edges of a share, with its own schema.
func Graph(dataset, fold *runner.Stage, without Share) *runner.Stage {
	return graphStage(dataset, fold.Part(editsDir), without)
}

// PartGraph writes the graph on which a part of the training rows gets its features.
func PartGraph(dataset, fold *runner.Stage, part int) *runner.Stage {
	return graphStage(dataset, fold.Part(partEditsDir(part)), Share{})
}

func graphStage(dataset *runner.Stage, edits runner.Input, without Share) *runner.Stage {
	in := datasetInputs(dataset)
	in[editsDir] = edits
	return newStage(KindGraph, "", without, in)
}

func (j *job) makeGraph(_ context.Context, without Share) error {
	dataset, err := j.dataset()
	if err != nil {
		return err
	}
	edits := readEdits(j.in(editsDir))
	if err := j.dirs.err(); err != nil {
		return err
	}
	out := j.out("")
	if without.Of > 1 {
		withoutShare(edits.Apply(dataset.Graph), without).WriteEdges(out)
	} else {
		edits.WriteApplied(dataset.Graph, out)
	}
	dataset.SchemaOf(graph.ReadTriples(out, ""), j.Threads).Write(out)
	return nil
}

func withoutShare(g *graph.Graph, share Share) *graph.Graph {
	kept := &graph.Graph{Schema: g.Schema}
	for i := range g.Edges.Len() {
		if edge := g.Edges.At(i); model.ShareOf(edge, share.Of) != share.Index {
			kept.Edges.Append(edge)
			if g.Weights != nil {
				kept.Weights = append(kept.Weights, g.Weights[i])
			}
		}
	}
	return kept
}
