package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/app"
)

func (c *console) initCommand() *cobra.Command {
	var request app.InitRequest
	cmd := &cobra.Command{
		Use:   "init [FILE|FOLDER|NAME]",
		Short: "Write a starter spec for your own graph",
		Long: `Look at a graph, say how it was understood, and write a spec that compares some methods on it.
Without a graph, write the quickstart.

Beside the spec goes ` + app.SchemaFile + `, from which editors complete it. No spec is overwritten.`,
		Example: "  linklab init\n  linklab init edges.csv\n" +
			"  linklab init edges.csv --set nodes=nodes.csv --set columns.head=drug --out drugs.yaml",
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				request.Graph.Name = args[0]
			}
			result, err := c.app.Init(cmd.Context(), request)
			if err != nil {
				return err
			}
			next := fmt.Sprintf("Wrote %s. Next: linklab run %[1]s", text.Line(result.Spec))
			if result.Dataset != nil {
				next = headline(*result.Dataset) + "\n" + next
			}
			return c.print(result, wrote(request.Out, next))
		},
	}
	cmd.Flags().StringVar(&request.Out, "out", "", "the spec to write (default: named after the graph)")
	addDatasetFlag(cmd, &request.Graph.Sets)
	return cmd
}
