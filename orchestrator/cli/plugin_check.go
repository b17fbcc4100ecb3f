package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/conformance"
)

func (a *app) pluginCheckCommand() *cobra.Command {
	var params string
	cmd := &cobra.Command{
		Use:     "check NAME | FILE | [--] COMMAND…",
		Short:   "Try whether a plugin keeps the contract, on a small synthetic problem",
		Example: "  linklab plugin check python3 plugin.py\n  linklab plugin check logistic --params '{\"penalty\": \"l1\"}'",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := json.Unmarshal([]byte(params), &map[string]any{}); err != nil {
				return problem.New(`--params takes a JSON object such as {"dim": 8}: %v`, err)
			}
			p, err := pluginNamedBy(cmd.Context(), args)
			if err != nil {
				return err
			}
			var results []conformance.Result
			failed := 0
			err = conformance.Run(cmd.Context(), p, params, func(r conformance.Result) {
				if results = append(results, r); r.Status == conformance.Failed {
					failed++
				}
				if !a.json {
					printCheck(a.stdout, r)
				}
			})
			if err == nil && a.json {
				err = a.print(map[string]any{"plugin": p.Name, "passed": failed == 0, "checks": results}, nil)
			}
			if err == nil && failed > 0 {
				err = fmt.Errorf("%s failed %s", p.Name, text.Count(failed, "check"))
			}
			return err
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
