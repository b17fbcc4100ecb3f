package app

import (
	"cmp"
	"context"
	"os"
	"runtime"
	"sync"

	"github.com/dustin/go-humanize"

	"github.com/linklab/linklab/internal/interrupt"
	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/orchestrator/engine/progress"
	"github.com/linklab/linklab/orchestrator/experiment"
	"github.com/linklab/linklab/orchestrator/host"
	"github.com/linklab/linklab/orchestrator/spec"
)

// DefaultCacheSize caps the cache unless LINKLAB_CACHE_SIZE is set.
const DefaultCacheSize = "20GB"

// Options are part of every request that may run stages.
type Options struct {
	// Sets change keys of the spec, each as key=value.
	Sets []string
	// Jobs is the number of cores; 0 means all.
	Jobs int
}

func (a *App) budget(o Options) (b experiment.Budget, err error) {
	if o.Jobs < 0 {
		return b, problem.New("--jobs is a number of cores, not %d", o.Jobs)
	}
	b.Cores = cmp.Or(o.Jobs, runtime.GOMAXPROCS(0))
	b.Memory, err = a.memory()
	if err != nil {
		return b, err
	}
	b.CheckpointEvery, err = host.Duration("LINKLAB_CHECKPOINT_EVERY")
	if err != nil {
		return b, err
	}
	b.CacheSize, err = cacheSize()
	return b, err
}

func cacheSize() (int64, error) {
	return parseBytes("LINKLAB_CACHE_SIZE", cmp.Or(os.Getenv("LINKLAB_CACHE_SIZE"), DefaultCacheSize))
}

// session is the workspace as one request has it open, with its progress display.
type session struct {
	workspace *experiment.Workspace
	display   *progress.Display
	sets      []string
	close     func()
}

func (a *App) open(options Options) (*session, error) {
	budget, err := a.budget(options)
	if err != nil {
		return nil, err
	}
	display := progress.Show(a.Messages)
	workspace, err := experiment.OpenWorkspace(a.Workspace, budget, display.Notef)
	if err != nil {
		display.Close()
		return nil, err
	}
	workspace.Runner.Observer = display
	s := &session{workspace: workspace, display: display, sets: options.Sets}
	s.close = interrupt.Defer(s.tidy)
	return s, nil
}

func (s *session) tidy() {
	s.display.Close()
	if s.workspace.Cache.ReadOnly() && s.workspace.Runner.Counts().Run > 0 {
		s.display.Notef("the workspace is read-only, so its cache keeps nothing of what was computed")
	}
	if err := s.workspace.Close(); err != nil {
		s.display.Notef("the cache could not be tidied: %v", err)
	}
}

func parseBytes(what, size string) (int64, error) {
	bytes, err := humanize.ParseBytes(size)
	if err != nil || int64(bytes) < 0 {
		return 0, problem.New("%s is a size such as 16GB, not %q", what, size)
	}
	return int64(bytes), nil
}

// prepare reads a spec and its data.
func (s *session) prepare(ctx context.Context, file string) (*experiment.Experiment, error) {
	// The plugin process starts while the spec is parsed. Load asks again, and gets any error.
	var starting sync.WaitGroup
	starting.Go(func() { _, _ = s.workspace.Plugins.Builtins(ctx) })
	defer starting.Wait()
	loaded, err := spec.Load(ctx, file, s.sets, s.workspace.Plugins)
	if err != nil {
		return nil, err
	}
	return s.workspace.Prepare(ctx, loaded)
}
