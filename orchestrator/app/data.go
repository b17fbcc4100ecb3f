package app

import (
	"context"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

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
		source := readers.Source{Name: name}
		files := source.Files()
		for _, table := range source.Tables() {
			files = append(files, table.Files()...)
		}
		for _, file := range files {
			result.Paths[name] = append(result.Paths[name], file.Path)
			result.Files = append(result.Files, FetchedFile{name, file.Role, file.Path})
		}
	}
	return result, nil
}

// Close deletes what only this command needed.
func (a *App) Close() { readers.ForgetStdin() }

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
	if isYAML(request.Name) {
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
	if err != nil {
		return source, nil, err
	}
	return source, data.Dataset, nil
}

func (a *App) loadOfSpec(ctx context.Context, request DataRequest) (*datasets.Dataset, error) {
	var sets []string
	for _, set := range request.Sets {
		key, _, _ := strings.Cut(set, "=")
		if first, _, _ := strings.Cut(key, "."); !slices.Contains([]string{"dataset", "datasets", "include"}, first) {
			set = "dataset." + set
		}
		sets = append(sets, set)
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
	differs := func(c spec.Study) bool { return !reflect.DeepEqual(c.Dataset, source) }
	if labels := loaded.Labels(); len(labels) > 1 {
		s.display.Notef("this is %v; pick one of %s with --set dataset=LABEL",
			loaded.Studies[0].Condition[spec.DatasetKey], strings.Join(labels, ", "))
	} else if slices.ContainsFunc(loaded.Studies, differs) {
		s.display.Notef("the spec sweeps over datasets; this is the first")
	}
	data, err := s.workspace.Load(ctx, source)
	if err != nil {
		return nil, loaded.LocateFor(loaded.Studies[0], err)
	}
	return data.Dataset, nil
}

// source says how to read a dataset that has no spec.
func (r DataRequest) source() (readers.Source, error) {
	source, err := readers.Discover(r.Name)
	if err != nil {
		return source, err
	}
	source, err = source.With(r.Sets)
	if err != nil {
		return source, err
	}
	return source.Anchor(realPath(".")).WithStdin()
}

func isYAML(path string) bool {
	return slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(filepath.Ext(path)))
}
