package compare

import (
	"fmt"
	"slices"

	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/record"
)

// runLine names a run, and says so if it had not ended.
func runLine(r *record.Record) string {
	if r.Partial == nil {
		return "run " + r.Run
	}
	state := "is still going, or was killed; these are its results after"
	if r.Partial.Stopped {
		state = "was interrupted after"
	}
	return fmt.Sprintf("PARTIAL: run %s %s %s", r.Run, state, Duration(r.Seconds))
}

// Partial reports whether some of the section's results are yet to be completed.
func (s *Section) Partial() bool {
	return slices.ContainsFunc(s.all(), func(e *Entry) bool { return e.Unfinished != nil })
}

// progress says how far an unfinished entry is.
func (e *Entry) progress() string {
	if e.Unfinished.Ended == e.Unfinished.Planned && e.Scored() {
		return fmt.Sprintf("%s has ended, and is shown for the %s that the others have",
			e.Label, text.Count(len(e.Repeats), "repeat"))
	}
	line := fmt.Sprintf("%s is unfinished: %d of %s ended",
		e.Label, e.Unfinished.Ended, text.Count(e.Unfinished.Planned, "repeat"))
	if !e.Tuned() {
		return line
	}
	line += ", and " + text.Count(len(e.Trials), "trial")
	if best := record.BestTrial(e.Trials, e.Select); best != nil {
		line += fmt.Sprintf("; the best so far has %s %s on validation rows, with %s",
			e.Select, Figure(e.Select, best.Valid[e.Select]), Setting(best.Params))
	}
	return line
}
