package cli

import (
	"context"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/linklab/linklab/orchestrator/host"
	"github.com/linklab/linklab/registry/plugins"
)

const pluginHelp = `Plugins are the methods: extractors turn pairs of nodes into features, and learners turn features into scores.

Beside the built-in ones, linklab finds executables named linklab-plugin-NAME in the folders of
LINKLAB_PLUGINS and on PATH, and a spec can give a command. A plugin runs with your rights.`

func (a *app) pluginCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plugin",
		Short: "List, show, write and check plugins",
		Long:  pluginHelp,
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(a.pluginListCommand(), a.pluginShowCommand(), a.pluginNewCommand(), a.pluginCheckCommand(), a.pluginSDKCommand())
	return cmd
}

// withRegistry looks something up, and stops the processes that this took.
func withRegistry[T any](look func(*plugins.Registry) (T, error)) (T, error) {
	processes := host.NewProcesses()
	defer processes.Close()
	return look(plugins.NewRegistry(processes))
}

func builtinPlugins(ctx context.Context) ([]*plugins.Plugin, error) {
	return withRegistry(func(r *plugins.Registry) ([]*plugins.Plugin, error) { return r.Builtins(ctx) })
}

// pluginNamedBy takes a plugin's name, the path of an executable or of a Python file, or a command.
func pluginNamedBy(ctx context.Context, args []string) (*plugins.Plugin, error) {
	return withRegistry(func(r *plugins.Registry) (*plugins.Plugin, error) {
		if len(args) == 1 && !strings.ContainsAny(args[0], "./") {
			return r.Find(ctx, args[0], "")
		}
		if len(args) == 1 && strings.HasSuffix(args[0], ".py") {
			args = []string{"python3", args[0]}
		}
		dir, err := os.Getwd()
		if err != nil {
			return nil, err
		}
		return r.FromCommand(ctx, plugins.Command{Args: args, Dir: dir})
	})
}
