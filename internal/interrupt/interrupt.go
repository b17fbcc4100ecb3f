// Package interrupt ends a cancelled command in time, whatever it is computing.
//
// A command first gets a moment to return as usual. After that it is overdue: [Await] gives up on its work, and [Run]
// waits only for what called [Hold], does the clean-up that was left with [Defer], and returns. The process must then
// exit, since the work goes on.
package interrupt

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"
)

// grace leaves most of a second for a partial record and the clean-up.
const grace = 300 * time.Millisecond

var errOverdue = errors.New("it did not stop in time")

type state struct {
	overdue chan struct{}
	held    sync.RWMutex
	mu      sync.Mutex
	pending []*func()
	// waiting has a channel for each call of Await. A select on overdue would keep testing/synctest from ever seeing
	// the caller blocked.
	waiting sync.Map
}

var process = &state{overdue: make(chan struct{})}

// Run gives the error of command, or the cause of the context's end if command is overdue.
func Run(ctx context.Context, command func() error) error {
	ended := make(chan error, 1)
	go func() { ended <- command() }()
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
	}
	select {
	case err := <-ended:
		return err
	case <-time.After(grace):
	}
	close(process.overdue)
	for givenUp := range process.waiting.Range {
		close(givenUp.(chan struct{}))
	}
	process.held.Lock()
	for cleanUp := oldest(); cleanUp != nil; cleanUp = oldest() {
		cleanUp()
	}
	return context.Cause(ctx)
}

func oldest() func() {
	process.mu.Lock()
	defer process.mu.Unlock()
	if len(process.pending) == 0 {
		return nil
	}
	return *process.pending[0]
}

// Defer gives a function to defer in place of cleanUp. If the command is overdue, cleanUp runs beside it. It runs once.
func Defer(cleanUp func()) func() {
	s, own := process, new(func())
	*own = sync.OnceFunc(func() {
		cleanUp()
		s.mu.Lock()
		defer s.mu.Unlock()
		s.pending = slices.DeleteFunc(s.pending, func(other *func()) bool { return other == own })
	})
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pending = append(s.pending, own)
	return *own
}

// Hold keeps the process alive until release is called. It is for work that must not be cut, and that heeds its context
// or is brief. Holds do not nest.
func Hold() (release func()) {
	process.held.RLock()
	return process.held.RUnlock
}

// Overdue reports whether the command's time is up.
func Overdue() bool {
	select {
	case <-process.overdue:
		return true
	default:
		return false
	}
}

// Await gives the result of work, or an error as soon as the command is overdue.
func Await[T any](work func() (T, error)) (none T, _ error) {
	givenUp := make(chan struct{})
	process.waiting.Store(givenUp, nil)
	defer process.waiting.Delete(givenUp)
	if Overdue() {
		return none, errOverdue
	}
	var result T
	ended := make(chan error, 1)
	go func() {
		var err error
		result, err = work()
		ended <- err
	}()
	select {
	case err := <-ended:
		return result, err
	case <-givenUp:
		return none, errOverdue
	}
}
