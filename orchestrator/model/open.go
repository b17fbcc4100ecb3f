package model

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/linklab/linklab/internal/convert"
	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/npy"
	"github.com/linklab/linklab/registry/datasets"
	"github.com/linklab/linklab/registry/plugins"
)

// Saved is a model that was read from a file. Its arrays stay mapped until the process ends.
type Saved struct {
	Subject
	*Ensemble
	dir string
}

// Open unpacks a saved model into a folder of the runtime's, which the caller removes after its use. A model that
// would start a command is refused unless it is trusted: all pickles are read by commands.
func Open(file string, runtime *Runtime, trusted bool) (*Saved, error) {
	info, err := os.Stat(file)
	if err != nil {
		return nil, problem.InFile(file, 0, "%v", errors.Unwrap(err))
	}
	saved, err := open(file, info.Size(), runtime, trusted)
	if err != nil {
		return nil, problem.InFile(file, 0, "%v", err)
	}
	return saved, nil
}

func open(file string, size int64, runtime *Runtime, trusted bool) (*Saved, error) {
	a, err := openArchive(file, size)
	if err != nil {
		return nil, err
	}
	defer a.Close()
	if err := a.checkShape(); err != nil {
		return nil, err
	}
	if commands := a.commands(); commands != nil && !trusted {
		return nil, fmt.Errorf("it would run %s with your rights, and that may load pickles from the file; "+
			"add --trust if you trust its maker", strings.Join(commands, " and "))
	}
	dir, err := runtime.TempDir()
	if err != nil {
		return nil, err
	}
	if err := a.unpack(dir, runtime.Threads); err != nil {
		return nil, err
	}
	return a.load(dir, runtime)
}

func (m savedMember) steps() []savedStep {
	if m.Learner == nil {
		return m.Extractors
	}
	return append(slices.Clip(m.Extractors), *m.Learner)
}

// blendFits reports whether the member has the weights and the first fits that its kind of method needs.
func (m savedMember) blendFits() bool {
	switch {
	case m.Learner == nil && len(m.Extractors) > 1:
		return m.Rerank == 0 && len(m.Blend) == len(m.Extractors) && m.Blend.Any()
	case len(m.First) > 0:
		return len(m.Blend) <= 1
	}
	return m.Rerank == 0 && !m.Blend.Any()
}

func (m manifest) commands() (commands []string) {
	for _, member := range m.everyMember() {
		for _, step := range member.steps() {
			line := strings.Join(slices.Concat(step.Env, step.Command), " ")
			command := fmt.Sprintf("%q in %q", line, cmp.Or(step.step().Command.Dir, "."))
			if len(step.Command) > 0 && !slices.Contains(commands, command) {
				commands = append(commands, command)
			}
		}
	}
	return commands
}

// checkShape holds a manifest to the invariants of [Model] and [Ensemble].
func (m manifest) checkShape() error {
	const mostMembers = 10_000
	valid := len(m.Members) > 0 && len(m.everyMember()) <= mostMembers
	for _, cold := range m.Cold {
		valid = valid && len(cold.Members) > 0 && protocol.SplitKind(cold.Kind).IsCold()
	}
	isFolder := func(dir string) string {
		valid = valid && (dir == "" || filepath.IsLocal(dir))
		return dir
	}
	isFolder(m.Data)
	isFolder(m.Labels)
	movedTables(m.NeighborTables, isFolder)
	for _, member := range m.everyMember() {
		member.moved(isFolder)
		valid = valid && len(member.Extractors) > 0 && len(member.Parts) > 0
		valid = valid && member.blendFits()
		for _, part := range member.Parts {
			valid = valid && len(part.Extractors) == len(member.Extractors) &&
				!slices.ContainsFunc(part.Extractors, func(e savedExtractor) bool { return len(e.Fits) == 0 })
		}
	}
	if !valid {
		return damaged("%s describes no model", manifestEntry)
	}
	return nil
}

