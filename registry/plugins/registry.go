package plugins

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/wire"
)

// Describer starts a command and asks which plugins it serves.
type Describer interface {
	Describe(ctx context.Context, command Command) (*wire.DescribeReply, error)
}

// Registry knows the built-in and the installed plugins. It is safe for concurrent use.
//
// It starts only the commands that it is asked for, each once, and keeps the answer or the failure. So a name
// stands for one Plugin, with one checksum, for as long as the Registry lives. Callers must not change a Plugin.
type Registry struct {
	// Dependencies is the folder for the lists of what plugins have read, if results are kept.
	Dependencies string
	// Outputs are all folders that linklab writes to.
	Outputs []string

	describer Describer

	mu      sync.Mutex
	answers map[string]answer
}

type answer struct {
	plugins []*Plugin
	err     error
}

// StartError is the failure of an outside plugin to start or to describe itself.
type StartError struct {
	Name    string
	Command Command
	Cause   error
}

func (e *StartError) Error() string { return e.Cause.Error() }

func (e *StartError) Unwrap() error { return e.Cause }

// NewRegistry returns a registry that has started nothing yet.
func NewRegistry(d Describer) *Registry { return &Registry{describer: d, answers: map[string]answer{}} }

// Builtins lists the plugins that this binary serves.
func (r *Registry) Builtins(ctx context.Context) ([]*Plugin, error) {
	return r.servedBy(ctx, Command{})
}

// Names lists the plugins of a kind, or of any kind if it is empty. Installed plugins are always
// listed, since only starting one would tell its kind.
func (r *Registry) Names(ctx context.Context, kind string) ([]string, error) {
	builtins, err := r.Builtins(ctx)
	if err != nil {
		return nil, err
	}
	names := slices.Collect(maps.Keys(Installed()))
	for _, p := range builtins {
		if kind == "" || p.Kind == kind {
			names = append(names, p.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// Find gives the built-in or installed plugin of a name. An installed one runs as the command says, which has
// no Args yet, but in its Dir only if that exists: the folder of a past run's spec may be gone.
func (r *Registry) Find(ctx context.Context, name string, command Command) (*Plugin, error) {
	builtins, err := r.Builtins(ctx)
	if err != nil {
		return nil, err
	}
	builtin, files := named(builtins, name), executablesOf(name)
	switch {
	case builtin != nil && len(files) == 0:
		return builtin, nil
	case builtin != nil:
		return nil,
			problem.New("the plugin %q is built in, and %s claims the name too; rename or remove that file", name, files[0])
	case len(files) > 1:
		return nil, problem.New("several files claim the plugin name %q: %s; rename or remove all but one",
			name, strings.Join(files, ", "))
	case len(files) == 0:
		names, _ := r.Names(ctx, "")
		return nil, problem.New("%s", problem.Unknown("plugin", name, names))
	}
	command.Args = files
	if _, err := os.Stat(command.Dir); err != nil {
		command.Dir = ""
	}
	served, err := r.servedBy(ctx, command)
	if err != nil {
		return nil, &StartError{name, command, err}
	}
	if p := named(served, name); p != nil {
		return p, nil
	}
	return nil, problem.New("%s calls itself %q; rename the file to %s%[2]s", files[0], served[0].Name, executablePrefix)
}

// FromCommand gives the one plugin that a command serves.
func (r *Registry) FromCommand(ctx context.Context, command Command) (*Plugin, error) {
	served, err := r.servedBy(ctx, command)
	if err != nil {
		return nil, &StartError{command.shortName(), command, err}
	}
	if len(served) > 1 {
		return nil, problem.New("`%s` serves %d plugins; install it as %sNAME for each, and give the name",
			command, len(served), executablePrefix)
	}
	return served[0], nil
}

func named(plugins []*Plugin, name string) *Plugin {
	if at := slices.IndexFunc(plugins, func(p *Plugin) bool { return p.Name == name }); at >= 0 {
		return plugins[at]
	}
	return nil
}

func (r *Registry) servedBy(ctx context.Context, command Command) ([]*Plugin, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	key := command.Key()
	a, ok := r.answers[key]
	if !ok {
		a.plugins, a.err = r.describe(ctx, command)
		if ctx.Err() == nil {
			r.answers[key] = a
		}
	}
	return a.plugins, a.err
}

func (r *Registry) describe(ctx context.Context, command Command) ([]*Plugin, error) {
	reply, err := r.describer.Describe(ctx, command)
	if err != nil {
		return nil, err
	}
	if len(reply.Plugins) == 0 && !command.IsBuiltin() {
		return nil, fmt.Errorf("`%s` serves no plugin", command)
	}
	var plugins []*Plugin
	for _, d := range reply.Plugins {
		if err := verifyDescription(d); err != nil {
			return nil, fmt.Errorf("plugin %s: %w", command, err)
		}
		sum, err := Checksum(command, d)
		if err != nil {
			return nil, fmt.Errorf("plugin %s: %w", command, err)
		}
		if command.IsBuiltin() || command.Adapter() != "" {
			d.Libraries = nil // linklab's version stands for them
		}
		if command.Adapter() != "" {
			d.Schema = string(command.adaptedSchema())
		}
		if r.Dependencies != "" && !command.IsBuiltin() {
			lists := filepath.Join(r.Dependencies, listsOf(command, sum, d.Files))
			command.Dependencies = currentList(lists, command.realDir())
		}
		plugins = append(plugins, &Plugin{
			Name: d.Name, Kind: d.Kind, Summary: d.Summary, Version: d.Version,
			Origin: command.String(), Checksum: sum, Libraries: d.Libraries, Command: command,
			Schema: json.RawMessage(d.Schema),
			Calls:  append([]string{}, d.Calls...), Uses: sdk.Uses{
				Train: d.UsesTrain, Valid: d.UsesValid, Seed: d.UsesSeed,
				Tables: d.UsesTables && d.Kind == Extractor, Pilot: d.UsesPilot && d.UsesValid && d.Kind == Extractor,
			}, Logits: d.Logits, NeedsTables: d.NeedsTables, Inductive: d.Inductive, SharedFeatures: d.SharedFeatures,
			Patterns: d.Patterns, Resumable: d.Resumable, NotRepeatable: d.NotRepeatable,
			outputs: r.Outputs,
		})
	}
	return plugins, nil
}

func verifyDescription(d *wire.Description) error {
	if err := VerifyName(d.Name); err != nil {
		return err
	}
	if d.Kind != Extractor && d.Kind != Learner {
		return fmt.Errorf("its kind is %q, where %s or %s is due", d.Kind, Extractor, Learner)
	}
	if !json.Valid([]byte(d.Schema)) {
		return fmt.Errorf("the schema of %s is not JSON", d.Name)
	}
	return nil
}
