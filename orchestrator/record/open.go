package record

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/linklab/linklab/internal/convert"
	"github.com/linklab/linklab/internal/problem"
)

// Open reads the record in a folder.
func Open(dir string) (*Record, error) { return open(dir, File) }

func open(dir, file string) (*Record, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	path := filepath.Join(dir, file)
	var stored storedRecord
	err = readVersioned(path, &stored, &stored.Format)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, problem.InFile(dir, 0, "no run record here: %s is missing; `linklab runs` lists the runs", File)
	}
	if err != nil {
		return nil, err
	}
	r := convert.To[*Record](&stored)
	if err := r.check(); err != nil {
		return nil, damaged(path, 0, err)
	}
	r.Dir = dir
	r.migrate()
	return r, nil
}

// readVersioned decodes a JSON file into value, of which format is a field.
func readVersioned(path string, value any, format *int) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	// Decoding goes on past a field of the wrong type, so a newer layout still gives its number.
	err = json.Unmarshal(data, value)
	switch {
	case *format > Format:
		return problem.InFile(path, 0, "the run record has format %d, and this linklab reads up to format %d; update linklab",
			*format, Format)
	case err != nil:
		return damaged(path, 0, err)
	case *format < 1:
		return damaged(path, 0, errors.New("it has no format number"))
	}
	return nil
}

// check makes sure of what readers rely on.
func (r *Record) check() error {
	if r.Run == "" || len(r.Results) == 0 {
		return errors.New("it has no run or no results")
	}
	for _, result := range r.Results {
		if result.Error != nil {
			continue
		}
		if result.Dataset < 0 || result.Dataset >= len(r.Datasets) {
			return fmt.Errorf("%q names no dataset", result.Method)
		}
		for _, repeat := range result.Repeats {
			if repeat.Candidate < 0 || repeat.Candidate >= max(1, len(result.Candidates)) {
				return fmt.Errorf("%q names no candidate", result.Method)
			}
			if !filepath.IsLocal(repeat.Scores) {
				return fmt.Errorf("the scores of %q are not in its folder", result.Method)
			}
		}
	}
	return nil
}

func (r *Record) path(file string) string { return filepath.Join(r.Dir, filepath.FromSlash(file)) }

// List reads all records, oldest first. With the records that it could read it returns an error
// for those that it could not.
func List(runsDir string) ([]*Record, error) {
	ids, err := runIDs(runsDir)
	records := make([]*Record, 0, len(ids))
	for _, id := range ids {
		r, openErr := Open(filepath.Join(runsDir, id))
		err = errors.Join(err, openErr)
		if openErr == nil {
			records = append(records, r)
		}
	}
	slices.SortStableFunc(records, byStart)
	return records, err
}

func byStart(a, b *Record) int { return a.Started.Compare(b.Started) }

func runIDs(runsDir string) ([]string, error) {
	entries, err := os.ReadDir(runsDir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var ids []string
	for _, entry := range entries {
		if !entry.Type().IsRegular() && !strings.HasPrefix(entry.Name(), ".") {
			ids = append(ids, entry.Name())
		}
	}
	return ids, err
}

// Find opens a run by its identifier, its folder, its spec's name (the latest run of that name) or
// the start of its identifier. The empty name stands for the latest run of all.
func Find(runsDir, name string) (*Record, error) {
	ids, err := runIDs(runsDir)
	if err != nil {
		return nil, err
	}
	switch {
	case slices.Contains(ids, name):
		return Open(filepath.Join(runsDir, name))
	case name != "" && exists(filepath.Join(name, File)):
		return Open(name)
	case filepath.Base(name) == File:
		return Open(filepath.Dir(name))
	}
	if r, err := latest(runsDir, ids, name); r != nil || err != nil {
		return r, err
	}
	isNamed := func(r *Record) bool { return r.Name == name || strings.HasPrefix(r.Run, name) }
	matches := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !strings.HasPrefix(id, name) })
	switch {
	case len(matches) == 1:
		return Open(filepath.Join(runsDir, matches[0]))
	case len(matches) > 1:
		return nil, problem.New("%d runs start with %q; give more of the identifier, as `linklab runs` lists it",
			len(matches), name)
	case exists(name):
		return Open(name)
	case slices.ContainsFunc(partials(runsDir), isNamed):
		return nil, problem.New("that run has not ended; `linklab compare` shows what it has, " +
			"and running its spec again completes it")
	case len(ids) == 0:
		return nil, problem.New("no run %s in %s; `linklab run SPEC` makes one, and --workspace names another workspace",
			cmp.Or(name, "record"), runsDir)
	}
	for _, id := range ids {
		if _, slug, ok := parseID(id); ok {
			ids = append(ids, slug)
		}
	}
	return nil, problem.New("unknown run %q; did you mean %q? `linklab runs` lists them all",
		name, problem.Nearest(name, ids))
}

// latest gives the latest run of a name, or nil. If that run is damaged it fails, so that an older
// one never passes for it.
func latest(runsDir string, ids []string, name string) (*Record, error) {
	var found *Record
	for _, id := range slices.Backward(ids) {
		stamp, slug, isOurs := parseID(id)
		if isOurs && found != nil && stamp.Before(found.Started.Truncate(time.Second)) {
			break
		}
		if isOurs && name != "" && slug != slugOf(name) {
			continue
		}
		r, err := Open(filepath.Join(runsDir, id))
		if err != nil && isOurs {
			return nil, err
		}
		if err == nil && (name == "" || r.Name == name) && (found == nil || r.Started.After(found.Started)) {
			found = r
		}
	}
	return found, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Owns reports whether an absolute path is, or would be, a part of some record.
func Owns(path string) bool {
	parts := []string{File, SpecFile, FindingsFile, ScoresDir, LogsDir}
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		isPart := slices.ContainsFunc(parts, func(part string) bool { return strings.EqualFold(part, filepath.Base(path)) })
		if isPart && exists(filepath.Join(filepath.Dir(path), File)) {
			return true
		}
	}
	return false
}
