package record

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

// The entries at the top of a record's folder.
const (
	File       = "record.json"
	SpecFile   = "spec.yaml"
	ReportFile = "report.html"
	ScoresDir  = "scores"
)

const (
	draftPrefix = ".draft-"
	// abandonedAfter is the age at which a draft is taken for what a killed run left behind.
	abandonedAfter = 30 * 24 * time.Hour
)

// Draft is a record that is being written. Until it is whole, readers see only its partial record.
type Draft struct {
	record       *Record
	aside, final string
	// shown says that it has a partial record.
	shown bool
}

// Begin makes a hidden folder for r's files, and sets r.Dir to it.
func Begin(runsDir string, r *Record) (*Draft, error) {
	runsDir, err := filepath.Abs(runsDir)
	if err != nil {
		return nil, err
	}
	d := &Draft{record: r, aside: filepath.Join(runsDir, draftPrefix+r.Run), final: filepath.Join(runsDir, r.Run)}
	if err := os.MkdirAll(runsDir, 0o777); err != nil {
		return nil, err
	}
	if err := os.Mkdir(d.aside, 0o777); err != nil {
		return nil, err
	}
	removeAbandoned(runsDir)
	r.Format, r.Dir = Format, d.aside
	return d, nil
}

func removeAbandoned(runsDir string) {
	entries, _ := os.ReadDir(runsDir)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), draftPrefix) {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > abandonedAfter {
			_ = os.RemoveAll(filepath.Join(runsDir, entry.Name()))
		}
	}
}

// Commit writes the record, puts its folder in place and updates its Dir. It never replaces another.
func (d *Draft) Commit() error {
	stored := *d.record
	stored.Dir = ""
	data, err := json.Marshal(&stored)
	if err == nil {
		err = os.WriteFile(filepath.Join(d.aside, File), append(data, '\n'), 0o666)
	}
	if err == nil {
		err = os.RemoveAll(filepath.Join(d.aside, partialFile))
	}
	if err == nil {
		err = syncFiles(d.aside)
	}
	if err == nil {
		// This fails if a folder of that name holds anything.
		err = os.Rename(d.aside, d.final)
	}
	if err != nil {
		return fmt.Errorf("saving the run record: %w", err)
	}
	d.record.Dir = d.final
	// Some file systems cannot sync a folder.
	_ = syncFile(filepath.Dir(d.final))
	removeResumed(filepath.Dir(d.final), d.record)
	return nil
}

// Discard removes the draft, unless it has a partial record. After Commit it does nothing.
func (d *Draft) Discard() {
	if !d.shown {
		_ = os.RemoveAll(d.aside)
	}
}

// syncFiles syncs many files at once, which lets the file system merge the waits.
func syncFiles(dir string) error {
	var group errgroup.Group
	group.SetLimit(64)
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			group.Go(func() error { return syncFile(path) })
		}
		return err
	})
	return errors.Join(err, group.Wait())
}

func syncFile(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
