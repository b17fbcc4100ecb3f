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
	stop
}

func (a learnArgs) cacheIdentity() any {
	return learnArgs{cacheIdentity(a.Learner), a.Extractors, a.Seed, a.stop}
}

// Learn fits the method's learner to the features of its training rows.
func Learn(m Method, seed uint64, rungs Rungs) *runner.Stage {
	uses, dirs := m.Learner.Plugin.Uses, []string{trainDir}
	if uses.Valid {
		dirs = append(dirs, validDir)
	}
	if !uses.Seed {
		seed = 0
	}
	in := m.withFeatures(withRows(inputs{}, m.Rows, dirs...), dirs...)
	in[trainDir], in[trainDir+labelsSuffix] = m.Rows.Part(m.Train), m.Rows.Part(m.Train+labelsSuffix)
	return rungs.training(*m.Learner, func(at stop) *runner.Stage {
		return newStage(KindLearn, m.Name(), learnArgs{stepOf(*m.Learner), len(m.Extractors), seed, at}, in)
	})
}

func (j *job) learn(ctx context.Context, args learnArgs) error {
	in := paths(j.Inputs)
	request := &wire.FitRequest{
		Call:  j.runtime().Call(args.Learner, j.Output),
		Train: j.labelledRows(trainDir, in.extracted(trainDir, args.Extractors)[0]),
		Valid: j.labelledRows(validDir, in.extracted(validDir, args.Extractors)[0]),
		Seed:  args.Seed, Checkpoints: j.checkpoints(args.stop),
	}
	if request.Train == nil {
		return errors.New("there are no training rows to learn from")
	}
	return j.train(ctx, args.Learner, request)
}