func (m manifest) load(dir string, runtime *Runtime) (*Saved, error) {
	var failure error
	place := func(name string) string {
		if name == "" {
			return ""
		}
		path := filepath.Join(dir, name)
		failure = errors.Join(failure, os.MkdirAll(path, 0o777)) // a fit may have written nothing
		return path
	}
	read := func(path string, use func(*npy.Dir)) {
		if path != "" {
			d := npy.At(path)
			use(d)
			failure = errors.Join(failure, d.Err())
		}
	}
	data := &datasets.Dataset{Inverse: m.Inverse, Mirrored: m.Mirrored, InferredTypes: m.InferredTypes}
	read(place(m.Data), func(d *npy.Dir) { data.Graph = sdk.ReadGraph(sdk.ReadSchema(d), d) })
	read(place(m.Labels), func(d *npy.Dir) {
		data.Labels = sdk.Examples{Triples: sdk.ReadTriples(d, ""), Labels: sdk.ReadLabels(d)}
	})
	config := protocol.Default()
	config.Task, config.Candidates = protocol.Task(m.Task), protocol.Candidates(m.Candidates)
	config.Relations, config.Evidence = m.Relations, m.Evidence
	ensembleOf := func(members []savedMember, novelty protocol.Novelty) *Ensemble {
		e := &Ensemble{Name: m.Method, Logits: m.Logits, Novelty: novelty}
		for _, saved := range members {
			saved = saved.moved(place)
			member := Member{Model: saved.model(runtime), Decision: convert.To[metrics.Decision](saved.Decision)}
			read(saved.Learned, func(d *npy.Dir) { member.Learned = sdk.ReadTriples(d, "") })
			e.Members = append(e.Members, member)
		}
		return e
	}
	ensemble := ensembleOf(m.Members, protocol.Novelty{})
	ensemble.AlsoFor = convert.To[[]protocol.SplitKind](m.AlsoFor)
	ensemble.Labelled = convert.To[*[2]Moments](m.Labelled)
	for _, cold := range m.Cold {
		novelty := protocol.Novelty{Kind: protocol.SplitKind(cold.Kind), Isolated: cold.Isolated, Estimated: cold.Estimated}
		ensemble.Cold = append(ensemble.Cold, ensembleOf(cold.Members, novelty))
	}
	if failure != nil || data.Graph == nil {
		return nil, damaged("%v", failure)
	}
	saved := &Saved{Subject{data, config, m.Seed, movedTables(m.NeighborTables, place)}, ensemble, dir}
	if wrong := saved.inconsistency(); wrong != "" {
		return nil, damaged("%s", wrong)
	}
	return saved, nil
}

func (m savedMember) model(runtime *Runtime) *Model {
	model := &Model{Runtime: runtime, Blend: m.Blend}
	model.Parts = convert.To[[]Part](m.Parts)
	model.First = convert.To[[]Fit](m.First)
	model.Additive, model.Rerank = m.Additive, m.Rerank
	for _, step := range m.Extractors {
		model.Extractors = append(model.Extractors, step.step())
		model.Names = append(model.Names, step.Name)
	}
	if m.Learner != nil {
		model.Learner = new(m.Learner.step())
	}
	return model
}

// step runs a command where it ran in training or, on another machine, in the working directory. An installed plugin
// that is not at its old path is sought by its name.
func (s savedStep) step() Step {
	command := plugins.Command{Args: slices.Clone(s.Command)}
	if len(s.Command) > 0 { // the variables of a built-in plugin would be set without the user's trust
		command.Env = s.Env
	}
	if _, err := os.Stat(s.Dir); err == nil && len(s.Command) > 0 {
		command.Dir = s.Dir
	}
	if len(s.Command) > 0 && filepath.IsAbs(s.Command[0]) {
		if _, err := os.Stat(s.Command[0]); err != nil {
			command.Args[0] = filepath.Base(s.Command[0])
		}
	}
	return Step{
		Plugin: s.Plugin, Command: command, Params: s.Params, Calls: s.Calls, AsScore: s.Score, Inductive: s.Inductive,
	}
}
