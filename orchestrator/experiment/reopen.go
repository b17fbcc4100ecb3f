package experiment

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/linklab/linklab/internal/convert"
	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/orchestrator/spec"
	"github.com/linklab/linklab/registry/datasets"
	"github.com/linklab/linklab/registry/plugins"
)

// Reopen lays out the experiment of a past run from its record, once the data's checksums agree.
func (w *Workspace) Reopen(ctx context.Context, r *record.Record, sets []string) (*Experiment, error) {
	file := filepath.Join(r.Dir, record.SpecFile)
	if _, err := os.Stat(file); err != nil {
		return nil, problem.InFile(file, 0,
			"the run record lacks its spec; restore it from a copy, or run the spec again")
	}
	s, err := spec.Load(ctx, file, sets, w.Plugins)
	if err != nil {
		return nil, err
	}
	if r.Format == 1 {
		for i := range s.Studies {
			keepDefaultsOfFormat1(&s.Studies[i])
		}
	}
	for i := range s.Studies {
		s.Studies[i].Dataset.EarlierRules = len(r.Datasets) > 0 && r.Datasets[0].Rules == 0
	}
	e, err := w.Prepare(ctx, s)
	if err != nil {
		return nil, err
	}
	e.Past = PastOf(r, sets)
	for _, data := range e.Data {
		for _, file := range data.Summary.Files {
			if !hasRead(r, file) {
				return nil, problem.InFile(file.Path, 0, "is not the file that the run %s read: its checksum differs; "+
					"point to the original with --set, or use the spec in place of the run", r.Run)
			}
		}
	}
	var changed []string
	recorded := convert.To[[]plugins.Plugin](r.Plugins)
	for _, now := range e.UsedPlugins() {
		differs := func(then plugins.Plugin) bool { return then.Name == now.Name && now.ChangedSince(then) }
		if slices.ContainsFunc(recorded, differs) {
			changed = append(changed, now.Name)
		}
	}
	if changed != nil {
		w.Notef("the code of %s has changed since this run, so scores may differ from the recorded ones",
			strings.Join(changed, ", "))
	}
	w.noteChangedFiles(convert.To[[]plugins.ParamFile](r.ParamFiles), e.ParamFiles())
	return e, nil
}

// noteChangedFiles goes by content, since a run and its files may have been moved.
func (w *Workspace) noteChangedFiles(then, now []plugins.ParamFile) {
	note := func(file plugins.ParamFile, others []plugins.ParamFile) {
		if !slices.ContainsFunc(others, func(other plugins.ParamFile) bool { return other.SHA256 == file.SHA256 }) {
			w.Notef("%s is not as it was in this run, so scores may differ from the recorded ones", file.Path)
		}
	}
	for _, file := range now {
		note(file, then)
	}
	for _, file := range then {
		if _, err := os.Stat(file.Path); err != nil {
			note(file, now)
		}
	}
}

func hasRead(r *record.Record, file datasets.File) bool {
	same := func(f datasets.File) bool { return f.Role == file.Role && f.SHA256 == file.SHA256 }
	return slices.ContainsFunc(r.Datasets, func(d datasets.Summary) bool { return slices.ContainsFunc(d.Files, same) })
}

// keepDefaultsOfFormat1 spells out the defaults that have changed since.
func keepDefaultsOfFormat1(study *spec.Study) {
	for i := range study.Candidates {
		study.Candidates[i].TuneBlend = false
	}
	p := &study.Protocol
	if p.Task == protocol.Rank && p.Side == "" {
		p.Side = protocol.BothSides
	}
	learns := !slices.ContainsFunc(study.Candidates, func(c spec.Candidate) bool { return c.Learner == nil })
	keepsAllEdges := p.Task == protocol.Denoise && cmp.Or(p.Unlabelled, protocol.AllEdges) == protocol.AllEdges
	if p.Graph == protocol.Auto && learns && !keepsAllEdges && (!study.Baseline || p.Task == protocol.Denoise) {
		p.Graph = protocol.Disjoint
	}
}
