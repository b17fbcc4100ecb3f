package cli

import (
	"io"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/app"
	"github.com/linklab/linklab/registry/plugins"
)

func (c *console) pluginShowCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "show NAME | FILE | [--] COMMAND…",
		Short:   "Show a plugin's params, defaults, calls and origin",
		Example: "  linklab plugin show paths\n  linklab plugin show python3 plugin.py",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			p, err := app.FindPlugin(cmd.Context(), args)
			if err != nil {
				return err
			}
			return c.print(p, func(w io.Writer) error { return showPlugin(w, p) })
		},
	}
}

func showPlugin(w io.Writer, p *plugins.Plugin) error {
	err := text.Columns(w, "", [][]string{
		{"name", p.Name}, {"summary", p.Summary}, {"kind", p.Kind}, {"version", p.Version}, {"origin", p.Origin},
		{"checksum", p.Checksum}, {"calls", p.AllCalls()}, {"depends on", p.Declared()},
	})
	params := p.Params()
	if err != nil || len(params) == 0 {
		return err
	}
	rows := [][]string{{}, {"param", "default", "takes", "meaning"}}
	for _, param := range params {
		rows = append(rows, []string{param.Name, param.Default, param.Takes, param.Description})
	}
	if err := text.Columns(w, "", rows); err != nil || p.Space() == nil {
		return err
	}
	searched := searchedValues(p)
	rows = [][]string{{}, {"searched", "values"}}
	for _, param := range slices.Sorted(maps.Keys(searched)) {
		rows = append(rows, []string{param, searched[param]})
	}
	return text.Columns(w, "", rows)
}
