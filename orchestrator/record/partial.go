package record

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/linklab/linklab/internal/output"
)

// partialFile is in a draft. It has another name than [File], so that nothing takes the draft for a finished run.
const partialFile = "partial.json"

// Partial marks the record of a run that had not ended when it was written.
type Partial struct {
	// Stopped says that the run is known to have been interrupted. Otherwise it goes on, or was killed.
	Stopped bool `json:"stopped"`
}

// Unfinished counts the repeats of a result in a partial record.
type Unfinished struct {
	// Ended may be more than the result holds, since all results of a dataset are cut to the same repeats.
	Ended   int `json:"ended"`
	Planned int `json:"planned"`
}

// SavePartial replaces what the draft shows of its run. From then on, Discard keeps the draft.
func (d *Draft) SavePartial(r Record) error {
	r.Dir = ""
	err := output.Replace(filepath.Join(d.aside, partialFile), func(w io.Writer) error {
		return json.NewEncoder(w).Encode(&r)
	})
	d.shown = d.shown || err == nil
	return err
}

// partials reads what the drafts show, oldest first. One that cannot be read has just ended, or has nothing yet.
func partials(runsDir string) (found []*Record) {
	entries, _ := os.ReadDir(runsDir)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), draftPrefix) {
			continue
		}
		if r, err := open(filepath.Join(runsDir, entry.Name()), partialFile); err == nil {
			found = append(found, r)
		}
	}
	slices.SortStableFunc(found, byStart)
	return found
}

// Unended lists the partial records, oldest first, less those that a later run of the same fingerprint took up.
func Unended(runsDir string, finished []*Record) []*Record {
	all := partials(runsDir)
	others := slices.Concat(all, finished)
	return slices.DeleteFunc(all, func(r *Record) bool {
		return slices.ContainsFunc(others, func(other *Record) bool { return other.resumes(r) })
	})
}

func (r *Record) resumes(earlier *Record) bool {
	return r.Fingerprint == earlier.Fingerprint && r.Started.After(earlier.Started)
}

// FindWithPartial is [Find] for a reader that can show a partial record as such.
func FindWithPartial(runsDir, name string) (*Record, error) {
	finished, err := Find(runsDir, name)
	byName := err != nil || name == "" || finished.Name == name
	for _, r := range slices.Backward(partials(runsDir)) {
		isLatest := byName && (name == "" || r.Name == name) && (err != nil || r.Started.After(finished.Started))
		if isLatest || err != nil && strings.HasPrefix(r.Run, name) {
			return r, nil
		}
	}
	return finished, err
}

// removeResumed deletes the drafts of the interrupted runs that r has completed.
func removeResumed(runsDir string, r *Record) {
	for _, earlier := range partials(runsDir) {
		if r.resumes(earlier) && earlier.Partial != nil && earlier.Partial.Stopped {
			_ = os.RemoveAll(earlier.Dir)
		}
	}
}
