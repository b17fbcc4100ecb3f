package app

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/linklab/linklab/internal/interrupt"
	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/conformance"
	"github.com/linklab/linklab/orchestrator/host"
	"github.com/linklab/linklab/orchestrator/spec"
	"github.com/linklab/linklab/registry/plugins"
	"github.com/linklab/linklab/registry/plugins/scaffold"
)

// withRegistry looks something up, and stops the processes that this took.
func withRegistry[T any](look func(*plugins.Registry) (T, error)) (T, error) {
	processes := host.NewProcesses()
	defer interrupt.Defer(processes.Close)()
	return look(plugins.NewRegistry(processes))
}

// BuiltinPlugins describes the built-in plugins.
func BuiltinPlugins(ctx context.Context) ([]*plugins.Plugin, error) {
	return withRegistry(func(r *plugins.Registry) ([]*plugins.Plugin, error) { return r.Builtins(ctx) })
}

// FindPlugin takes a plugin's name, the path of an executable or of a Python file, or a command.
func FindPlugin(ctx context.Context, args []string) (*plugins.Plugin, error) {
	return withRegistry(func(r *plugins.Registry) (*plugins.Plugin, error) {
		if len(args) == 1 && !strings.ContainsAny(args[0], "./") {
			return r.Find(ctx, args[0], plugins.Command{})
		}
		if len(args) == 1 && strings.HasSuffix(args[0], ".py") {
			args = []string{"python3", args[0]}
		}
		dir, err := os.Getwd()
		if err != nil {
			return nil, err
		}
		return r.FromCommand(ctx, plugins.Command{Args: args, Dir: dir})
	})
}

// ListPlugins lists the built-in and the installed plugins, without starting the installed ones.
func (a *App) ListPlugins(ctx context.Context) ([]*plugins.Plugin, error) {
	all, err := BuiltinPlugins(ctx)
	if err != nil {
		return nil, err
	}
	installed := plugins.Installed()
	for _, name := range slices.Sorted(maps.Keys(installed)) {
		for _, file := range installed[name] {
			if slices.ContainsFunc(all, func(p *plugins.Plugin) bool { return p.Name == name }) {
				a.Notef("%s clashes with another plugin of that name, and neither can be used; rename or remove one",
					text.Line(file))
			}
			summary := "see `linklab plugin show " + name + "`"
			all = append(all, &plugins.Plugin{Name: name, Origin: file, Summary: summary})
		}
	}
	return all, nil
}

// Schema gives the JSON Schema of a spec, with the params of the built-in plugins.
func Schema(ctx context.Context) ([]byte, error) {
	return withRegistry(func(r *plugins.Registry) ([]byte, error) { return spec.Schema(ctx, r) })
}

// CheckRequest asks whether a plugin keeps the contract.
type CheckRequest struct {
	// Plugin is what FindPlugin takes, and Params a JSON object.
	Plugin []string
	Params string
	// Checked, if set, gets each result as it comes.
	Checked func(conformance.Result)
}

// CheckResult has the result of each check.
type CheckResult struct {
	Checks []conformance.Result `json:"checks"`
	Passed bool                 `json:"passed"`
	Plugin string               `json:"plugin"`
}

// CheckPlugin tries a plugin on a small synthetic problem. If checks fail, it gives both a result and an error.
func CheckPlugin(ctx context.Context, request CheckRequest) (*CheckResult, error) {
	if err := json.Unmarshal([]byte(request.Params), &map[string]any{}); err != nil {
		return nil, problem.New(`--params takes a JSON object such as {"dim": 8}: %v`, err)
	}
	p, err := FindPlugin(ctx, request.Plugin)
	if err != nil {
		return nil, err
	}
	result := &CheckResult{Plugin: p.Name}
	failed := 0
	err = conformance.Run(ctx, p, request.Params, func(r conformance.Result) {
		result.Checks = append(result.Checks, r)
		if r.Status == conformance.Failed {
			failed++
		}
		if request.Checked != nil {
			request.Checked(r)
		}
	})
	if err != nil {
		return nil, err
	}
	if failed > 0 {
		return result, fmt.Errorf("%s failed %s", p.Name, text.Count(failed, "check"))
	}
	result.Passed = true
	return result, nil
}

// NewPlugin writes a working plugin into dir, with a copy of the SDK.
func NewPlugin(ctx context.Context, plugin scaffold.Plugin, dir string, sdkSources fs.FS) error {
	builtins, err := BuiltinPlugins(ctx)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(builtins, func(p *plugins.Plugin) bool { return p.Name == plugin.Name }) {
		return problem.New("a built-in plugin is named %q; choose another name", plugin.Name)
	}
	return plugin.Write(dir, sdkSources)
}
