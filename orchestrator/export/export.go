// Package export writes folds, scores, features, embeddings, trials and figures as plain files for other tools.
package export

import (
	"context"
	"os"
	"path/filepath"

	"github.com/linklab/linklab/orchestrator/experiment"
	"github.com/linklab/linklab/orchestrator/pipeline/plan"
	"github.com/linklab/linklab/orchestrator/pipeline/stages"
	"github.com/linklab/linklab/orchestrator/record"
)

// Pairs is the kind of export that is the same for all methods.
const Pairs = "pairs"

// Kinds lists what can be exported.
var Kinds = []string{"folds", Pairs, "scores", "features", "embeddings"}

// job is the export of one method under one condition.
type job struct {
	*Folder
	experiment *experiment.Experiment
	study      *plan.Study
}

// Write exports one of Kinds into a folder for each repeat.
func (f *Folder) Write(ctx context.Context, e *experiment.Experiment, study *plan.Study, kind string) error {
	j := &job{f, e, study}
	j.noteLeftovers(len(j.study.Trials))
	ofFolds := map[string]func(context.Context, *plan.Trial) error{"folds": j.writeFold, Pairs: j.writePairs}
	if write := ofFolds[kind]; write != nil {
		for _, trials := range j.study.Trials {
			if err := write(ctx, trials[0]); err != nil {
				return err
			}
		}
		return j.experiment.NoteNewFolds(ctx, j.study)
	}
	write := map[string]func(context.Context, *experiment.Member) error{
		"scores": j.writeScores, "features": j.writeFeatures, "embeddings": j.writeEmbeddings,
	}[kind]
	if kind == "embeddings" {
		if err := j.checkEmbedders(); err != nil {
			return err
		}
	}
	members, err := j.experiment.Members(ctx, j.study)
	if err != nil {
		return err
	}
	for _, member := range members {
		if err := write(ctx, member); err != nil {
			return err
		}
	}
	return nil
}

func (j *job) writeScores(ctx context.Context, member *experiment.Member) error {
	entry, err := j.experiment.Runner.Get(ctx, j.experiment.Plan.Test(member.Trial))
	if err != nil {
		return err
	}
	read := func(name string) ([]byte, error) {
		return os.ReadFile(filepath.Join(entry.Path(stages.ScoresDir), name))
	}
	return j.copyFiles(member.Repeat, record.ExportedFiles(j.study.Protocol, member.Audit), read)
}
