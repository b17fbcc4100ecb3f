package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"go.yaml.in/yaml/v3"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/metrics"
	"github.com/linklab/linklab/orchestrator/spec"
	"github.com/linklab/linklab/registry/datasets"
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
			entries := datasets.Catalogue()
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
		ValidArgs: datasets.Names(),
		RunE: func(cmd *cobra.Command, names []string) error {
			files, rows := map[string][]string{}, [][]string{}
			for _, name := range names {
				if err := datasets.Fetch(cmd.Context(), name, datasets.Options{Notef: a.notef}); err != nil {
					return err
				}
				for _, file := range (datasets.Source{Name: name}).Files() {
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

func addDatasetFlag(cmd *cobra.Command, sets *[]string) {
	cmd.Flags().StringArrayVar(sets, "set", nil, "give a key of the spec's dataset, as `key=value`; may be repeated")
}

func isSpec(path string) bool { return slices.Contains([]string{".yaml", ".yml"}, filepath.Ext(path)) }

func profileOf(dataset *datasets.Dataset) datasets.Profile {
	categories := make(chan []string)
	go func() { categories <- metrics.Categories(dataset.Graph) }()
	profile := dataset.Profile()
	for r, category := range <-categories {
		profile.ByRelation[r].Category = category
	}
	return profile
}

// loadNamed reads a dataset of the catalogue, a file or a folder.
func (a *app) loadNamed(ctx context.Context, nameOrPath string, sets []string) (datasets.Source, *datasets.Dataset, error) {
	source, err := datasets.Discover(nameOrPath)
	if err == nil {
		source, err = withKeys(source, sets)
	}
	if err != nil {
		return source, nil, err
	}
	source = source.Anchor(realPath("."))
	dataset, err := a.loadDataset(ctx, source)
	if problem.Is(err) && strings.Contains(err.Error(), "`") {
		err = errors.Join(err, errors.New("Without a spec, give such a key as in: --set columns.head=1 --set delimiter=comma")) //nolint:staticcheck // a sentence of its own
	}
	return source, dataset, err
}

// withKeys applies settings such as columns.head=drug.
func withKeys(source datasets.Source, sets []string) (datasets.Source, error) {
	keys := keysOf(source)
	for _, set := range sets {
		path, written, found := strings.Cut(strings.TrimPrefix(set, "dataset."), "=")
		var value any
		if !found || yaml.Unmarshal([]byte(written), &value) != nil {
			return source, problem.New("--set takes key=value, as in columns.head=drug, not %q", set)
		}
		steps, holder := strings.Split(path, "."), keys
		for _, step := range steps[:len(steps)-1] {
			inner, isMap := holder[step].(map[string]any)
			if file, isPath := holder[step].(string); isPath {
				inner = map[string]any{"file": file}
			} else if !isMap {
				inner = map[string]any{}
			}
			holder[step], holder = inner, inner
		}
		holder[steps[len(steps)-1]] = value
		data, err := json.Marshal(keys)
		if err == nil {
			err = json.Unmarshal(data, &source)
		}
		if err != nil {
			return source, problem.New("--set %s: %s; `linklab schema` lists the keys of a dataset", set, strings.TrimPrefix(err.Error(), "json: "))
		}
	}
	return source, nil
}

// keysOf is a source as a spec has it.
func keysOf(source datasets.Source) (keys map[string]any) {
	data, _ := json.Marshal(source) // a source is plain data
	_ = json.Unmarshal(data, &keys)
	for key, value := range keys {
		if input, isMap := value.(map[string]any); isMap && len(input) == 1 && input["file"] != nil {
			keys[key] = input["file"]
		}
	}
	return keys
}

func (a *app) loadOfSpec(ctx context.Context, file string, sets []string) (source datasets.Source, dataset *datasets.Dataset, err error) {
	for i, set := range sets {
		sets[i] = "dataset." + strings.TrimPrefix(set, "dataset.")
	}
	err = a.withLab(labOptions{}, func(s *session) error {
		loaded, err := spec.Load(ctx, file, sets, s.Plugins)
		if err != nil {
			return err
		}
		source = loaded.Cells[0].Dataset
		if slices.ContainsFunc(loaded.Cells, func(c spec.Cell) bool { return !reflect.DeepEqual(c.Dataset, source) }) {
			s.display.Notef("the spec sweeps over datasets; this is the first")
		}
		data, err := s.Load(ctx, source)
		if err != nil {
			return loaded.Locate(err)
		}
		dataset = data.Dataset
		return nil
	})
	return source, dataset, err
}

// headline says what was read, and how.
func headline(s datasets.Summary) string {
	lines := fmt.Sprintf("%s: %s, %s, %s\n", text.Line(s.Name), text.Count(s.Nodes, "node"), text.Count(s.Edges, "edge"), text.Count(s.Relations, "relation"))
	for _, line := range slices.Concat(s.Layouts, s.Notes) {
		lines += "  " + text.Line(line) + "\n"
	}
	return lines
}
