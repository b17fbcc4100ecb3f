package cli

import (
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/app"
	"github.com/linklab/linklab/registry/datasets"
	"github.com/linklab/linklab/registry/datasets/readers"
)

func (c *console) dataCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "data", Short: "List, describe and download datasets"}
	cmd.AddCommand(c.dataListCommand(), c.dataShowCommand(), c.dataFetchCommand())
	cmd.Args = cobra.NoArgs
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	return cmd
}

func (c *console) dataListCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "list",
		Short: "List the datasets that a spec can name",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			list := app.ListData()
			rows := [][]string{{"name", "here", "what", "licence"}}
			for _, e := range list.Datasets {
				here := map[bool]string{true: "yes", false: "no"}[e.Present]
				rows = append(rows, []string{e.Name, here, e.Summary, e.Licence})
			}
			return c.print(list, func(w io.Writer) error { return text.Columns(w, "llll", rows) })
		},
	}
}

func (c *console) dataFetchCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "fetch NAME…",
		Short: "Download datasets of the catalogue",
		Long: `Download datasets of the catalogue into the user's cache folder, and check their checksums.

A run does this by itself; fetch first where runs have no network. A folder of the dataset's name
under LINKLAB_DATA is used in place of a download.`,
		Example:   "  linklab data fetch hetionet umls",
		Args:      cobra.MinimumNArgs(1),
		ValidArgs: readers.Names(),
		RunE: func(cmd *cobra.Command, names []string) error {
			result, err := c.app.FetchData(cmd.Context(), names)
			if err != nil {
				return err
			}
			var rows [][]string
			for _, file := range result.Files {
				rows = append(rows, []string{file.Dataset, file.Role, file.Path})
			}
			return c.print(result, func(w io.Writer) error { return text.Columns(w, "lll", rows) })
		},
	}
}

func (c *console) dataShowCommand() *cobra.Command {
	var sets []string
	cmd := &cobra.Command{
		Use:   "show NAME|FILE|FOLDER|SPEC",
		Short: "Describe a dataset as linklab reads it",
		Long: `Describe a dataset as linklab reads it: how its files were understood, its types, relations and
degrees, its duplicates, self-loops and isolated nodes, and the leaks between its given splits.`,
		Example: "  linklab data show hetionet\n" +
			"  linklab data show edges.csv --set columns.head=drug --set nodes=nodes.csv\n" +
			"  zcat edges.tsv.gz | linklab data show -",
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			profile, err := c.app.ShowData(cmd.Context(), app.DataRequest{Name: args[0], Sets: sets})
			if err != nil {
				return err
			}
			return c.print(profile, func(w io.Writer) error { return printProfile(w, profile) })
		},
	}
	addDatasetFlag(cmd, &sets)
	return cmd
}

// headline says what was read, and how.
func headline(s datasets.Summary) string {
	lines := text.Line(s.Name) + ": " + sizeOf(s) + "\n"
	for _, line := range slices.Concat(s.Layouts, s.Notes) {
		lines += "  " + text.Line(line) + "\n"
	}
	return lines
}

func sizeOf(s datasets.Summary) string {
	return text.Count(s.Nodes, "node") + ", " + text.Count(s.Edges, "edge") + ", " + text.Count(s.Relations, "relation")
}
