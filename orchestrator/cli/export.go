package cli

import (
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/experiment"
	"github.com/linklab/linklab/orchestrator/export"
	"github.com/linklab/linklab/orchestrator/pipeline/plan"
	"github.com/linklab/linklab/orchestrator/record"
)

var exportKinds = append(slices.Clip(export.Kinds), "model")

type exportOptions struct {
	targetOptions
	out string
}

func (a *app) exportCommand() *cobra.Command {
	var options exportOptions
	cmd := &cobra.Command{
		Use:   "export SPEC|RUN folds|scores|features|embeddings|model --out PATH",
		Short: "Write plain files for other tools",
		Long: `Write plain files for other tools, into a folder DIR/0, DIR/1, … for each repeat.

  folds       graph.tsv, and train.tsv, valid.tsv and test.tsv with labels
  scores      scores.tsv of the test rows; for the task rank, ranks.tsv
  features    features.tsv of all rows, zeros left out
  embeddings  for each table NAME.npy, its identifiers in NAME.tsv, and NAME.txt in word2vec's format
  model       the final model as one file, --out FILE.zip, for predict and explain

It takes one method under one condition: narrow the spec with --method and --set.
The scores of a run are those that it stored. All else that is not cached is computed.`,
		Example: "  linklab export spec.yaml folds --out folds\n  linklab export spec.yaml scores --method degree --out scores",
		Args:    cobra.ExactArgs(2),
		ValidArgsFunction: func(cmd *cobra.Command, args []string, word string) ([]string, cobra.ShellCompDirective) {
			if len(args) == 0 {
				return specFiles(cmd, args, word)
			}
			return exportKinds, cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if !slices.Contains(exportKinds, args[1]) {
				return problem.New("%s", problem.Unknown("export", args[1], exportKinds))
			}
			if args[1] == "model" && !namesModel(options.out) {
				return problem.New("say where the model goes, with --out FILE.zip")
			}
			if options.out == "" {
				return problem.New("say where the files go, with --out DIR")
			}
			if info, err := os.Stat(options.out); err == nil && !info.IsDir() && args[1] != "model" {
				return problem.InFile(options.out, 0, "this is a file; give --out a folder")
			}
			return a.withLab(options.labOptions, func(s *session) error { return a.export(cmd.Context(), s, args[0], args[1], options) })
		},
	}
	options.addFlags(cmd)
	cmd.Flags().StringVar(&options.out, "out", "", "the folder to write to, or the model's file")
	return cmd
}

func (a *app) export(ctx context.Context, s *session, name, kind string, options exportOptions) error {
	if kind == "model" {
		method, err := a.exportModel(ctx, s, name, options)
		if err != nil {
			return err
		}
		return a.printExport(s, exportResult{method, []string{options.out}}, text.Line(options.out))
	}
	if kind == "scores" && !namesSpec(name) {
		done, err := a.exportStoredScores(ctx, s, name, options)
		if done || err != nil {
			return err
		}
	}
	t, err := a.openTarget(ctx, s, name)
	if err != nil {
		return err
	}
	study, err := t.One(options.method)
	if err != nil {
		return err
	}
	if err := t.Check(ctx, []*plan.Study{study}, math.MaxInt); err != nil {
		return err
	}
	job := &export.Job{Experiment: t.Experiment, Study: study, Dir: options.out, Notef: s.Notef}
	job.Guard = func(path string) error { return a.checkOut(path, t.inputs()) }
	if err := job.Write(ctx, kind); err != nil {
		return err
	}
	return a.printJob(s, study.Method, job)
}

// exportStoredScores reports false if --set asks for scores that the run does not have.
func (a *app) exportStoredScores(ctx context.Context, s *session, name string, options exportOptions) (bool, error) {
	run, err := record.Find(a.runsDir(), name)
	if err != nil {
		return false, err
	}
	past := experiment.PastOf(run, options.sets)
	result, err := past.One(options.method)
	if result == nil {
		return false, err
	}
	inputs := inputsOf(run)
	if past.Moved {
		// Files that the user points to must be those that the run read.
		t, err := a.openTarget(ctx, s, name)
		if err != nil {
			return false, err
		}
		inputs = append(inputs, t.inputs()...)
	}
	job := &export.Job{Dir: options.out, Notef: s.Notef}
	job.Guard = func(path string) error { return a.checkOut(path, inputs) }
	if err := job.CopyScores(run, result); err != nil {
		return false, err
	}
	return true, a.printJob(s, result.Method, job)
}

// exportResult is what export gives under --json.
type exportResult struct {
	Method string   `json:"method"`
	Files  []string `json:"files"`
}

func (a *app) printJob(s *session, method string, job *export.Job) error {
	what := text.Count(len(job.Files), "file") + " under " + text.Line(job.Dir)
	return a.printExport(s, exportResult{method, job.Files}, what)
}

func (a *app) printExport(s *session, result exportResult, what string) error {
	s.display.Close()
	return a.print(result, func(w io.Writer) error {
		_, err := fmt.Fprintln(w, "wrote", what)
		return err
	})
}
