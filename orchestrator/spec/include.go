package spec

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/linklab/linklab/internal/paths"
)

const maxIncluded = 100

// specFile is a file of a spec, the first or an included one.
type specFile struct {
	name string
	info fs.FileInfo
	root *node
}

// include merges under root the files that it includes. The result needs none of them, and its paths hold in l.dir.
func (l *loader) include(file string, root *node) (*node, error) {
	info, err := os.Stat(file)
	if err != nil {
		return nil, err
	}
	l.includedDirs = map[string]string{}
	files, err := l.addIncluded(nil, []specFile{{file, info, root}}, l.dir)
	if err != nil {
		return nil, err
	}
	merged := newMap(root.place)
	for _, f := range files {
		l.checkRemovals(merged, f.root)
		merged = l.merge(merged, f.root.with("name", nil).with("base_dir", nil), nil)
	}
	root = spellOutDatasets(root)
	l.checkRemovals(merged, root)
	merged = l.merge(merged, root, nil).with("include", nil)
	return l.anchorData(completeDatasets(merged)), nil
}

// addIncluded adds to files those that the last file of a chain of includes names, each after its own.
// Dir is where that file's paths start.
func (l *loader) addIncluded(files, chain []specFile, dir string) ([]specFile, error) {
	names := chain[len(chain)-1].root.get("include")
	if names == nil {
		return files, nil
	}
	if l.check(names, grammar().Properties["include"], "include", "key"); names.holdsFault() {
		return nil, l.err()
	}
	for _, name := range names.each() {
		f, err := findIncluded(name, dir)
		if err != nil {
			return nil, err
		}
		isSame := func(other specFile) bool { return os.SameFile(other.info, f.info) }
		switch start := slices.IndexFunc(chain, isSame); {
		case start >= 0:
			return nil, name.problem("include", "the files include each other in a loop (%s); remove one include",
				chainOf(append(chain[start:], f)))
		case slices.ContainsFunc(files, isSame):
			continue
		case len(l.includedDirs) == maxIncluded:
			return nil, name.problem("include", "a spec may include at most %d files", maxIncluded)
		}
		if f.root, err = l.read(f.name); err != nil {
			return nil, err
		}
		ownDir, err := baseDir(f.name, f.root, nil)
		if err != nil {
			return nil, err
		}
		l.includedDirs[f.name] = ownDir
		if files, err = l.addIncluded(files, append(slices.Clip(chain), f), ownDir); err != nil {
			return nil, err
		}
		f.root = l.anchorSteps(spellOutDatasets(f.root), ownDir)
		files = append(files, f)
	}
	return files, nil
}

// findIncluded names a file below the working directory from there, as messages should show it.
func findIncluded(name *node, dir string) (specFile, error) {
	f := specFile{name: paths.Anchor(dir, name.text)}
	here, _ := os.Getwd() // without one, the name stays absolute
	if relative, err := filepath.Rel(here, f.name); err == nil && filepath.IsLocal(relative) {
		f.name = relative
	}
	var err error
	f.info, err = os.Stat(f.name)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return f, name.problem("include", "cannot read %s: %v", f.name, failure.Err)
	}
	if err == nil && !f.info.Mode().IsRegular() {
		return f, name.problem("include", "%s is not a file; name a YAML file", f.name)
	}
	return f, err
}

func chainOf(files []specFile) string {
	var names []string
	for _, f := range files {
		names = append(names, f.name)
	}
	return strings.Join(names, " → ")
}
