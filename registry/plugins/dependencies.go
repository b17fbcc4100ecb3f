package plugins

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// What a plugin reads and starts is known only once it has run, so it cannot be in a cache key itself. Calls add
// it to a dependency list, and the key holds that list's name. A command uses a list only if all its files are
// as they were, and otherwise starts a new one.
//
// A list is a folder of JSON files, since the nodes of a cluster cannot safely append to one file.

const (
	// recentLists is how many lists of a plugin are tried, so that undoing an edit finds the earlier results.
	recentLists = 8
	// mostHashedBytes is the size above which a file is known by its size and time. Weights can take minutes to read.
	mostHashedBytes = 1 << 20

	absent = "absent"
	// changedInRun is the state of a file whose content a call may not have seen. No file is ever in it.
	changedInRun = "changed during the run"
)

// dependency is a file, or the names in a folder, as a call found it.
type dependency struct {
	Path string `json:"path"`
	// Relative is the path from the folder where the plugin ran.
	Relative string `json:"relative"`
	// OnPath says that the PATH leads to it.
	OnPath bool   `json:"on_path,omitempty"`
	State  string `json:"state"`
}

func stateOf(path string) string {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return absent
	case info.IsDir():
		names := namesIn(path, -1)
		slices.Sort(names)
		return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(names, "/"))))
	case info.Size() > mostHashedBytes:
		return fmt.Sprint(info.Size(), " bytes at ", info.ModTime().UnixNano())
	}
	content, _ := HashFile(path)
	return content
}

// holds looks at each place that the plugin may now mean, as its folder may have been moved or copied.
func (d dependency) holds(dir string, states map[string]string) bool {
	places := []string{d.Path, filepath.Join(dir, d.Relative)}
	if d.OnPath {
		places = append(places, lookPath(filepath.Base(d.Path)))
	}
	found := d.State == absent
	for _, place := range places {
		if _, known := states[place]; !known {
			states[place] = stateOf(place)
		}
		if states[place] != absent && states[place] != d.State {
			return false
		}
		found = found || states[place] == d.State
	}
	return found
}

// allHold takes the states of files from states, and adds those that it lacks.
func allHold(all []dependency, dir string, states map[string]string) bool {
	return !slices.ContainsFunc(all, func(d dependency) bool { return !d.holds(dir, states) })
}

func readList(list string) (all []dependency, err error) {
	parts, err := os.ReadDir(list)
	if err != nil {
		return nil, err
	}
	for _, part := range parts {
		if filepath.Ext(part.Name()) != ".json" {
			continue
		}
		content, err := os.ReadFile(filepath.Join(list, part.Name()))
		if err != nil {
			return nil, err
		}
		var more []dependency
		if err := json.Unmarshal(content, &more); err != nil {
			return nil, err
		}
		all = append(all, more...)
	}
	return all, nil
}

func extendList(list string, more []dependency) error {
	content, err := json.Marshal(more)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(list, 0o777); err != nil {
		return err
	}
	part := filepath.Join(list, rand.Text())
	if err := os.WriteFile(part, content, 0o666); err != nil {
		return err
	}
	return os.Rename(part, part+".json")
}

// currentList is the latest list in a folder whose dependencies all hold, or else a new one. A name is never
// used twice, so a list that is lost costs only the results that were cached under it.
func currentList(folder, dir string) string {
	lists, states := namesIn(folder, -1), map[string]string{}
	slices.Sort(lists)
	for _, name := range slices.Backward(lists[max(len(lists)-recentLists, 0):]) {
		all, err := readList(filepath.Join(folder, name))
		if err == nil && allHold(all, dir, states) {
			return filepath.Join(folder, name)
		}
	}
	return filepath.Join(folder, fmt.Sprint(time.Now().UnixNano(), "-", rand.Text()))
}

// listsOf names the folder of a plugin's lists. Equal code in two places may have different files beside it.
func listsOf(command Command, checksum string, files []string) string {
	dir := command.realDir()
	places := []string{checksum}
	for _, file := range command.code(files) {
		// `go run` builds in a new folder each time.
		if !isScript(file) && !slices.Contains(command.code(nil), file) {
			continue
		}
		folder, _ := filepath.EvalSymlinks(filepath.Dir(file))
		if within(folder, dir) {
			folder, _ = filepath.Rel(dir, folder)
		}
		places = append(places, folder)
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(places, "\x00"))))
}

// code lists the files that the checksum covers: those of the command, and those that the plugin describes.
func (c Command) code(described []string) (files []string) {
	for _, word := range slices.Concat(c.Args, c.own(described)) {
		path, _ := filepath.Abs(c.resolve(word))
		info, err := os.Stat(path)
		if err == nil && info.Mode().IsRegular() {
			files = append(files, path)
		}
	}
	return files
}

// realDir is the folder where the plugin runs, as the plugin sees it.
func (c Command) realDir() string {
	dir, _ := filepath.Abs(c.Dir)
	dir, _ = filepath.EvalSymlinks(dir)
	return dir
}
