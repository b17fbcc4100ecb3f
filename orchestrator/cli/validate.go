package cli

import (
	"fmt"
	"io"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/app"
	"github.com/linklab/linklab/orchestrator/compare"
	"github.com/linklab/linklab/orchestrator/record"
)

func (c *console) validateCommand() *cobra.Command {
	var request app.ValidateRequest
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
			request.Spec = args[0]
			dryRun, err := c.app.Validate(cmd.Context(), request)
			if err != nil {
				return err
			}
			return c.print(dryRun, func(w io.Writer) error { return printDryRun(w, dryRun) })
		},
	}
	addOptionFlags(cmd, &request.Options)
	return cmd
}

func printDryRun(w io.Writer, o app.DryRun) error {
	head := o.Name + " is valid\n"
	for _, d := range o.Datasets {
		head += d.Name + ": " + sizeOf(d) + "\n"
		for _, note := range d.Notes {
			head += "  " + note + "\n"
		}
	}
	methods := [][]string{{"method", "conditions", "candidates", "trials"}}
	for _, m := range o.Methods {
		methods = append(methods, []string{
			m.Method, strconv.Itoa(m.Conditions), strconv.Itoa(m.Candidates), strconv.Itoa(m.Trials),
		})
	}
	kinds := [][]string{{"stage", "all", "cached"}}
	for _, kind := range app.StageKinds {
		if count, planned := o.ByKind[kind]; planned {
			kinds = append(kinds, []string{kind, strconv.Itoa(count.Stages), strconv.Itoa(count.Cached)})
		}
	}
	_, _ = fmt.Fprint(w, text.Lines(head))
	for _, table := range [][][]string{methods, kinds} {
		_, _ = fmt.Fprintln(w)
		if err := text.Columns(w, "lrrr", table); err != nil {
			return err
		}
	}
	for _, m := range o.Methods {
		if err := printSearch(w, m.Method, m.Search); err != nil {
			return err
		}
	}
	_, err := fmt.Fprintf(w, "\n%s, %s, %d cached\n",
		text.Count(o.Trials, "trial"), text.Count(o.Stages, "stage"), o.Cached)
	return err
}

func printSearch(w io.Writer, method string, s *record.Search) error {
	if s == nil {
		return nil
	}
	how := map[bool]string{false: "without halving", true: "with halving"}[s.Halving]
	where := map[bool]string{false: "in each repeat", true: "once for all repeats"}[s.Once]
	_, _ = fmt.Fprint(w, text.Lines(fmt.Sprintf("\n%s: a search of %s %s, %s\n",
		method, text.Count(s.Trials, "trial"), how, where)))
	var axes [][]string
	for _, a := range s.Axes {
		axes = append(axes, []string{"  " + a.Key, compare.AxisWords(a)})
	}
	return text.Columns(w, "ll", axes)
}
