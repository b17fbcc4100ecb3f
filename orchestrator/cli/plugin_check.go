package cli

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/app"
	"github.com/linklab/linklab/orchestrator/conformance"
)

func (c *console) pluginCheckCommand() *cobra.Command {
	var params string
	cmd := &cobra.Command{
		Use:   "check NAME | FILE | [--] COMMAND…",
		Short: "Try whether a plugin keeps the contract, on a small synthetic problem",
		Example: "  linklab plugin check python3 plugin.py\n" +
			"  linklab plugin check logistic --params '{\"penalty\": \"l1\"}'",
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			request := app.CheckRequest{Plugin: args, Params: params}
			if !c.json {
				request.Checked = func(r conformance.Result) { printCheck(c.stdout, r) }
			}
			result, err := app.CheckPlugin(cmd.Context(), request)
			if result == nil || !c.json {
				return err
			}
			return cmp.Or(c.print(result, nil), err)
		},
	}
	cmd.Flags().StringVar(&params, "params", "{}", "params as a JSON object")
	return cmd
}

func printCheck(w io.Writer, r conformance.Result) {
	lines := fmt.Sprintf("%-8s %s", r.Status, r.Check)
	if r.Status == conformance.Failed {
		lines += strings.ReplaceAll(text.Lines("\n"+r.Cause+"\n"+r.Advice), "\n", "\n         ")
	}
	_, _ = fmt.Fprintln(w, lines)
}
