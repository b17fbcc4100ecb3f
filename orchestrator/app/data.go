package app

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/spec"
	"github.com/linklab/linklab/registry/datasets"
	"github.com/linklab/linklab/registry/datasets/readers"
)

// DataList describes the datasets that a spec can name.
type DataList struct {
	Datasets []readers.Entry `json:"datasets"`
}

// ListData gives the catalogue.
func ListData() DataList { return DataList{readers.Catalogue()} }

// FetchResult lists the files of the datasets that were fetched.
type FetchResult struct {
	// Paths has them by dataset, and Files in order.
	Paths map[string][]string `json:"files"`
	Files []FetchedFile       `json:"-"`
}

// FetchedFile is a file of a dataset of the catalogue.
type FetchedFile struct{ Dataset, Role, Path string }

// FetchData downloads datasets of the catalogue, unless they are here.
func (a *App) FetchData(ctx context.Context, names []string) (FetchResult, error) {
	result := FetchResult{Paths: map[string][]string{}}
	for _, name := range names {
		if err := readers.Fetch(ctx, name, readers.Options{Notef: a.Notef}); err != nil {
			return result, err
		}
		for _, file := range (readers.Source{Name: name}).Files() {
			result.Paths[name] = append(result.Paths[name], file.Path)
			result.Files = append(result.Files, FetchedFile{name, file.Role, file.Path})
		}
	}
	return result, nil
}

// DataRequest names a dataset.
type DataRequest struct {
	// Name is one of the catalogue, a file, a folder or a spec.
	Name string
	// Sets give keys of the spec's dataset, each as key=value.
	Sets []string
}

// ShowData describes a dataset as linklab reads it.
func (a *App) ShowData(ctx context.Context, request DataRequest) (datasets.Profile, error) {
	var dataset *datasets.Dataset
	var err error
	if isSpec(request.Name) {
		dataset, err = a.loadOfSpec(ctx, request)
	} else {
		_, dataset, err = a.loadNamed(ctx, request)
	}
	if err != nil {
		return datasets.Profile{}, err
	}
	return profileOf(dataset), nil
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

// loadNamed reads a dataset of the catalogue, a file or a folder.
func (a *App) loadNamed(ctx context.Context, request DataRequest) (readers.Source, *datasets.Dataset, error) {
	source, err := request.source()
	if err != nil {
		return source, nil, err
	}
	s, err := a.open(Options{})
	if err != nil {
		return source, nil, err
	}
	defer s.close()
	data, err := s.workspace.Load(ctx, source)
	if problem.Is(err) && strings.Contains(err.Error(), "`") {
		const hint = "Without a spec, give such a key as in: --set columns.head=1 --set delimiter=comma"
		err = fmt.Errorf("%w\n%s", err, hint)
	}
	if err != nil {
		return source, nil, err
	}
	return source, data.Dataset, nil
}

func (a *App) loadOfSpec(ctx context.Context, request DataRequest) (*datasets.Dataset, error) {
	var sets []string
	for _, set := range request.Sets {
		sets = append(sets, "dataset."+strings.TrimPrefix(set, "dataset."))
	}
	s, err := a.open(Options{})
	if err != nil {
		return nil, err
	}
	defer s.close()
	loaded, err := spec.Load(ctx, request.Name, sets, s.workspace.Plugins)
	if err != nil {
		return nil, err
	}
	source := loaded.Studies[0].Dataset
	if slices.ContainsFunc(loaded.Studies, func(c spec.Study) bool { return !reflect.DeepEqual(c.Dataset, source) }) {
		s.display.Notef("the spec sweeps over datasets; this is the first")
	}
	data, err := s.workspace.Load(ctx, source)
	if err != nil {
		return nil, loaded.Locate(err)
	}
	return data.Dataset, nil
}

// source says how to read a dataset that has no spec.
func (r DataRequest) source() (readers.Source, error) {
	source, err := readers.Discover(r.Name)
	if err != nil {
		return source, err
	}
	source, err = withKeys(source, r.Sets)
	if err != nil {
		return source, err
	}
	return source.Anchor(realPath(".")), nil
}

func isSpec(path string) bool { return slices.Contains([]string{".yaml", ".yml"}, filepath.Ext(path)) }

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
			holder[step] = inner
			holder = inner
		}
		holder[steps[len(steps)-1]] = value
		data, err := json.Marshal(keys)
		if err == nil {
			err = json.Unmarshal(data, &source)
		}
		if err != nil {
			return source, problem.New("--set %s: %s; `linklab schema` lists the keys of a dataset",
				set, strings.TrimPrefix(err.Error(), "json: "))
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
