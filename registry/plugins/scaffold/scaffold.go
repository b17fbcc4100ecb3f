// Package scaffold writes a new plugin, with a copy of the SDK that it needs.
package scaffold

import (
	"bytes"
	"embed"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"text/template"

	"github.com/linklab/linklab/internal/output"
	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/registry/plugins"
)

// The languages that have an SDK.
const (
	Go     = "go"
	Python = "python"
)

// Each template is named for its file, after "KIND." if it is for one kind only.
//
//go:embed templates
var templates embed.FS

// Plugin says what to write.
type Plugin struct{ Name, Kind, Lang string }

// files are contents by path.
type files map[string][]byte

// Write makes the plugin in dir, which must be new or empty. Sources holds the SDKs as the repository does.
func (p Plugin) Write(dir string, sources fs.FS) error {
	err := errors.Join(plugins.VerifyName(p.Name), oneOf("kind", p.Kind, plugins.Extractor, plugins.Learner),
		oneOf("language", p.Lang, Go, Python))
	if err != nil {
		return err
	}
	f := files{}
	if err := errors.Join(f.render(p, "templates"), f.render(p, "templates/"+p.Lang)); err != nil {
		return err
	}
	if p.Lang == Go {
		err = f.addGoSDK(sources, p.Name)
	} else {
		err = errors.Join(f.copy(sources, "plugins/python/linklab", "linklab"), f.copy(sources, "LICENSE", "linklab/LICENSE"))
	}
	if err != nil {
		return err
	}
	return f.write(dir)
}

// WritePythonSDK puts the Python package, as pip installs it, in dir, which must be new or empty.
func WritePythonSDK(dir string, sources fs.FS) error {
	f := files{}
	if err := errors.Join(f.copy(sources, "plugins/python", "."), f.copy(sources, "LICENSE", "LICENSE")); err != nil {
		return err
	}
	return f.write(dir)
}

func oneOf(what, value string, valid ...string) error {
	if !slices.Contains(valid, value) {
		return problem.New("%s", problem.Unknown(what, value, valid))
	}
	return nil
}

func (f files) render(p Plugin, folder string) error {
	set, err := template.ParseFS(templates, folder+"/*.tmpl")
	if err != nil {
		return err
	}
	for _, t := range set.Templates() {
		name := strings.TrimPrefix(strings.TrimSuffix(t.Name(), ".tmpl"), p.Kind+".")
		if strings.HasPrefix(name, plugins.Extractor+".") || strings.HasPrefix(name, plugins.Learner+".") {
			continue
		}
		var content bytes.Buffer
		if err := t.Execute(&content, p); err != nil {
			return err
		}
		f[name] = content.Bytes()
	}
	return nil
}

// copy adds a file, or a tree without its tests.
func (f files) copy(sources fs.FS, from, to string) error {
	return fs.WalkDir(sources, from, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasSuffix(name, "_test.go") {
			f[path.Join(to, strings.TrimPrefix(name, from))], err = fs.ReadFile(sources, name)
		}
		return err
	})
}

func (f files) write(dir string) error {
	if entries, err := os.ReadDir(dir); len(entries) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return problem.InFile(dir, 0, "this exists and is not an empty folder; choose another")
	}
	for name, content := range f {
		file := filepath.Join(dir, name)
		err := os.MkdirAll(filepath.Dir(file), 0o777)
		if err == nil {
			err = output.Replace(file, func(w io.Writer) error {
				_, err := w.Write(content)
				return err
			})
		}
		if err != nil {
			return errors.Join(err, f.remove(dir))
		}
	}
	return nil
}

// remove empties the folder again, so that the same command can be given once more.
func (f files) remove(dir string) (err error) {
	for name := range f {
		top, _, _ := strings.Cut(name, "/")
		err = errors.Join(err, os.RemoveAll(filepath.Join(dir, top)))
	}
	return err
}
