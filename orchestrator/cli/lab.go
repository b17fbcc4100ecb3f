package cli

import (
	"context"
	"os"
	"runtime"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/orchestrator/engine/progress"
	"github.com/linklab/linklab/orchestrator/experiment"
	"github.com/linklab/linklab/orchestrator/spec"
	"github.com/linklab/linklab/registry/datasets"
	"github.com/linklab/linklab/registry/datasets/readers"
)

const defaultCacheSize = "20GB"

// labOptions are the flags of every command that may run stages.
type labOptions struct {
	sets   []string
	jobs   int
	memory string
}

func (o *labOptions) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&o.sets, "set", nil, "change a key of the spec, as `key=value`; may be repeated")
	cmd.Flags().IntVarP(&o.jobs, "jobs", "j", 0, "the number of cores to use (default: all)")
	cmd.Flags().StringVar(&o.memory, "memory", "", "the memory to use, such as 16GB (default: four fifths of the machine's)")
}

func (o labOptions) budget() (b experiment.Budget, err error) {
	if b.Cores = o.jobs; b.Cores < 0 {
		return b, problem.New("--jobs is a number of cores, not %d", o.jobs)
	} else if b.Cores == 0 {
		b.Cores = runtime.GOMAXPROCS(0)
	}
	if b.Memory = machineMemory() / 5 * 4; o.memory != "" {
		if b.Memory, err = parseBytes("--memory", o.memory); err != nil {
			return b, err
		}
	}
	b.CacheSize, err = cacheSize()
	return b, err
}

func machineMemory() int64 {
	total, _ := memlimit.FromSystem()
	if limit, err := memlimit.FromCgroup(); err == nil && limit > 0 {
		total = min(total, limit)
	}
	return int64(total)
}

func cacheSize() (int64, error) {
	size := os.Getenv("LINKLAB_CACHE_SIZE")
	if size == "" {
		size = defaultCacheSize
	}
	return parseBytes("LINKLAB_CACHE_SIZE", size)
}

func parseBytes(what, size string) (int64, error) {
	bytes, err := humanize.ParseBytes(size)
	if err != nil || int64(bytes) < 0 {
		return 0, problem.New("%s is a size such as 16GB, not %q", what, size)
	}
	return int64(bytes), nil
}

// session is a lab with its progress display.
type session struct {
	*experiment.Workspace
	display *progress.Display
	options labOptions
}

// withLab opens the workspace for the length of a command.
func (a *app) withLab(options labOptions, use func(*session) error) error {
	budget, err := options.budget()
	if err != nil {
		return err
	}
	display := progress.Show(a.stderr)
	defer display.Close()
	lab, err := experiment.OpenWorkspace(a.workspace, budget, display.Notef)
	if err != nil {
		return err
	}
	lab.Runner.Observer = display
	err = use(&session{lab, display, options})
	if closing := lab.Close(); closing != nil {
		display.Notef("the cache could not be tidied: %v", closing)
	}
	return err
}

// prepare reads a spec and its data.
func (s *session) prepare(ctx context.Context, file string) (*experiment.Experiment, error) {
	// The plugin process starts while the spec is parsed. Load asks again, and gets any error.
	var starting sync.WaitGroup
	starting.Go(func() { _, _ = s.Plugins.Builtins(ctx) })
	defer starting.Wait()
	loaded, err := spec.Load(ctx, file, s.options.sets, s.Plugins)
	if err != nil {
		return nil, err
	}
	return s.Prepare(ctx, loaded)
}

// loadDataset reads a dataset through the workspace's cache.
func (a *app) loadDataset(ctx context.Context, source readers.Source) (dataset *datasets.Dataset, err error) {
	err = a.withLab(labOptions{}, func(s *session) error {
		data, err := s.Load(ctx, source)
		if err == nil {
			dataset = data.Dataset
		}
		return err
	})
	return dataset, err
}
