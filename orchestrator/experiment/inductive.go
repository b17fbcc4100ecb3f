package experiment

import (
	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/orchestrator/spec"
)

// checkInductive refuses a study that is tested on another graph than it is fitted on, if an extractor cannot be.
func checkInductive(study spec.Study) error {
	if !study.Protocol.Split.Inference {
		return nil
	}
	key := "dataset.inference"
	if study.Protocol.Split.Kind == protocol.Inductive {
		key = "protocol.split.kind"
	}
	for _, candidate := range study.Candidates {
		for _, step := range candidate.Extractors {
			if !step.Plugin.Inductive && step.Plugin.Fault == "" {
				return problem.AtKey(key, "the test is scored on a graph with unseen nodes, and %s does not declare that it "+
					"can score another graph than it was fitted on; use one that does, such as pathnet, rules or paths", step.Name)
			}
		}
	}
	return nil
}
