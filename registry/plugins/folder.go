package plugins

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/linklab/linklab/internal/problem"
)

// The limits of a folder whose content is part of a cache key. Every command reads all of it.
const (
	mostFolderEntries = 10_000
	mostFolderBytes   = 4_000_000_000
)

// incidental names what tools leave in a folder.
var incidental = []string{".git", ".linklab", ".DS_Store", "__pycache__"}

// hashPath covers a file, or the names and the content of the files in a folder, without the folders of skip.
func hashPath(path string, skip []string) (string, error) {
	info, err := os.Stat(path)
	if err != nil || !info.IsDir() {
		return HashFile(path)
	}
	w := &folderWalk{root: path}
	for _, folder := range skip {
		w.skip(folder)
	}
	if err := w.list("."); err != nil {
		return "", err
	}
	slices.Sort(w.files)
	sum := sha256.New()
	for _, name := range w.files {
		content, _ := HashFile(filepath.Join(path, name)) // a plugin cannot read it either
		_, _ = fmt.Fprintf(sum, "%q %s\n", name, content)
	}
	return hex.EncodeToString(sum.Sum(nil)), nil
}

// folderWalk lists the files under root, through links, and reads none of them.
type folderWalk struct {
	root    string
	skipped []os.FileInfo // and the folders above the one being listed, so that a loop of links ends
	files   []string
	entries int
	bytes   int64
}

func (w *folderWalk) skip(folder string) {
	info, err := os.Stat(folder)
	if err == nil {
		w.skipped = append(w.skipped, info)
	}
}

func (w *folderWalk) list(name string) error {
	folder := filepath.Join(w.root, name)
	before := w.skipped
	defer func() { w.skipped = before }()
	w.skip(folder)
	for _, entry := range namesIn(folder, mostFolderEntries+len(incidental)+1) {
		if err := w.add(filepath.Join(name, entry)); err != nil {
			return err
		}
	}
	return nil
}

func (w *folderWalk) add(name string) error {
	w.entries++
	info, err := os.Stat(filepath.Join(w.root, name))
	if err == nil && info.Mode().IsRegular() {
		w.files = append(w.files, name)
		w.bytes += info.Size()
	}
	if w.entries > mostFolderEntries || w.bytes > mostFolderBytes {
		return problem.New("the folder %s holds more than 10,000 files or 4 GB, "+
			"which is too much to check for changes; name a smaller folder, or the files that the plugin reads", w.root)
	}
	same := func(other os.FileInfo) bool { return os.SameFile(other, info) }
	if err == nil && info.IsDir() && !slices.ContainsFunc(w.skipped, same) {
		return w.list(name)
	}
	return nil
}

// namesIn lists at most so many entries of a folder, in no order and without the incidental ones.
func namesIn(folder string, most int) []string {
	f, err := os.Open(folder)
	if err != nil {
		return nil
	}
	defer func() { _ = f.Close() }()
	names, _ := f.Readdirnames(most)
	return slices.DeleteFunc(names, func(name string) bool { return slices.Contains(incidental, name) })
}

// within reports whether a path is one of some folders, or lies under one.
func within(path string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool {
		relative, err := filepath.Rel(folder, path)
		return err == nil && filepath.IsLocal(relative)
	})
}
