package experiment

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/linklab/linklab/plugins/sdk/wire"
	"github.com/linklab/linklab/registry/plugins"
)

// slowToCheck notes whether two checks were ever under way at once.
type slowToCheck struct {
	*fakePlugins
	checking atomic.Int32
	crowded  atomic.Bool
}

func (s *slowToCheck) Check(context.Context, plugins.Command, *wire.CheckRequest) (*wire.CheckReply, error) {
	if s.checking.Add(1) > 1 {
		s.crowded.Store(true)
	}
	defer s.checking.Add(-1)
	time.Sleep(5 * time.Millisecond)
	return &wire.CheckReply{}, nil
}

func TestSearchesSideBySideStartNoProcessEach(t *testing.T) {
	e, fake := prepare(t, "protocol: {baseline: false, split: {repeats: 4, valid: 0.2}}\nextractor: probe\n"+
		"sweep: {search: {trials: 3, extractor.params.knows: [a, b, c]}}")
	caller, chooser := &slowToCheck{fakePlugins: fake}, e.newChooser()
	e.Caller = caller
	var repeats sync.WaitGroup
	for repeat := range 4 {
		repeats.Go(func() {
			if c := chooser.choose(t.Context(), e.Studies[0], repeat); c.err != nil || len(c.attempts) != 3 {
				t.Errorf("repeat %d has %d trials (%v)", repeat, len(c.attempts), c.err)
			}
		})
	}
	if repeats.Wait(); caller.crowded.Load() {
		t.Error("plugins were asked side by side")
	}
}
