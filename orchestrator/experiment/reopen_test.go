package experiment

import (
	"testing"

	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/orchestrator/spec"
)

func TestARunOfFormat1KeepsItsDefaults(t *testing.T) {
	reranker := spec.Candidate{Learner: &spec.Step{}, Reranking: spec.Reranking{Rerank: 10, TuneBlend: true}}
	for _, c := range []struct {
		task      protocol.Task
		candidate spec.Candidate
		graph     protocol.GraphMode
		side      protocol.Side
	}{
		{protocol.Rank, reranker, protocol.Disjoint, protocol.BothSides},
		{protocol.Classify, spec.Candidate{}, protocol.TrainGraph, ""},
		{protocol.Denoise, spec.Candidate{Learner: &spec.Step{}}, protocol.TrainGraph, ""},
	} {
		cell := spec.Cell{Protocol: protocol.Default(), Candidates: []spec.Candidate{c.candidate}}
		cell.Protocol.Task = c.task
		if c.task == protocol.Denoise {
			cell.Protocol.Unlabelled = protocol.AllEdges
		}
		keepDefaultsOfFormat1(&cell)
		graph := cell.Protocol.Mode(protocol.Request{Learner: c.candidate.Learner != nil})
		if graph != c.graph || cell.Protocol.Side != c.side || cell.Candidates[0].Blends() {
			t.Errorf("%s: graph %s, side %q, %+v", c.task, graph, cell.Protocol.Side, cell.Candidates[0].Reranking)
		}
	}
}
