// Package export writes folds, scores, features, embeddings, trials and figures as plain files for other tools.
package export

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"

	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/experiment"
	"github.com/linklab/linklab/orchestrator/pipeline/plan"
	"github.com/linklab/linklab/orchestrator/pipeline/stages"
	"github.com/linklab/linklab/orchestrator/record"
)

// Pairs is the kind of export that is the same for all methods.
const Pairs = "pairs"

// Kinds lists what can be exported.
var Kinds = []string{"folds", Pairs, "scores", "features", "embeddings"}

// Folder is where an export goes. Each file passes Guard before it is written, and is then listed in Files.
type Folder struct {
	Dir string
	// Guard refuses a path that must not be written to.
	Guard func(path string) error
	// Notef tells the user what is going on.
	Notef func(format string, args ...any)
	// Files lists what has been written.
	Files []string
}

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

func (f *Folder) noteLeftovers(repeats int) {
	if _, err := os.Stat(filepath.Join(f.Dir, strconv.Itoa(repeats))); err == nil {
		f.Notef("the folders of %s from %d on are left from an earlier export, and are no part of this one",
			f.Dir, repeats)
	}
}

// path clears a file of a repeat's folder for writing.
func (f *Folder) path(repeat int, name string) (string, error) {
	return f.clear(filepath.Join(strconv.Itoa(repeat), name))
}

// clear makes way for a file of the folder.
func (f *Folder) clear(name string) (string, error) {
	path := filepath.Join(f.Dir, name)
	if err := f.Guard(path); err != nil {
		return "", err
	}
	f.Files = append(f.Files, path)
	return path, os.MkdirAll(filepath.Dir(path), 0o777)
}

// writeRows writes a TSV file for people, so that no spreadsheet takes a name for a formula. Its first row is the header.
func (f *Folder) writeRows(name string, rows [][]string) error {
	path, err := f.clear(name)
	if err != nil {
		return err
	}
	for _, row := range rows {
		for i, cell := range row {
			row[i] = text.Cell(cell)
		}
	}
	table, err := record.NewTable(path, rows[0]...)
	if err != nil {
		return err
	}
	for _, row := range rows[1:] {
		table.Row(row...)
	}
	return table.Close()
}

// table writes a TSV file whose first columns are a triple.
func (f *Folder) table(repeat int, name string, columns []string, fill func(*record.Table) error) error {
	path, err := f.path(repeat, name)
	if err != nil {
		return err
	}
	table, err := record.NewTable(path, append([]string{"head", "relation", "tail"}, columns...)...)
	if err != nil {
		return err
	}
	return errors.Join(fill(table), table.Close())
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
