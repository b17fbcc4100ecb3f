package cli

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/app"
	"github.com/linklab/linklab/orchestrator/compare"
	"github.com/linklab/linklab/orchestrator/record"
)

func (c *console) runCommand() *cobra.Command {
	request := app.RunRequest{Version: version(), Stored: c.printRun}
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
			request.Spec = args[0]
			_, err := c.app.Run(cmd.Context(), request)
			return err
		},
	}
	addOptionFlags(cmd, &request.Options)
	addExecutorFlags(cmd, &request)
	cmd.Flags().BoolVar(&request.FailFast, "fail-fast", false, "stop at the first trial that fails")
	return cmd
}

func (c *console) printRun(r *record.Record) error {
	if err := c.print(r, func(w io.Writer) error { return compare.Print(w, "text", r) }); err != nil {
		return err
	}
	c.app.Notef("%s run, %d cached in %.1f s; record: %s",
		text.Count(r.Stages.Run, "stage"), r.Stages.Cached, r.Seconds, r.Dir)
	return nil
}
