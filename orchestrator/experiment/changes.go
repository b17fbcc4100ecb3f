package experiment

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/linklab/linklab/internal/convert"
	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/registry/datasets"
	"github.com/linklab/linklab/registry/plugins"
)

// NoteRerun tells the user, if the spec is that of a run record, what has changed since that run.
func (e *Experiment) NoteRerun() {
	if filepath.Base(e.Spec.File) != record.SpecFile {
		return
	}
	then, err := record.Open(filepath.Dir(e.Spec.File))
	if err != nil {
		return // it is a spec like any other
	}
	changes := append(e.changedData(then), e.changedMethods(then)...)
	if len(changes) == 0 {
		e.Notef("the data and the plugins are those of the run %s", then.Run)
		return
	}
	e.Notef("the results may differ from those of the run %s:\n  %s", then.Run, strings.Join(changes, "\n  "))
}

// changedData names the files that a run did not read, and gives the sizes of the datasets that they are part of.
func (e *Experiment) changedData(then *record.Record) (changes []string) {
	for _, data := range e.Data {
		now := data.Summary
		files := unread(then, now.Files)
		for _, file := range files {
			changes = append(changes, file.Path+" is not as it was in this run")
		}
		at := slices.IndexFunc(then.Datasets, func(d datasets.Summary) bool { return d.Name == now.Name })
		if len(files) > 0 && at >= 0 {
			changes = append(changes, fmt.Sprintf("%s had %s, and now has %s", now.Name, size(then.Datasets[at]), size(now)))
		}
	}
	return changes
}

func size(d datasets.Summary) string {
	return text.Count(d.Nodes, "node") + " and " + text.Count(d.Edges, "edge")
}

// unread goes by content, since a run and its files may have been moved.
func unread(r *record.Record, files []datasets.File) []datasets.File {
	return slices.DeleteFunc(slices.Clone(files), func(file datasets.File) bool {
		same := func(f datasets.File) bool { return f.Role == file.Role && f.SHA256 == file.SHA256 }
		return slices.ContainsFunc(r.Datasets, func(d datasets.Summary) bool { return slices.ContainsFunc(d.Files, same) })
	})
}

// changedMethods says which plugins, libraries and files that params name differ from those of a run.
func (e *Experiment) changedMethods(then *record.Record) (changes []string) {
	var changed []string
	recorded := convert.To[[]plugins.Plugin](then.Plugins)
	for _, now := range e.UsedPlugins() {
		named := slices.DeleteFunc(slices.Clone(recorded), func(p plugins.Plugin) bool { return p.Name != now.Name })
		if len(named) == 0 || slices.ContainsFunc(named, func(p plugins.Plugin) bool { return !now.ChangedSince(p) }) {
			continue
		}
		name := now.Name
		if versions := changedVersions(named[0], now); versions != nil {
			name += " (" + strings.Join(versions, "; ") + ")"
		}
		changed = append(changed, name)
	}
	if changed != nil {
		changes = append(changes, "the code of "+strings.Join(changed, ", ")+" has changed since this run")
	}
	return append(changes, changedFiles(convert.To[[]plugins.ParamFile](then.ParamFiles), e.ParamFiles())...)
}

func changedVersions(then, now plugins.Plugin) (changes []string) {
	add := func(what, was, is string) {
		if was != is {
			changes = append(changes, fmt.Sprintf("%s was %s and is %s", what, cmp.Or(was, "absent"), cmp.Or(is, "absent")))
		}
	}
	add("its version", then.Version, now.Version)
	if then.Libraries == nil { // older records do not name them
		return changes
	}
	both := maps.Clone(then.Libraries)
	maps.Copy(both, now.Libraries)
	for _, library := range slices.Sorted(maps.Keys(both)) {
		add(library, then.Libraries[library], now.Libraries[library])
	}
	return changes
}

// changedFiles goes by content too.
func changedFiles(then, now []plugins.ParamFile) (changes []string) {
	add := func(file plugins.ParamFile, others []plugins.ParamFile) {
		if !slices.ContainsFunc(others, func(other plugins.ParamFile) bool { return other.SHA256 == file.SHA256 }) {
			changes = append(changes, file.Path+" is not as it was in this run")
		}
	}
	for _, file := range now {
		add(file, then)
	}
	for _, file := range then {
		if _, err := os.Stat(file.Path); err != nil {
			add(file, now)
		}
	}
	return changes
}
