package app

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/linklab/linklab/experiments"
	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/registry/datasets"
	"github.com/linklab/linklab/registry/datasets/readers"
)

const (
	// SchemaFile is written beside a starter spec, for editors.
	SchemaFile = "linklab.schema.json"
	// A graph of fewer edges than fewEdges is too small to compare methods on.
	fewEdges = 100
)

// InitRequest asks for a starter spec on a graph or, if that has no name, for the quickstart.
type InitRequest struct {
	Graph DataRequest
	Out   string
}

// InitResult says what was written, and what was read for it.
type InitResult struct {
	Dataset *datasets.Summary `json:"dataset"`
	Schema  string            `json:"schema"`
	Spec    string            `json:"spec"`
}

// Init writes a spec, but never over a file.
func (a *App) Init(ctx context.Context, request InitRequest) (*InitResult, error) {
	if request.Graph.Name == "" {
		return a.writeStarter(ctx, cmp.Or(request.Out, "quickstart.yaml"), experiments.Quickstart, nil)
	}
	return a.initFor(ctx, request.Graph, cmp.Or(request.Out, specName(request.Graph.Name)+".yaml"))
}

func (a *App) initFor(ctx context.Context, data DataRequest, out string) (*InitResult, error) {
	if isYAML(data.Name) {
		return nil, problem.InFile(data.Name, 0,
			"is a spec; init takes a file of edges, and `--out` names the spec to write")
	}
	if err := refuseExisting(out); err != nil {
		return nil, err
	}
	readers.KeepStdin()
	source, dataset, err := a.loadNamed(ctx, data)
	if err != nil {
		return nil, err
	}
	dir, err := filepath.Abs(filepath.Dir(out))
	if err != nil {
		return nil, err
	}
	// A relative path must lead to the data from where the spec really is.
	s := newStarter(specName(out), source.RelativeTo(realPath(dir)), dataset)
	content, err := s.render()
	if err != nil {
		return nil, err
	}
	if s.Obstacle != "" {
		a.Notef("the spec needs a change before it runs: %s", s.Obstacle)
	} else if edges := dataset.Edges.Len(); edges < fewEdges {
		a.Notef("with %s, a test set has a few pairs, and its figures are mostly chance; "+
			"`linklab init` alone writes a spec on a larger graph", text.Count(edges, "edge"))
	}
	return a.writeStarter(ctx, out, content, &dataset.Summary)
}

// specName is a file's name without its extensions, and with nothing in it that a shell would mind.
func specName(path string) string {
	absolute, _ := filepath.Abs(path)
	stem, _, _ := strings.Cut(filepath.Base(absolute), ".")
	separates := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' }
	words := strings.FieldsFunc(stem, separates)
	return cmp.Or(strings.Join(words, "-"), "graph")
}

func refuseExisting(path string) error {
	if _, err := os.Lstat(path); err == nil && path != StandardOutput {
		return problem.InFile(path, 0, "exists, and is left as it is; give --out another path")
	}
	return nil
}

// writeStarter writes a spec with the schema beside it.
func (a *App) writeStarter(ctx context.Context, out, content string, read *datasets.Summary) (*InitResult, error) {
	if err := refuseExisting(out); err != nil {
		return nil, err
	}
	if out == StandardOutput {
		_, err := io.WriteString(a.Output, content)
		return &InitResult{Dataset: read, Spec: out}, err
	}
	schema, err := Schema(ctx)
	if err != nil {
		return nil, err
	}
	schemaPath := filepath.Join(filepath.Dir(out), SchemaFile)
	content = "# yaml-language-server: $schema=" + SchemaFile + "\n" + content
	for _, file := range [][2]string{{schemaPath, string(schema) + "\n"}, {out, content}} {
		err := a.writeOut(file[0], nil, func(w io.Writer) error {
			_, err := io.WriteString(w, file[1])
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return &InitResult{Dataset: read, Schema: schemaPath, Spec: out}, nil
}
