package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/registry/plugins"
	"github.com/linklab/linklab/registry/plugins/scaffold"
)

func (a *app) pluginNewCommand() *cobra.Command {
	var plugin scaffold.Plugin
	var dir string
	cmd := &cobra.Command{
		Use:   "new NAME",
		Short: "Write a working plugin, with a test, a spec and a copy of the SDK",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			plugin.Name, dir = args[0], cmp.Or(dir, args[0])
			builtins, err := builtinPlugins(cmd.Context())
			if err != nil {
				return err
			}
			if slices.ContainsFunc(builtins, func(p *plugins.Plugin) bool { return p.Name == plugin.Name }) {
				return problem.New("a built-in plugin is named %q; choose another name", plugin.Name)
			}
			if err := plugin.Write(dir, a.sdkSources); err != nil {
				return err
			}
			return a.printWritten(dir, "its README.md says how to test, check and run the plugin")
		},
	}
	cmd.Flags().StringVar(&plugin.Kind, "kind", plugins.Extractor, "extractor or learner")
	cmd.Flags().StringVar(&plugin.Lang, "lang", scaffold.Python, "python or go")
	cmd.Flags().StringVar(&dir, "out", "", "a new or empty folder (default NAME)")
	return cmd
}

func (a *app) pluginSDKCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "sdk DIR",
		Short: "Write the Python SDK, with the scikit-learn adapter, as a folder that pip installs",
		Args:  cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if err := scaffold.WritePythonSDK(args[0], a.sdkSources); err != nil {
				return err
			}
			return a.printWritten(args[0], "in it, run `python3 -m pip install '.[sklearn]'`")
		},
	}
}

func (a *app) printWritten(dir, next string) error {
	return a.print(map[string]string{"dir": dir}, func(w io.Writer) error {
		_, err := fmt.Fprintf(w, "wrote %s; %s\n", text.Line(dir), next)
		return err
	})
}
