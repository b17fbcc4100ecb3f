package stages

import (
	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/orchestrator/spec"
)

// calling gives a stage the most that any of the steps that it calls asks for. It calls them one after another.
func calling(s *runner.Stage, steps ...spec.Step) *runner.Stage {
	for _, step := range steps {
		asked, needs := step.Resources, s.Needs
		s.Needs = runner.Needs{
			GPUs: max(needs.GPUs, asked.GPUs), CPUs: max(needs.CPUs, asked.CPUs), Memory: max(needs.Memory, asked.Memory),
		}
	}
	s.Parallel, s.Memory = true, s.Needs.Memory
	return s
}

// steps lists those that score new pairs.
func (m Method) steps() (steps []spec.Step) {
	for _, e := range m.Extractors {
		steps = append(steps, e.Step)
	}
	if m.Learner != nil {
		steps = append(steps, *m.Learner)
	}
	return steps
}
