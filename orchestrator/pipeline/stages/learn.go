package stages

import (
	"context"
	"errors"

	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/orchestrator/model"
	"github.com/linklab/linklab/plugins/sdk/wire"
)

type learnArgs struct {
	Learner    model.Step
	Extractors int
	Seed       uint64
}

func (a learnArgs) withoutPaths() any { return learnArgs{anywhere(a.Learner), a.Extractors, a.Seed} }

// Learn fits the method's learner to the features of its training rows.
func Learn(m Method, seed uint64) *runner.Stage {
	uses, parts := m.Learner.Plugin.Uses, []string{partTrain}
	if uses.Valid {
		parts = append(parts, partValid)
	}
	if !uses.Seed {
		seed = 0
	}
	in := m.withFeatures(withRows(inputs{}, m.Rows, parts...), parts...)
	in[partTrain], in[partTrain+labelsOf] = m.Rows.Part(m.Train), m.Rows.Part(m.Train+labelsOf)
	s := newStage(KindLearn, m.Name(), learnArgs{stepOf(*m.Learner), len(m.Extractors), seed}, in)
	s.Parallel = true
	return s
}

func (j *job) learn(ctx context.Context, args learnArgs) error {
	in := paths(j.Inputs)
	request := &wire.FitRequest{
		Call:  j.runtime().Call(args.Learner, j.Output),
		Train: j.labelledRows(partTrain, in.extracted(partTrain, args.Extractors)[0]),
		Valid: j.labelledRows(partValid, in.extracted(partValid, args.Extractors)[0]),
		Seed:  args.Seed,
	}
	if request.Train == nil {
		return errors.New("there are no training rows to learn from")
	}
	return j.train(ctx, args.Learner, request)
}
