package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/app"
	"github.com/linklab/linklab/registry/plugins"
	"github.com/linklab/linklab/registry/plugins/scaffold"
)

func (c *console) pluginNewCommand() *cobra.Command {
	var plugin scaffold.Plugin
	var dir string
	cmd := &cobra.Command{
		Use:   "new NAME",
		Short: "Write a working plugin, with a test, a spec and a copy of the SDK",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			plugin.Name = args[0]
			dir = cmp.Or(dir, plugin.Name)
			if dir == app.StandardOutput {
				return problem.New("a plugin is a folder of files; give --out a folder")
			}
			if err := app.NewPlugin(cmd.Context(), plugin, dir, c.sdkSources); err != nil {
				return err
			}
			return c.printWritten(dir, "its README.md says how to test, check and run the plugin")
		},
	}
	cmd.Flags().StringVar(&plugin.Kind, "kind", plugins.Extractor, "extractor or learner")
	cmd.Flags().StringVar(&plugin.Lang, "lang", scaffold.Python, "python or go")
	cmd.Flags().StringVar(&dir, "out", "", "a new or empty folder (default NAME)")
	return cmd
}

func (c *console) pluginSDKCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "sdk DIR",
		Short: "Write the Python SDK, with the scikit-learn adapter, as a folder that pip installs",
		Args:  cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if err := scaffold.WritePythonSDK(args[0], c.sdkSources); err != nil {
				return err
			}
			return c.printWritten(args[0], "in it, run `python3 -m pip install '.[sklearn]'`")
		},
	}
}

type writtenFolder struct {
	Dir string `json:"dir"`
}

func (c *console) printWritten(dir, next string) error {
	return c.print(writtenFolder{dir}, line("wrote "+text.Line(dir)+"; "+next))
}
