package cli

import (
	"github.com/spf13/cobra"
)

const pluginHelp = `Plugins are the methods: extractors turn pairs of nodes into features, and ` +
	`learners turn features into scores.

Beside the built-in ones, linklab finds executables named linklab-plugin-NAME in the folders of
LINKLAB_PLUGINS and on PATH, and a spec can give a command. A plugin runs with your rights.`

func (c *console) pluginCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plugin",
		Short: "List, show, write and check plugins",
		Long:  pluginHelp,
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(c.pluginListCommand(), c.pluginShowCommand(), c.pluginNewCommand(),
		c.pluginCheckCommand(), c.pluginSDKCommand())
	return cmd
}
