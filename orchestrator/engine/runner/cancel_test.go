package runner

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
)

var errPruned = errors.New("pruned")

// getAside asks for a stage in the background, and returns when all goroutines are blocked.
func getAside(t *testing.T, r *Runner, s *Stage) (cancel func(), result <-chan error) {
	ctx, stop := context.WithCancelCause(t.Context())
	done := make(chan error, 1)
	go func() {
		_, err := r.Get(ctx, s)
		done <- err
	}()
	synctest.Wait()
	return func() { stop(errPruned) }, done
}

// holdNext makes the next run of a stage last until it is cancelled or released.
func (r *fixture) holdNext(label string) (release func()) {
	var held atomic.Bool
	released := make(chan struct{})
	r.before = func(ctx context.Context, w *Work) {
		if w.Label == label && !held.Swap(true) {
			select {
			case <-ctx.Done():
			case <-released:
			}
		}
	}
	return func() { close(released) }
}

func wantError(t *testing.T, result <-chan error, want error) {
	t.Helper()
	if err := <-result; !errors.Is(err, want) {
		t.Errorf("got the error %v, want %v", err, want)
	}
}

func TestACancelledStageRunsAgainForOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, observer := newFixture(t), &openStages{open: map[string]int{}}
		runner, shared := r.runner(2, 1), stage("shared", stage("data"))
		runner.Observer = observer
		r.holdNext("shared")
		a := stage("a", shared)
		cancelA, resultA := getAside(t, runner, a)
		_, resultB := getAside(t, runner, stage("b", shared))
		cancelA()
		wantError(t, resultA, errPruned)
		wantError(t, resultB, nil)
		_, resultA = getAside(t, runner, a)
		wantError(t, resultA, nil)
		if want := []string{"data", "shared", "shared", "b", "a"}; !slices.Equal(r.ran, want) {
			t.Errorf("ran %q, want %q", r.ran, want)
		}
		if runner.Counts() != (Counts{Run: 4}) || observer.open["join"] != 0 || runner.group("join").Load() != 0 {
			t.Errorf("counted %+v, with %v open", runner.Counts(), observer.open)
		}
	})
}

func TestACancelledRepairRunsAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, a := newFixture(t), stage("a")
		r.damage(a)
		runner := r.runner(1, 1)
		r.holdNext("a")
		cancel, result := getAside(t, runner, a)
		cancel()
		wantError(t, result, context.Canceled)
		_, result = getAside(t, runner, stage("b", a))
		wantError(t, result, nil)
	})
}

func TestACancelledCallerWaitsForNoOthersWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, long := newFixture(t), stage("long")
		runner, release := r.runner(1, 1), r.holdNext("long")
		_, resultLong := getAside(t, runner, long)
		for _, s := range []*Stage{long, stage("dependent", long), stage("queued")} {
			cancel, result := getAside(t, runner, s)
			cancel()
			wantError(t, result, errPruned)
		}
		release()
		wantError(t, resultLong, nil)
		if !slices.Equal(r.ran, []string{"long"}) {
			t.Errorf("ran %q", r.ran)
		}
	})
}
