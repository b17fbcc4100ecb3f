package stages

import (
	"context"
	"os"
	"path/filepath"

	"github.com/linklab/linklab/orchestrator/engine/cache"
	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/registry/datasets"
	"github.com/linklab/linklab/registry/datasets/readers"
)

type datasetArgs struct {
	Source  readers.Source
	Content string
}

func (a datasetArgs) cacheIdentity() any { return a.Content }

// Dataset reads a source whose files and settings hash to content.
func Dataset(source readers.Source, content string) *runner.Stage {
	s := newStage(KindDataset, "", datasetArgs{source, content}, nil)
	s.OnDriver, s.Parallel = true, true
	return s
}

func (j *job) readDataset(ctx context.Context, args datasetArgs) error {
	options := readers.Options{Threads: j.Threads, Notef: j.Report.Logf}
	dataset, err := readers.Load(ctx, args.Source, options)
	if err != nil {
		return err
	}
	return dataset.Write(j.Output)
}

// datasetInputs leaves out the summary, whose checksums change with the order of the input's lines.
func datasetInputs(dataset *runner.Stage) inputs {
	return inputs{"schema": dataset.Part("schema"), "data": dataset.Part("data")}
}

func (j *job) dataset() (*datasets.Dataset, error) {
	return j.worker.Open(filepath.Dir(j.Inputs["data"]))
}

// Open maps the output of a dataset stage, once for all stages of the process.
func (w *Worker) Open(dir string) (*datasets.Dataset, error) {
	info, err := os.Stat(dir)
	if err != nil {
		return nil, err
	}
	// An entry that was damaged and made again has the same path, but another time.
	key := cache.Stamp{Path: dir, Modified: info.ModTime().UnixNano()}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.datasets[key] == nil {
		dataset, err := datasets.Open(dir)
		if err != nil {
			return nil, err
		}
		if w.datasets == nil {
			w.datasets = map[cache.Stamp]*datasets.Dataset{}
		}
		w.datasets[key] = dataset
	}
	return w.datasets[key], nil
}
