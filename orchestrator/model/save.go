package model

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/linklab/linklab/internal/convert"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/npy"
)

// Save writes an ensemble with its graph as one zip archive, which [Open] reads without any other file.
func Save(w io.Writer, s Subject, e *Ensemble) error {
	return e.Members[0].WithScratch(func(scratch *npy.Dir) error {
		saver := &saver{scratch: scratch, names: map[string]string{"": ""}, columns: map[string]string{"": ""}}
		m := manifest{
			Format: Format, Method: e.Name, Logits: e.Logits, Labelled: convert.To[*[2]savedMoments](e.Labelled),
			Task: string(s.Protocol.Task), Relations: s.Protocol.Relations, Evidence: s.Protocol.Evidence,
			Candidates: string(s.Protocol.Candidates), Seed: s.Seed,
			Inverse: s.Inverse, Mirrored: s.Mirrored, InferredTypes: s.InferredTypes,
		}
		m.Data = saver.name(saver.write(func(d *npy.Dir) {
			s.Schema.Write(d)
			s.WriteEdges(d)
		}))
		if s.Labels.Len() > 0 {
			m.Labels = saver.name(saver.write(func(d *npy.Dir) {
				s.Labels.Write(d, "")
				sdk.WriteLabels(d, s.Labels.Labels)
			}))
		}
		m.NeighborTables = movedTables(s.NeighborTables, saver.name)
		m.Members, m.AlsoFor = saver.members(e), convert.To[[]string](e.AlsoFor)
		for _, cold := range e.Cold {
			m.Cold = append(m.Cold, savedCold{string(cold.Kind), cold.Isolated, cold.Estimated, saver.members(cold)})
		}
		if saver.err != nil {
			return saver.err
		}
		return writeArchive(w, m, saver.folders)
	})
}

// saver gathers the folders of a model.
type saver struct {
	scratch *npy.Dir
	// folders are named by their positions in the archive, and names has these by path.
	folders []string
	names   map[string]string
	// columns has, for each folder of training blocks, one with their columns alone.
	columns map[string]string
	written int
	err     error
}

func (s *saver) name(dir string) string {
	name, found := s.names[dir]
	if !found {
		name = fmt.Sprint(len(s.folders))
		s.names[dir] = name
		s.folders = append(s.folders, dir)
	}
	return name
}

func (s *saver) write(fill func(*npy.Dir)) (dir string) {
	s.written++
	d := npy.Create(s.scratch.File(fmt.Sprint(s.written)))
	fill(d)
	s.err = errors.Join(s.err, d.Close())
	return d.Path
}

func (s *saver) members(e *Ensemble) (members []savedMember) {
	for _, member := range e.Members {
		members = append(members, s.member(member).moved(s.name))
	}
	return members
}

func (s *saver) member(m Member) savedMember {
	saved := savedMember{Additive: m.Additive, Rerank: m.Rerank, Blend: m.Blend}
	saved.First = convert.To[[]savedFit](m.First)
	saved.Decision = convert.To[savedDecision](m.Decision)
	for i, step := range m.Extractors {
		saved.Extractors = append(saved.Extractors, saveStep(m.Names[i], step))
	}
	if m.Learner != nil {
		saved.Learner = new(saveStep("", *m.Learner))
	}
	for _, part := range m.Parts {
		part.Extractors = slices.Clone(part.Extractors)
		for i, e := range part.Extractors {
			if e.Columns != "" {
				part.Extractors[i] = Extractor{e.Fits, s.withoutRows(e.Columns), e.rowBytes()}
			}
		}
		saved.Parts = append(saved.Parts, convert.To[savedPart](part))
	}
	if m.Learned.Len() > 0 {
		saved.Learned = s.write(func(d *npy.Dir) { m.Learned.Write(d, "") })
	}
	return saved
}

func saveStep(name string, s Step) savedStep {
	command := s.Command
	return savedStep{name, s.Plugin, s.Params, s.Calls, s.AsScore, s.Inductive, command.Args, command.Dir, command.Env}
}

// withoutRows gives blocks that have the columns of the training blocks, and none of their values.
func (s *saver) withoutRows(dir string) string {
	if _, found := s.columns[dir]; found {
		return s.columns[dir]
	}
	in := npy.At(dir)
	var empty []sdk.Block
	for _, b := range sdk.ReadBlocks(in) {
		if b.Sparse != nil {
			b.Sparse = &sdk.CSR{Cols: b.Width()}
		} else {
			b.Dense, b.Factored = &sdk.Matrix{Cols: b.Width()}, nil
		}
		empty = append(empty, b)
	}
	s.columns[dir] = s.write(func(d *npy.Dir) { sdk.WriteBlocks(d, empty) })
	s.err = errors.Join(s.err, in.Close())
	return s.columns[dir]
}
