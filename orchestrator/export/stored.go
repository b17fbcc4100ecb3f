package export

import (
	"os"
	"path"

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
		scores, err := run.ScoresText(repeat)
		if err != nil {
			return err
		}
		file, err := f.path(i, path.Base(repeat.Scores))
		if err != nil {
			return err
		}
		if err := os.WriteFile(file, scores, 0o666); err != nil {
			return err
		}
	}
	return nil
}
