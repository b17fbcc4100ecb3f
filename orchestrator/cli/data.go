package cli

import (
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/registry/datasets"
	"github.com/linklab/linklab/registry/datasets/readers"
)

func (a *app) dataCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "data", Short: "List, describe and download datasets"}
	cmd.AddCommand(a.dataListCommand(), a.dataShowCommand(), a.dataFetchCommand())
	cmd.Args, cmd.RunE = cobra.NoArgs, func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	return cmd
}

func (a *app) dataListCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "list",
		Short: "List the datasets that a spec can name",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			entries := readers.Catalogue()
			rows := [][]string{{"name", "here", "what", "licence"}}
			for _, e := range entries {
				rows = append(rows, []string{e.Name, map[bool]string{true: "yes", false: "no"}[e.Present], e.Summary, e.Licence})
			}
			return a.print(map[string]any{"datasets": entries}, func(w io.Writer) error { return text.Columns(w, "llll", rows) })
		},
	}
}

func (a *app) dataFetchCommand() *cobra.Command {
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
			files, rows := map[string][]string{}, [][]string{}
			for _, name := range names {
				if err := readers.Fetch(cmd.Context(), name, readers.Options{Notef: a.notef}); err != nil {
					return err
				}
				for _, file := range (readers.Source{Name: name}).Files() {
					files[name], rows = append(files[name], file.Path), append(rows, []string{name, file.Role, file.Path})
				}
			}
			return a.print(map[string]any{"files": files}, func(w io.Writer) error { return text.Columns(w, "lll", rows) })
		},
	}
}

func (a *app) dataShowCommand() *cobra.Command {
	var sets []string
	cmd := &cobra.Command{
		Use:   "show NAME|FILE|FOLDER|SPEC",
		Short: "Describe a dataset as linklab reads it",
		Long: `Describe a dataset as linklab reads it: how its files were understood, its types, relations and
degrees, its duplicates, self-loops and isolated nodes, and the leaks between its given splits.`,
		Example: "  linklab data show hetionet\n  linklab data show edges.csv --set columns.head=drug --set nodes=nodes.csv",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			load := a.loadNamed
			if isSpec(args[0]) {
				load = a.loadOfSpec
			}
			_, dataset, err := load(cmd.Context(), args[0], sets)
			if err != nil {
				return err
			}
			profile := profileOf(dataset)
			return a.print(profile, func(w io.Writer) error { return printProfile(w, profile) })
		},
	}
	addDatasetFlag(cmd, &sets)
	return cmd
}

func profileOf(dataset *datasets.Dataset) datasets.Profile {
	categories := make(chan []string)
	go func() { categories <- metrics.Categories(dataset.Graph) }()
	profile := dataset.Profile()
	for r, category := range <-categories {
		profile.ByRelation[r].Category = category
	}
	return profile
}

// headline says what was read, and how.
func headline(s datasets.Summary) string {
	lines := fmt.Sprintf("%s: %s, %s, %s\n", text.Line(s.Name), text.Count(s.Nodes, "node"), text.Count(s.Edges, "edge"), text.Count(s.Relations, "relation"))
	for _, line := range slices.Concat(s.Layouts, s.Notes) {
		lines += "  " + text.Line(line) + "\n"
	}
	return lines
}
