package plugins

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/linklab/linklab/internal/paths"
)

// volatile are the folders whose files tell of the machine, and differ from one moment to the next.
var volatile = []string{"/proc", "/sys", "/dev", "/run"}

// Tracker keeps the dependency list of a running command up to date. It is safe for concurrent use.
type Tracker struct {
	command Command
	dir     string
	since   time.Time
	ignored []string
	// searched are the folders that the step's variables name, as PYTHONPATH does.
	searched []string

	mu sync.Mutex
	// files has nil for a file of the checksum.
	files  map[string]*trackedFile
	listed map[dependency]bool
}

type trackedFile struct {
	// input says that the plugin is not taken to write it. Code names its logs just as it names its inputs.
	input bool
	// stamp is its size and time when it was last looked at.
	stamp string
}

// NewTracker follows a command that describes its code by some files, and that was first started at since.
func NewTracker(command Command, described []string, since time.Time) *Tracker {
	// The lists lie in the cache, as do a call's inputs and outputs.
	cache := filepath.Dir(filepath.Dir(filepath.Dir(command.Dependencies)))
	realCache, _ := filepath.EvalSymlinks(cache)
	t := &Tracker{
		command: command, dir: command.realDir(), since: since, ignored: append([]string{cache, realCache}, volatile...),
		files: map[string]*trackedFile{RunningBinary(): nil},
	}
	var values []string
	for _, variable := range command.Env {
		_, value, _ := strings.Cut(variable, "=")
		values = append(values, value)
		for _, folder := range filepath.SplitList(value) {
			t.searched = append(t.searched, paths.Anchor(t.dir, folder))
		}
	}
	code := command.code(described)
	for _, file := range code {
		t.files[file] = nil
	}
	for _, file := range code {
		if isScript(file) || isProgram(file) {
			t.addNamedBy(file)
		}
	}
	if words := command.Program(); len(words) > 0 {
		t.add(lookPath(words[0]), false)
	}
	t.addNamedInWords(values)
	return t
}

// RecordProgram follows an adapter's fit, before its result is cached. Only its params complete the command.
func (t *Tracker) RecordProgram(params string) error {
	t.mu.Lock()
	t.addNamedInWords(t.command.withParams([]byte(params)))
	t.mu.Unlock()
	return t.Record(nil)
}

// addNamedInWords takes them for code, which may name a module.
func (t *Tracker) addNamedInWords(words []string) {
	if len(words) > 0 {
		t.addNamedIn(sourceOf([]byte(strings.Join(words, " ")), true), filepath.Join(t.dir, "command"))
	}
}

func isProgram(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode()&0o111 != 0
}

// isInstalled says that a file belongs to a package, whose names need no search and which no run edits.
func isInstalled(path string) bool {
	return strings.Contains(path, "/site-packages/") || strings.Contains(path, "/dist-packages/") ||
		within(path, systemPrograms...)
}

// addNamedBy looks for modules too where no SDK reports the imports.
func (t *Tracker) addNamedBy(code string) {
	t.addNamedIn(sourceOf(head(code, mostCodeBytes), t.command.Adapter() != ""), code)
}

func (t *Tracker) addNamedIn(s *source, code string) {
	for _, file := range s.named(code, append([]string{t.dir}, t.searched...), t.ignored) {
		t.add(file, false)
	}
}

func (t *Tracker) add(path string, reported bool) {
	if !filepath.IsAbs(path) || within(path, t.ignored...) {
		return
	}
	path = filepath.Clean(path)
	if file, known := t.files[path]; known {
		if file != nil && reported && !file.input {
			*file = trackedFile{input: true}
		}
		return
	}
	script := !isInstalled(path) && isScript(path)
	t.files[path] = &trackedFile{input: reported || script}
	if script {
		t.addNamedBy(path)
	}
}

// Record follows each call, before its result is cached. read is what the plugin reported.
func (t *Tracker) Record(read []string) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, path := range read {
		t.add(path, true)
	}
	_, err := os.Stat(t.command.Dependencies)
	isNew := err != nil // or the cache was deleted
	if isNew || t.listed == nil {
		t.reload()
	}
	more := t.unlisted()
	if len(more) == 0 && !isNew {
		return nil
	}
	if err := extendList(t.command.Dependencies, more); err != nil {
		t.listed = nil
		return fmt.Errorf("the list of the files that it depends on cannot be written: %w", err)
	}
	return nil
}

func (t *Tracker) reload() {
	all, _ := readList(t.command.Dependencies) // a damaged list is never used again
	t.listed = map[dependency]bool{}
	for _, d := range all {
		t.listed[d] = true
	}
	for _, file := range t.files {
		if file != nil {
			file.stamp = ""
		}
	}
}

// unlisted finds the files that are new to the list, or that have changed since they were added.
func (t *Tracker) unlisted() (more []dependency) {
	for path, file := range t.files {
		if file == nil || file.stamp != "" && isInstalled(path) {
			continue
		}
		stamp, changed := t.look(path)
		if stamp == file.stamp {
			continue
		}
		file.stamp = stamp
		d := dependency{Path: path, State: changedInRun}
		d.OnPath = isProgram(path) && lookPath(filepath.Base(path)) == path
		d.Relative, _ = filepath.Rel(t.dir, path)
		if !changed {
			d.State = stateOf(path)
		}
		if !t.listed[d] && (file.input || !changed) {
			t.listed[d] = true
			more = append(more, d)
		}
	}
	slices.SortFunc(more, func(a, b dependency) int { return strings.Compare(a.Path, b.Path) })
	return more
}

// look gives a file's stamp, and whether it was written during the run.
func (t *Tracker) look(path string) (stamp string, changed bool) {
	info, err := os.Stat(path)
	if err != nil {
		return absent, false
	}
	// A time far ahead comes from another machine's clock.
	written := info.ModTime()
	return fmt.Sprint(info.Size(), written.UnixNano()), !written.Before(t.since) && time.Until(written) < time.Second
}
