package app

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/linklab/linklab/internal/convert"
	"github.com/linklab/linklab/internal/output"
	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/registry/datasets"
	"github.com/linklab/linklab/registry/plugins"
)

// StandardOutput, in place of a file's name, stands for App.Output.
const StandardOutput = "-"

// writeOut writes the file that --out names, whole or not at all, unless checkOut refuses it.
func (a *App) writeOut(path string, inputs []string, fill func(io.Writer) error) error {
	if path == StandardOutput {
		return output.Buffered(a.Output, fill)
	}
	if err := a.checkOut(path, inputs); err != nil {
		return err
	}
	if _, err := os.Stat(path); err != nil {
		path = realPath(path)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return problem.InFile(path, 0, "cannot make its folder (%v); give --out another path", err)
	}
	return output.Write(path, fill)
}

// checkOut refuses to let a file be written over one of inputs, a spec, a run record or the cache,
// by whatever name or link. Commands call it before slow work, and for each file of a folder.
func (a *App) checkOut(path string, inputs []string) error {
	if path == StandardOutput {
		return nil
	}
	refuse := func(what string) error { return problem.InFile(path, 0, "this is %s; give --out another path", what) }
	target := realPath(path)
	info, err := os.Stat(target)
	switch {
	case record.Owns(target):
		return refuse("part of a run record")
	case strings.HasPrefix(target, realPath(filepath.Join(a.Workspace, "cache"))+string(filepath.Separator)):
		return refuse("part of the cache")
	case err != nil:
		return nil
	case info.IsDir():
		return refuse("a folder")
	case isYAML(target):
		return refuse("a spec or another YAML file")
	}
	for _, input := range inputs {
		if other, err := os.Stat(input); err == nil && os.SameFile(info, other) {
			return refuse("an input")
		}
	}
	return nil
}

// realPath is the absolute path with its links resolved, as far as it exists.
func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		if filepath.IsAbs(resolved) {
			return resolved
		}
		here, _ := os.Getwd()
		return filepath.Join(realPath(here), resolved)
	}
	dir, name := filepath.Split(strings.TrimRight(path, string(filepath.Separator)))
	if dir == "" && (name == "" || name == ".") {
		return path
	}
	joined := filepath.Join(realPath(cmp.Or(dir, ".")), name)
	// A ".." after a missing folder may lead back to what exists.
	resolved, _ := filepath.EvalSymlinks(joined)
	return cmp.Or(resolved, joined)
}

// inputsOfRuns lists the files that some runs read.
func inputsOfRuns(records ...*record.Record) []string {
	var inputs []string
	for _, r := range records {
		used, named := convert.To[[]plugins.Plugin](r.Plugins), convert.To[[]plugins.ParamFile](r.ParamFiles)
		inputs = append(inputs, filesRead(r.SpecDir, r.Spec, r.Datasets, used, named)...)
	}
	return inputs
}

// filesRead lists an experiment's spec, data, plugins and the files that params name.
// A relative path of the first two is taken from dir.
func filesRead(dir, spec string, data []datasets.Summary, used []plugins.Plugin, named []plugins.ParamFile) []string {
	var inputs []string
	add := func(dir, path string) {
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		inputs = append(inputs, path)
	}
	add(dir, spec)
	for _, dataset := range data {
		for _, file := range dataset.Files {
			add(dir, file.Path)
		}
	}
	for _, plugin := range used {
		for _, arg := range plugin.Command.Args {
			add(plugin.Command.Dir, arg)
		}
	}
	for _, file := range named {
		add(dir, file.Path)
	}
	return inputs
}
