package cli

import (
	"context"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/spf13/cobra"

	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/compare"
	"github.com/linklab/linklab/orchestrator/engine/slurm"
	"github.com/linklab/linklab/orchestrator/experiment"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/orchestrator/tracking"
)

type runOptions struct {
	labOptions
	executorOptions
	failFast bool
}

func (a *app) runCommand() *cobra.Command {
	var options runOptions
	cmd := &cobra.Command{
		Use:   "run SPEC",
		Short: "Run what is not cached, and print the comparison",
		Long: `Run an experiment, store its record in the workspace, and print the comparison.

Finished stages are cached, so a run that was stopped resumes, and a changed spec runs only what
changed. A trial that fails does so alone: the others finish, and the exit status is 1.`,
		Example: `  linklab run experiments/quickstart.yaml
  linklab run spec.yaml --set learner=forest --set protocol.split.repeats=10
  linklab run spec.yaml --jobs 8 --json
  linklab run spec.yaml --executor slurm --partition cpu --cpus 8 --time 4:00:00`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: specFiles,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.withLab(options.labOptions, func(s *session) error { return a.run(cmd.Context(), s, args[0], options) })
		},
	}
	options.labOptions.addFlags(cmd)
	options.executorOptions.addFlags(cmd)
	cmd.Flags().BoolVar(&options.failFast, "fail-fast", false, "stop at the first trial that fails")
	return cmd
}

func specFiles(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return []string{"yaml", "yml"}, cobra.ShellCompDirectiveFilterFileExt
}

func (a *app) run(ctx context.Context, s *session, file string, options runOptions) error {
	started := time.Now()
	e, err := s.prepare(ctx, file)
	if err != nil {
		return err
	}
	cluster, err := options.cluster(e.Spec.Slurm)
	if err != nil {
		return err
	} else if cluster != nil {
		e.StageMemory = cluster.Memory
	}
	if err := e.Check(ctx, e.Studies, math.MaxInt); err != nil {
		return err
	}
	r := e.NewRecord(started, version())
	if r.Tracking, err = tracking.URI(e.Spec.Tracking.URI); err != nil {
		return e.Spec.Locate(err)
	}
	if cluster != nil {
		executor, err := slurm.Start(e.Cache, r.Fingerprint, *cluster, s.Notef)
		if err != nil {
			return err
		}
		defer executor.Close()
		e.Runner.Executor = executor
	}
	tracker := tracking.Start(ctx, r, e.Spec.Tracking.URI, e.Spec.Tracking.Experiment, s.Notef)
	defer tracker.Abort()
	if err := e.Run(ctx, r, experiment.RunOptions{RunsDir: a.runsDir(), FailFast: options.failFast, Curves: tracker.Point}); err != nil {
		return err
	}
	s.display.Close()
	if err := a.print(r, func(w io.Writer) error { return compare.Print(w, "text", r) }); err != nil {
		return err
	}
	a.notef("%s run, %d cached in %.1f s; record: %s", text.Count(r.Stages.Run, "stage"), r.Stages.Cached, r.Seconds, r.Dir)
	tracker.Finish(ctx, r)
	return failuresOf(r)
}

func failuresOf(r *record.Record) error {
	if r.Stages.Failed == 0 {
		return nil
	}
	return fmt.Errorf("%s failed; the same command runs only what is missing", text.Count(r.Stages.Failed, "stage"))
}
