package cli

import (
	"context"
	"encoding/json"
	"errors"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"go.yaml.in/yaml/v3"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/orchestrator/spec"
	"github.com/linklab/linklab/registry/datasets"
	"github.com/linklab/linklab/registry/datasets/readers"
)

func addDatasetFlag(cmd *cobra.Command, sets *[]string) {
	cmd.Flags().StringArrayVar(sets, "set", nil, "give a key of the spec's dataset, as `key=value`; may be repeated")
}

func isSpec(path string) bool { return slices.Contains([]string{".yaml", ".yml"}, filepath.Ext(path)) }

// loadNamed reads a dataset of the catalogue, a file or a folder.
func (a *app) loadNamed(ctx context.Context, nameOrPath string, sets []string) (readers.Source, *datasets.Dataset, error) {
	source, err := readers.Discover(nameOrPath)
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
func withKeys(source readers.Source, sets []string) (readers.Source, error) {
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
func keysOf(source readers.Source) (keys map[string]any) {
	data, _ := json.Marshal(source) // a source is plain data
	_ = json.Unmarshal(data, &keys)
	for key, value := range keys {
		if input, isMap := value.(map[string]any); isMap && len(input) == 1 && input["file"] != nil {
			keys[key] = input["file"]
		}
	}
	return keys
}

func (a *app) loadOfSpec(ctx context.Context, file string, sets []string) (source readers.Source, dataset *datasets.Dataset, err error) {
	for i, set := range sets {
		sets[i] = "dataset." + strings.TrimPrefix(set, "dataset.")
	}
	err = a.withLab(labOptions{}, func(s *session) error {
		loaded, err := spec.Load(ctx, file, sets, s.Plugins)
		if err != nil {
			return err
		}
		source = loaded.Studies[0].Dataset
		if slices.ContainsFunc(loaded.Studies, func(c spec.Study) bool { return !reflect.DeepEqual(c.Dataset, source) }) {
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
