package experiment

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/orchestrator/spec"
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
		if files := unread(r, data.Summary.Files); len(files) > 0 {
			return nil, problem.InFile(files[0].Path, 0, "is not the file that the run %s read: its checksum differs; "+
				"point to the original with --set, or use the spec in place of the run", r.Run)
		}
	}
	for _, change := range e.changedMethods(r) {
		w.Notef("%s, so scores may differ from the recorded ones", change)
	}
	return e, nil
}

// keepDefaultsOfFormat1 spells out the defaults that have changed since.
func keepDefaultsOfFormat1(study *spec.Study) {
	for i := range study.Candidates {
		study.Candidates[i].TuneBlend = false
	}
	p := &study.Protocol
	p.Split.EarlierRules = true
	if p.Task == protocol.Rank && p.Side == "" {
		p.Side = protocol.BothSides
	}
	learns := !slices.ContainsFunc(study.Candidates, func(c spec.Candidate) bool { return c.Learner == nil })
	keepsAllEdges := p.Task == protocol.Denoise && cmp.Or(p.Unlabelled, protocol.AllEdges) == protocol.AllEdges
	if p.Graph == protocol.Auto && learns && !keepsAllEdges && (!study.Baseline || p.Task == protocol.Denoise) {
		p.Graph = protocol.Disjoint
	}
}
