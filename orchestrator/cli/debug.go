package cli

import (
	"maps"
	"os"
	"os/signal"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/app"
	"github.com/linklab/linklab/orchestrator/compare"
)

func (c *console) debugCommand() *cobra.Command {
	var request app.DebugRequest
	cmd := &cobra.Command{
		Use:   "debug SPEC",
		Short: "Run one trial with its plugins in the foreground, where a debugger works",
		Long: `Run one trial of a method, up to its validation, with its outside plugins in the foreground.

They have the terminal and no time limit, so Python's breakpoint() works, and an exception opens
the debugger. Their stages always run, and no later run uses what they made.`,
		Example: `  linklab debug spec.yaml --method walks+logistic
  linklab debug spec.yaml --repeat 2 --set extractor.params.power=1
  linklab debug spec.yaml --delve`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: specFiles,
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Name = args[0]
			result, err := c.debug(cmd, request)
			if err != nil {
				return err
			}
			var figures []string
			for _, metric := range slices.Sorted(maps.Keys(result.Valid)) {
				figures = append(figures, metric+" "+compare.Figure(metric, result.Valid[metric]))
			}
			return c.print(result, line(text.Line(result.Method)+" on validation rows: "+strings.Join(figures, ", ")))
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&request.Method, "method", "", "the method to run, if the spec has several")
	flags.StringArrayVar(&request.Options.Sets, "set", nil, "change a key of the spec, as `key=value`; may be repeated")
	flags.IntVar(&request.Repeat, "repeat", 0, "the repeat, counted from 0")
	flags.IntVar(&request.Trial, "trial", 0, "the trial of a grid or a random sweep, counted from 0")
	flags.StringVar(&request.Step, "step", "", "give the terminal only to the step with this `NAME`")
	flags.BoolVar(&request.Delve, "delve", false, "start a Go plugin under Delve")
	return cmd
}

// debug lends the terminal, and takes it back as it was.
func (c *console) debug(cmd *cobra.Command, request app.DebugRequest) (app.DebugResult, error) {
	if state, err := term.GetState(int(os.Stdin.Fd())); err == nil {
		defer func() { _ = term.Restore(int(os.Stdin.Fd()), state) }()
	}
	if request.Delve {
		// Ctrl-C is Delve's, which halts the plugin with it. To ignore the signal would have Delve ignore it too.
		signal.Reset(os.Interrupt)
		signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	}
	return c.app.Debug(cmd.Context(), request)
}
