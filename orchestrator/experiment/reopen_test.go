package experiment

import (
	"testing"

	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/orchestrator/spec"
)

func TestARunOfFormat1KeepsItsDefaults(t *testing.T) {
	reranker := spec.Candidate{Learner: &spec.Step{}, Blending: spec.Blending{Rerank: 10, TuneBlend: true}}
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
		study := spec.Study{Protocol: protocol.Default(), Candidates: []spec.Candidate{c.candidate}}
		study.Protocol.Task = c.task
		if c.task == protocol.Denoise {
			study.Protocol.Unlabelled = protocol.AllEdges
		}
		keepDefaultsOfFormat1(&study)
		graph := study.Protocol.Mode(protocol.Request{Learner: c.candidate.Learner != nil})
		if graph != c.graph || study.Protocol.Side != c.side || study.Candidates[0].Blends() {
			t.Errorf("%s: graph %s, side %q, %+v", c.task, graph, study.Protocol.Side, study.Candidates[0].Blending)
		}
	}
}
