package interrupt

import (
	"context"
	"errors"
	"io"
	"slices"
	"testing"
)

func TestAStuckCommandIsLeftBehindAfterItsCleanUp(t *testing.T) {
	process = &state{overdue: make(chan struct{})}
	ctx, cancel := context.WithCancelCause(t.Context())
	stuck := func() (int, error) {
		cancel(io.EOF)
		<-t.Context().Done()
		return 0, nil
	}
	var done []string
	err := Run(ctx, func() error {
		Defer(func() { done = append(done, "an earlier file") })()
		defer Defer(func() { done = append(done, "plugins") })()
		defer Defer(func() { done = append(done, "a cut file") })()
		release := Hold()
		if _, err := Await(stuck); err != nil && Overdue() {
			done = append(done, "the record")
		}
		release()
		_, err := stuck()
		return err
	})
	want := []string{"an earlier file", "the record", "plugins", "a cut file"}
	if !errors.Is(err, io.EOF) || !slices.Equal(done, want) {
		t.Errorf("it ends with %v, after %q", err, done)
	}
}

func TestACommandThatEndsGivesItsOwnResult(t *testing.T) {
	process = &state{overdue: make(chan struct{})}
	var got int
	err := Run(t.Context(), func() (err error) {
		got, err = Await(func() (int, error) { return 7, io.EOF })
		return err
	})
	if got != 7 || !errors.Is(err, io.EOF) || Overdue() {
		t.Errorf("it gives %d and %v", got, err)
	}
}
