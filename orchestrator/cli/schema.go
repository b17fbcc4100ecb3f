package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/linklab/linklab/orchestrator/host"
	"github.com/linklab/linklab/orchestrator/spec"
	"github.com/linklab/linklab/registry/plugins"
)

func (a *app) schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "schema",
		Short: "Print the JSON Schema of a spec",
		Long: `Print the JSON Schema of a spec, with the params of the built-in plugins.

An editor with a YAML language server completes and checks a spec whose first line is:
  # yaml-language-server: $schema=linklab.schema.json`,
		Example: "  linklab schema > linklab.schema.json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			processes := host.NewProcesses()
			defer processes.Close()
			schema, err := spec.Schema(cmd.Context(), plugins.NewRegistry(processes))
			if err != nil {
				return err
			}
			_, err = fmt.Fprintf(a.stdout, "%s\n", schema)
			return err
		},
	}
}
