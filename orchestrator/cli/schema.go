package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/linklab/linklab/orchestrator/app"
)

func (c *console) schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "schema",
		Short: "Print the JSON Schema of a spec",
		Long: `Print the JSON Schema of a spec, with the params of the built-in plugins.

An editor with a YAML language server completes and checks a spec whose first line is:
  # yaml-language-server: $schema=linklab.schema.json`,
		Example: "  linklab schema > linklab.schema.json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			schema, err := app.Schema(cmd.Context())
			if err != nil {
				return err
			}
			_, err = fmt.Fprintf(c.stdout, "%s\n", schema)
			return err
		},
	}
}
