package cli

import (
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/app"
	"github.com/linklab/linklab/orchestrator/compare"
)

func (c *console) logsCommand() *cobra.Command {
	var request app.LogsRequest
	cmd := &cobra.Command{
		Use:   "logs [RUN [METHOD]]",
		Short: "Show what the plugins of a run printed, and why its stages failed",
		Long: `Show what the plugins of a run printed, stage by stage, and why its stages failed.

Without RUN it takes the latest, which need not have ended. A stage that came from the cache
shows what it printed when it ran.`,
		Example: `  linklab logs
  linklab logs my-spec walks+logistic --repeat 0
  linklab logs --failed`,
		Args: cobra.MaximumNArgs(2),
		RunE: func(_ *cobra.Command, args []string) error {
			args = append(args, "", "")
			request.Run, request.Method = args[0], args[1]
			if !c.json {
				return c.app.Logs(request, func(l app.Log) error { return printLog(c.stdout, l) })
			}
			all := []app.Log{}
			err := c.app.Logs(request, func(l app.Log) error {
				all = append(all, l)
				return nil
			})
			if err != nil {
				return err
			}
			return c.print(all, nil)
		},
	}
	flags := cmd.Flags()
	flags.IntVar(&request.Repeat, "repeat", -1, "only this repeat, counted from 0")
	flags.IntVar(&request.Trial, "trial", -1, "only the trial with this number in each repeat, counted from 0")
	flags.BoolVar(&request.OnlyFailed, "failed", false, "only the stages that failed")
	flags.Lookup("repeat").DefValue, flags.Lookup("trial").DefValue = "0", "0" // the help then names no default
	return cmd
}

// overwritten matches colours, and all but the last state of a progress bar.
var overwritten = regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]|(?m)^.*\r`)

func printLog(w io.Writer, l app.Log) error {
	heading := fmt.Sprintf("== %s%s, repeat %d", l.Method, settings(l.Condition), l.Repeat)
	if len(l.Params) > 0 {
		heading += fmt.Sprintf(", trial %d%s", l.Trial, settings(l.Params))
	}
	lines := []string{text.Line(heading + ": " + l.Stage)}
	if l.Printed != "" {
		printed := strings.ReplaceAll(strings.TrimRight(l.Printed, "\r\n"), "\r\n", "\n")
		lines = append(lines, overwritten.ReplaceAllString(printed, ""))
	}
	if l.Error != "" {
		lines = append(lines, "failed: "+strings.TrimSuffix(l.Error, "\n"))
	}
	_, err := fmt.Fprintln(w, text.Lines(strings.Join(lines, "\n")))
	return err
}

// settings lists some keys with their values in brackets, after a space, or is empty if there are none.
func settings(values map[string]any) string {
	if len(values) == 0 {
		return ""
	}
	var each []string
	for _, key := range slices.Sorted(maps.Keys(values)) {
		each = append(each, key+"="+compare.Value(values[key]))
	}
	return " (" + strings.Join(each, ", ") + ")"
}
