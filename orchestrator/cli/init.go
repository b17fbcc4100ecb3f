package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/linklab/linklab/experiments"
	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/host"
	"github.com/linklab/linklab/orchestrator/spec"
	"github.com/linklab/linklab/registry/datasets"
	"github.com/linklab/linklab/registry/plugins"
)

const (
	schemaFile = "linklab.schema.json"
	// A graph of fewer edges than fewEdges is too small to compare methods on.
	fewEdges = 100
)

func (a *app) initCommand() *cobra.Command {
	var out string
	var sets []string
	cmd := &cobra.Command{
		Use:   "init [FILE|FOLDER|NAME]",
		Short: "Write a starter spec for your own graph",
		Long: `Look at a graph, say how it was understood, and write a spec that compares some methods on it.
Without a graph, write the quickstart.

Beside the spec goes ` + schemaFile + `, from which editors complete it. No spec is overwritten.`,
		Example: "  linklab init\n  linklab init edges.csv\n  linklab init edges.csv --set nodes=nodes.csv --set columns.head=drug --out drugs.yaml",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return a.writeStarter(cmd.Context(), cmp.Or(out, "quickstart.yaml"), experiments.Quickstart, nil)
			}
			return a.initFor(cmd.Context(), args[0], cmp.Or(out, specName(args[0])+".yaml"), sets)
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "the spec to write (default: named after the graph)")
	addDatasetFlag(cmd, &sets)
	return cmd
}

// specName is a file's name without its extensions, and with nothing in it that a shell would mind.
func specName(path string) string {
	absolute, _ := filepath.Abs(path)
	stem, _, _ := strings.Cut(filepath.Base(absolute), ".")
	words := strings.FieldsFunc(stem, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' })
	return cmp.Or(strings.Join(words, "-"), "graph")
}

func (a *app) initFor(ctx context.Context, graph, out string, sets []string) error {
	if isSpec(graph) {
		return problem.InFile(graph, 0, "is a spec; init takes a file of edges, and `--out` names the spec to write")
	}
	if err := refuseExisting(out); err != nil {
		return err
	}
	source, dataset, err := a.loadNamed(ctx, graph, sets)
	if err != nil {
		return err
	}
	dir, err := filepath.Abs(filepath.Dir(out))
	if err != nil {
		return err
	}
	// A relative path must lead to the data from where the spec really is.
	s := newStarter(specName(out), source.RelativeTo(realPath(dir)), dataset)
	content, err := s.render()
	if err != nil {
		return err
	}
	if s.Obstacle != "" {
		a.notef("the spec needs a change before it runs: %s", s.Obstacle)
	} else if edges := dataset.Edges.Len(); edges < fewEdges {
		a.notef("with %s, a test set has a few pairs, and its figures are mostly chance; `linklab init` alone writes a spec on a larger graph",
			text.Count(edges, "edge"))
	}
	return a.writeStarter(ctx, out, content, &dataset.Summary)
}

func refuseExisting(path string) error {
	if _, err := os.Lstat(path); err == nil {
		return problem.InFile(path, 0, "exists, and is left as it is; give --out another path")
	}
	return nil
}

// writeStarter writes a spec with the schema beside it, and says what was read for it.
func (a *app) writeStarter(ctx context.Context, out, content string, read *datasets.Summary) error {
	if err := refuseExisting(out); err != nil {
		return err
	}
	processes := host.NewProcesses()
	defer processes.Close()
	schema, err := spec.Schema(ctx, plugins.NewRegistry(processes))
	if err != nil {
		return err
	}
	schemaPath := filepath.Join(filepath.Dir(out), schemaFile)
	for _, file := range [][2]string{{schemaPath, string(schema) + "\n"}, {out, "# yaml-language-server: $schema=" + schemaFile + "\n" + content}} {
		err := a.writeOut(file[0], nil, func(w io.Writer) error {
			_, err := io.WriteString(w, file[1])
			return err
		})
		if err != nil {
			return err
		}
	}
	return a.print(map[string]any{"spec": out, "schema": schemaPath, "dataset": read}, func(w io.Writer) error {
		if read != nil {
			_, _ = fmt.Fprintln(w, headline(*read))
		}
		_, err := fmt.Fprintf(w, "Wrote %s. Next: linklab run %[1]s\n", text.Line(out))
		return err
	})
}
