package export

import (
	"os"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/orchestrator/record"
)

// CopyScores exports the scores that a run stored. It needs neither the data nor the plugins.
func (f *Folder) CopyScores(run *record.Record, result *record.Result) error {
	if len(result.Repeats) == 0 {
		return problem.New("%s failed in the run %s, so it has no scores; `linklab compare` gives the cause",
			result.Method, run.Run)
	}
	f.noteLeftovers(len(result.Repeats))
	for i, repeat := range result.Repeats {
		read := func(name string) ([]byte, error) { return run.ScoresText(repeat, name) }
		if err := f.copyFiles(i, record.ExportedFiles(result.Protocol, repeat.Audit), read); err != nil {
			return err
		}
	}
	return f.writeByQuery(run, result)
}

// copyFiles writes some files into a repeat's folder.
func (f *Folder) copyFiles(repeat int, names []string, read func(name string) ([]byte, error)) error {
	for _, name := range names {
		text, err := read(name)
		if err != nil {
			return err
		}
		file, err := f.path(repeat, name)
		if err != nil {
			return err
		}
		if err := os.WriteFile(file, text, 0o666); err != nil {
			return err
		}
	}
	return nil
}
