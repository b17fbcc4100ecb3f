// Package export writes folds, scores, features and embeddings as plain files for other tools.
package export

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"

	"github.com/linklab/linklab/orchestrator/experiment"
	"github.com/linklab/linklab/orchestrator/pipeline/plan"
	"github.com/linklab/linklab/orchestrator/pipeline/stages"
	"github.com/linklab/linklab/orchestrator/record"
)

// Kinds lists what can be exported.
var Kinds = []string{"folds", "scores", "features", "embeddings"}

// Job is the export of one method under one condition.
type Job struct {
	*experiment.Experiment
	Study *plan.Study
	Dir   string
	// Guard refuses a path that must not be written to.
	Guard func(path string) error
	// Notef tells the user what is going on.
	Notef func(format string, args ...any)
	// Files lists what has been written.
	Files []string
}

// Write exports one of Kinds into a folder for each repeat.
func (j *Job) Write(ctx context.Context, kind string) error {
	j.noteLeftovers(len(j.Study.Trials))
	if kind == "folds" {
		for _, trials := range j.Study.Trials {
			if err := j.writeFold(ctx, trials[0]); err != nil {
				return err
			}
		}
		return j.NoteNewFolds(ctx, j.Study)
	}
	write := map[string]func(context.Context, *experiment.Member) error{
		"scores": j.writeScores, "features": j.writeFeatures, "embeddings": j.writeEmbeddings,
	}[kind]
	if kind == "embeddings" {
		if err := j.checkEmbedders(); err != nil {
			return err
		}
	}
	members, err := j.Members(ctx, j.Study)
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

func (j *Job) noteLeftovers(repeats int) {
	if _, err := os.Stat(filepath.Join(j.Dir, strconv.Itoa(repeats))); err == nil {
		j.Notef("the folders of %s from %d on are left from an earlier export, and are no part of this one",
			j.Dir, repeats)
	}
}

// path clears a file of a repeat's folder for writing.
func (j *Job) path(repeat int, name string) (string, error) {
	path := filepath.Join(j.Dir, strconv.Itoa(repeat), name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return "", err
	}
	j.Files = append(j.Files, path)
	return path, j.Guard(path)
}

// table writes a TSV file whose first columns are a triple.
func (j *Job) table(repeat int, name string, columns []string, fill func(*record.Table) error) error {
	path, err := j.path(repeat, name)
	if err != nil {
		return err
	}
	table, err := record.NewTable(path, append([]string{"head", "relation", "tail"}, columns...)...)
	if err != nil {
		return err
	}
	return errors.Join(fill(table), table.Close())
}

func (j *Job) writeScores(ctx context.Context, member *experiment.Member) error {
	entry, err := j.Runner.Get(ctx, j.Plan.Test(member.Trial))
	if err != nil {
		return err
	}
	name := experiment.ScoresFile(j.Study)
	scores, err := os.ReadFile(filepath.Join(entry.Path(stages.ScoresPart), name))
	if err != nil {
		return err
	}
	path, err := j.path(member.Repeat, name)
	if err != nil {
		return err
	}
	return os.WriteFile(path, scores, 0o666)
}
