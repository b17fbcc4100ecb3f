package stages

import (
	"slices"

	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/orchestrator/model"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/registry/datasets"
)

const (
	inferenceEditsDir = "inference-edits"
	// inferenceTestDir stands in for testDir, so that no stage asks about these pairs on a training graph.
	inferenceTestDir = "inference-test"
	fittedInput      = "fitted"
)

func testRowsDir(config protocol.Config) string {
	if config.Split.Inference {
		return inferenceTestDir
	}
	return testDir
}

// InferenceGraph writes the graph of a fold's test rows, with the types and the joins of a graph that was fitted on.
func InferenceGraph(source GraphSource, fold, fitted *runner.Stage) *runner.Stage {
	s := graphStage(source, fold.Part(inferenceEditsDir), Share{})
	s.Inputs[fittedInput] = fitted.Part("")
	return s
}

// OnGraphs is the method as it scores other graphs than those that it was fitted on.
func (m Method) OnGraphs(other func(fitted *runner.Stage) *runner.Stage) Method {
	m.Extractors, m.Others = slices.Clone(m.Extractors), slices.Clone(m.Others)
	for i, e := range m.Extractors {
		m.Extractors[i].Fits = slices.Clone(e.Fits)
		for k, fit := range e.Fits {
			m.Extractors[i].Fits[k].Graph = other(fit.Graph)
		}
	}
	for i, member := range m.Others {
		m.Others[i] = member.OnGraphs(other)
	}
	if m.First != nil {
		m.First = new(m.First.OnGraphs(other))
	}
	return m
}

// schemaOf is the schema of a graph with some edges. That of an inference graph is the one in which its models have
// learned: types that the data does not state would come out under other names, if they were inferred anew.
func (j *job) schemaOf(dataset *datasets.Dataset, edges graph.Triples) *graph.Schema {
	if j.Inputs[fittedInput] == "" {
		return dataset.SchemaOf(edges, j.Threads)
	}
	fitted := graph.ReadGraph(graph.ReadSchema(j.in(fittedInput)), j.in(fittedInput))
	if j.dirs.err() != nil {
		return dataset.Schema // the job has failed
	}
	own := int32(len(dataset.Relations))
	_, end := fitted.Edges.Span(own - 1)
	fitted.Relations, fitted.Edges = fitted.Relations[:own], fitted.Edges.Slice(0, end) // neighbours are added anew
	if !dataset.InferredTypes {
		return fitted.Schema
	}
	return model.TypedLike(fitted, edges)
}

// withoutNodes drops the edges of some ascending nodes.
func withoutNodes(g *graph.Graph, absent []int32) *graph.Graph {
	if len(absent) == 0 {
		return g
	}
	return keeping(g, func(edge graph.Triple) bool {
		_, hasHead := slices.BinarySearch(absent, edge.Head)
		_, hasTail := slices.BinarySearch(absent, edge.Tail)
		return !hasHead && !hasTail
	})
}
