package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/experiment"
	"github.com/linklab/linklab/orchestrator/pipeline/stages"
	"github.com/linklab/linklab/orchestrator/tracking"
)

func (a *app) validateCommand() *cobra.Command {
	var options labOptions
	cmd := &cobra.Command{
		Use:   "validate SPEC",
		Short: "Check a spec, its plugins and its data, and print the plan",
		Long: `Check a spec, its plugins and its data, and print what a run would do.

It reads the data and makes the first fold of each condition, and keeps both in the cache.
It runs no method.`,
		Example:           "  linklab validate spec.yaml\n  linklab validate spec.yaml --set learner.params.c=10 --json",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: specFiles,
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.withLab(options, func(s *session) error { return a.validate(cmd.Context(), s, args[0]) })
		},
	}
	options.addFlags(cmd)
	return cmd
}

func (a *app) validate(ctx context.Context, s *session, file string) error {
	e, err := s.prepare(ctx, file)
	if err != nil {
		return err
	}
	if _, err := tracking.URI(e.Spec.Tracking.URI); err != nil {
		return e.Spec.Locate(err)
	}
	if err := errors.Join(e.Check(ctx, e.Studies, 1), e.Faults()); err != nil {
		return err
	}
	dryRun := e.DryRun()
	s.display.Close()
	return a.print(dryRun, func(w io.Writer) error { return printDryRun(w, dryRun) })
}

func printDryRun(w io.Writer, o experiment.DryRun) error {
	head := o.Name + " is valid\n"
	for _, d := range o.Datasets {
		head += fmt.Sprintf("%s: %s, %s, %s\n", d.Name, text.Count(d.Nodes, "node"), text.Count(d.Edges, "edge"), text.Count(d.Relations, "relation"))
		for _, note := range d.Notes {
			head += "  " + note + "\n"
		}
	}
	methods := [][]string{{"method", "conditions", "candidates", "trials"}}
	for _, m := range o.Methods {
		methods = append(methods, []string{m.Method, strconv.Itoa(m.Conditions), strconv.Itoa(m.Candidates), strconv.Itoa(m.Trials)})
	}
	kinds := [][]string{{"stage", "all", "cached"}}
	for _, kind := range stages.Kinds {
		if tally, planned := o.ByKind[kind]; planned {
			kinds = append(kinds, []string{kind, strconv.Itoa(tally.Stages), strconv.Itoa(tally.Cached)})
		}
	}
	_, _ = fmt.Fprint(w, text.Lines(head))
	for _, table := range [][][]string{methods, kinds} {
		_, _ = fmt.Fprintln(w)
		if err := text.Columns(w, "lrrr", table); err != nil {
			return err
		}
	}
	_, err := fmt.Fprintf(w, "\n%s, %s, %d cached\n", text.Count(o.Trials, "trial"), text.Count(o.Stages, "stage"), o.Cached)
	return err
}
