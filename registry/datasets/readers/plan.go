package readers

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/registry/datasets/formats"
	"github.com/linklab/linklab/registry/datasets/table"
)

// plan is a source with its catalogue entries applied and its files found.
type plan struct {
	Source
	entries []*entry
	// inputs start with the files of edges.
	inputs []*input
}

// Validate finds the mistakes that show without reading a file.
func (s Source) Validate() error {
	if s.Name != "" && findEntry(s.Name) == nil {
		return problem.AtKey("dataset.name", "%s", problem.Unknown("dataset", s.Name, Names()))
	}
	for _, in := range s.Edges {
		if findEntry(in.File) != nil && (in.Prefix != formats.Prefixes{} || in.Map.Head != nil || in.Map.Tail != nil) {
			return problem.AtKey("dataset.edges", "%s keeps its identifiers, which its other files have too; "+
				"move `prefix` and `map` to the other sources", in.File)
		}
	}
	s = s.expanded()
	for _, slot := range s.slots() {
		if slices.ContainsFunc(*slot.inputs, func(in Input) bool { return in.Negatives != nil }) {
			return problem.AtKey("dataset."+slot.role+".negatives",
				"is for external sets; use a label column, or `test_negatives` and its like")
		}
	}
	given := len(s.Train)+len(s.Valid)+len(s.Test)+len(s.Inference) > 0
	switch {
	case len(s.Edges) > 0 && given:
		return problem.AtKey("dataset", "has both `edges` and given splits; keep `edges`, or `train`, `valid` and `test`")
	case len(s.Edges) == 0 && (len(s.Train) == 0 || len(s.Test) == 0):
		return problem.AtKey("dataset", "needs a catalogue `name`, or `edges`, or `train` and `test`")
	case !given && len(s.TrainNegatives)+len(s.ValidNegatives)+len(s.TestNegatives) > 0:
		return problem.AtKey("dataset",
			"has the negatives of given splits, but no `train` and `test`; add these, or give `edges` a label column")
	case s.Relations != nil && len(s.Relations) == 0, s.NodeTypes != nil && len(s.NodeTypes) == 0:
		return problem.AtKey("dataset", "an empty list of `relations` or `node_types` keeps nothing; delete it to keep all")
	}
	return s.validateTables()
}

// lay lists the files of a source without opening them.
func (s Source) lay() *plan {
	p := &plan{Source: s.keyed().expanded().forGraph(), entries: s.entries()}
	var like *formats.File
	p.mapInputs(func(role string, in Input) Input {
		file := &formats.File{
			File: table.File{Path: in.File, Key: in.Key}, Settings: in, Role: role, Shared: p.Layout, Purpose: purposeOf(role),
			DropGeneric: p.DropGeneric, Identifiers: p.Identifiers, EarlierRules: p.EarlierRules,
		}
		if e := findEntry(in.Catalogue); e != nil {
			file.Shared = e.source.Layout
		}
		for _, e := range p.entries {
			if name, generated := strings.CutPrefix(in.File, synthetic+e.Name+"/"); generated && e.generate != nil {
				file.Data = e.generate(name)
			}
		}
		file.Like = like
		if like == nil && file.Purpose <= formats.Split {
			like = file
		}
		// The dataset's own column of labels is that of `labels`, if there is such a file.
		file.OptionalLabel = role != roleLabels && (p.Labels != nil || file.Purpose > formats.Split)
		p.inputs = append(p.inputs, &input{File: file})
		for _, second := range in.Negatives {
			negatives := *file
			negatives.Path, negatives.Role = second, roleFalseExternal+strings.TrimPrefix(role, roleExternal)
			p.inputs = append(p.inputs, &input{File: &negatives})
		}
		return in
	})
	return p
}

func purposeOf(role string) formats.Purpose {
	switch role {
	case roleEdges:
		return formats.Graph
	case roleTrain, roleValid, roleTest, roleInference:
		return formats.Split
	case roleNodes:
		return formats.NodeList
	case roleAllowedTypes:
		return formats.TypePairs
	}
	return formats.Examples
}

// prepare gets a source ready for reading, and downloads what it lacks.
func (s Source) prepare(ctx context.Context, options Options) (*plan, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	for _, e := range s.entries() {
		if err := Fetch(ctx, e.Name, options); err != nil {
			return nil, err
		}
	}
	p := s.lay()
	errs := []error{p.settleRelations()}
	for _, in := range p.inputs {
		errs = append(errs, p.detect(ctx, in))
	}
	return p, errors.Join(errs...)
}

// enter opens the archives among the inputs, which takes as long as reading them.
func (p *plan) enter(ctx context.Context) (err error) {
	for i := 0; i < len(p.inputs) && err == nil; i++ {
		err = p.inputs[i].Enter(ctx)
	}
	return err
}

func (p *plan) detect(ctx context.Context, in *input) error {
	name := filepath.Base(in.Path)
	if _, err := os.Stat(in.Path); err != nil && in.Data == nil && in.Role == roleEdges && filepath.Ext(name) == "" {
		return problem.AtKey("dataset", "there is no file %s, and it is an %s",
			in.Path, problem.Unknown("dataset", name, Names()))
	}
	return in.Detect(ctx)
}

// with lists the inputs that have one of some roles.
func (p *plan) with(roles ...string) []*input {
	return slices.DeleteFunc(slices.Clone(p.inputs), func(in *input) bool { return !slices.Contains(roles, in.Role) })
}

// input is the first input with a role, or nil.
func (p *plan) input(role string) *input {
	if found := p.with(role); len(found) > 0 {
		return found[0]
	}
	return nil
}
