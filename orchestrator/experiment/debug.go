package experiment

import (
	"context"
	"crypto/rand"
	"errors"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/pipeline/plan"
	"github.com/linklab/linklab/orchestrator/spec"
	"github.com/linklab/linklab/registry/plugins"
)

// DebugOptions say which trial to run in the foreground, and how.
type DebugOptions struct {
	Repeat, Trial int
	// Step names the one step whose plugin gets the terminal. Without it all outside plugins do.
	Step string
	// Delve starts a Go plugin under that debugger.
	Delve bool
}

// Debug runs one trial up to its validation, with its outside plugins in the foreground. Their stages have keys of
// their own, so they always run, and nothing that was changed at a breakpoint reaches a real run.
func (e *Experiment) Debug(ctx context.Context, study *plan.Study, options DebugOptions) (metrics.Values, error) {
	listed := study.Listed()
	switch {
	case options.Repeat < 0 || options.Repeat >= len(study.Trials):
		return nil, problem.New("--repeat: the repeats are 0 to %d", len(study.Trials)-1)
	case options.Trial < 0 || options.Trial >= len(listed):
		return nil, problem.New("--trial: the trials that are known before a run are 0 to %d; "+
			"give other params with --set", len(listed)-1)
	}
	candidate := listed[options.Trial]
	steps, err := debuggedSteps(&candidate, options)
	if err != nil {
		return nil, err
	}
	for _, step := range steps {
		step.Plugin, err = e.inForeground(*step.Plugin, options.Delve)
		if err != nil {
			return nil, err
		}
	}
	if err := e.checkTrials(ctx, study.Trials[options.Repeat][options.Trial:][:1]); err != nil {
		return nil, err
	}
	t := e.Plan.Trial(study, options.Repeat, options.Trial, candidate, nil)
	// Stages that wait behind a failed one would stop at the same fault again.
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	e.Runner.Observer = announcer{notef: e.Notef, stop: stop}
	validation, err := e.validation(ctx, t.Validate)
	return validation.Values, err
}

// debuggedSteps gives a candidate steps of its own, and points to those that are to be in the foreground.
func debuggedSteps(c *spec.Candidate, options DebugOptions) (steps []*spec.Step, err error) {
	c.Extractors = slices.Clone(c.Extractors)
	for i := range c.Extractors {
		steps = append(steps, &c.Extractors[i])
	}
	if c.Learner != nil {
		c.Learner = new(*c.Learner)
		steps = append(steps, c.Learner)
	}
	steps = slices.DeleteFunc(steps, func(s *spec.Step) bool { return s.Plugin.Command.IsBuiltin() })
	var names []string
	for _, s := range steps {
		names = append(names, s.Name)
		if s.Plugin.Fault != "" {
			return nil, errors.New(s.Plugin.Fault)
		}
	}
	if len(steps) == 0 {
		return nil, problem.New("the method has only built-in plugins, so there is nothing to debug")
	}
	if options.Step != "" && !slices.Contains(names, options.Step) {
		return nil, problem.New("--step: %s", problem.Unknown("outside step", options.Step, names))
	}
	steps = slices.DeleteFunc(steps, func(s *spec.Step) bool {
		return options.Step != "" && s.Name != options.Step || options.Delve && s.Plugin.Libraries["go"] == ""
	})
	if options.Delve && len(steps) != 1 {
		return nil, problem.New("--delve takes one step whose plugin is written in Go; --step picks among %s",
			strings.Join(names, ", "))
	}
	return steps, nil
}

func (e *Experiment) inForeground(p plugins.Plugin, delve bool) (*plugins.Plugin, error) {
	p.Checksum, p.Resumable = rand.Text(), false
	p.Command.Foreground = true
	p.Command.Dependencies = "" // what a debugger reads is nothing that the plugin depends on
	if !delve {
		return &p, nil
	}
	dlv, err := exec.LookPath("dlv")
	if err != nil {
		return nil, problem.New("--delve needs dlv on the PATH: go install github.com/go-delve/delve/cmd/dlv@latest")
	}
	p.Command.Args = append([]string{dlv}, delveArgs(p.Command.Args, e.Cache.TempName())...)
	return &p, nil
}

// delveArgs have Delve start a command. In place of `go run` it builds the package itself, without optimisations.
func delveArgs(command []string, binary string) []string {
	if len(command) < 3 || filepath.Base(command[0]) != "go" || command[1] != "run" {
		program := command[0]
		if found, err := exec.LookPath(program); err == nil && !strings.Contains(program, "/") {
			program = found
		}
		return slices.Concat([]string{"exec", program, "--"}, command[1:])
	}
	words := command[2:]
	isPackage := func(word string) bool { return strings.HasPrefix(word, ".") || strings.HasSuffix(word, ".go") }
	from := max(slices.IndexFunc(words, isPackage), 0)
	to := from + 1
	for to < len(words) && strings.HasSuffix(words[to], ".go") {
		to++
	}
	build := []string{"debug", "--output", binary, "--build-flags", strings.Join(words[:from], " ")}
	return slices.Concat(build, words[from:to], []string{"--"}, words[to:])
}

// announcer names each stage as it starts, and stops at the first failure. A bar would draw over a debugger's prompt.
type announcer struct {
	runner.Unobserved
	notef func(string, ...any)
	stop  func(error)
}

func (a announcer) Started(job *runner.Job) { a.notef("== %s", job.Label) }

func (a announcer) Ended(_ *runner.Job, outcome runner.Outcome, err error) {
	if outcome == runner.Failed {
		a.stop(err)
	}
}
