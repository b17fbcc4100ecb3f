package tracking

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/plugins/sdk"
)

const (
	// runTimeout bounds each call during a run, and so the delay that a slow server causes.
	runTimeout = 4 * time.Second
	// abortTimeout keeps Ctrl-C quick.
	abortTimeout = 500 * time.Millisecond
	noticeAfter  = 5 * time.Second
	flushEvery   = time.Second
	// mostWaiting points and trials are kept; the record has the trials and the winners' curves in any case.
	mostWaiting = 1 << 16
)

// Session logs a run while it computes. Nothing that goes wrong in it fails the run.
// The zero Session does nothing.
type Session struct {
	mirror *mirror
	root   *entry
	points chan livePoint
	trials chan liveTrial
	// stop asks the goroutine to end after its last points, cancel at once; it closes done.
	stop, done chan struct{}
	cancel     context.CancelFunc
	// fault is why the goroutine last failed, or nil if it has since found the server's runs.
	fault error
	ended bool
}

type livePoint struct {
	result, candidate, repeat int
	sdk.Point
}

type liveTrial struct {
	result int
	record.Trial
}

// Start begins to log a record that has its results laid out, but no figures yet. specURI and
// experiment are the spec's, and may be empty.
func Start(ctx context.Context, r *record.Record, specURI, experiment string, notef func(string, ...any)) *Session {
	uri := cmp.Or(specURI, os.Getenv(uriVariable))
	if uri == "" {
		return &Session{}
	}
	m, err := newMirror(r, uri, experiment, runTimeout, notef)
	if err != nil {
		if errors.Is(err, errNotHTTP) { // the spec's address has been checked
			err = fmt.Errorf("%s is %w", uriVariable, err)
		}
		notef("MLflow: nothing is logged: %v", err)
		return &Session{}
	}
	s := &Session{
		mirror: m, root: entriesOf(r),
		points: make(chan livePoint, mostWaiting), trials: make(chan liveTrial, mostWaiting),
		stop: make(chan struct{}), done: make(chan struct{}),
	}
	ctx, s.cancel = context.WithCancel(ctx)
	go s.follow(ctx)
	return s
}

// Point adds to a learning curve, whose name is as in the record. It never blocks.
func (s *Session) Point(result, candidate, repeat int, p sdk.Point) {
	select {
	case s.points <- livePoint{result, candidate, repeat, p}:
	default:
	}
}

// Trial logs a trial that has ended. It never blocks.
func (s *Session) Trial(result int, t record.Trial) {
	select {
	case s.trials <- liveTrial{result, t}:
	default:
	}
}

// follow shows the run as running, and sends the curves as they grow and the trials as they end.
func (s *Session) follow(ctx context.Context) {
	defer close(s.done)
	ticker := time.NewTicker(flushEvery)
	defer ticker.Stop()
	s.fault = s.begin(ctx)
	for stopping := false; !stopping; {
		select {
		case <-ctx.Done():
			return
		case <-s.stop:
		case <-ticker.C:
		}
		stopping = s.stopping()
		if s.fault != nil && !stopping && len(s.points)+len(s.trials) > 0 {
			s.fault = s.begin(ctx)
		}
		if s.fault != nil || s.mirror.runAt(rootPlace).complete() {
			continue
		}
		s.fault = s.flushPoints(ctx)
		if s.fault == nil {
			s.fault = s.flushTrials(ctx)
		}
	}
}

func (s *Session) stopping() bool {
	select {
	case <-s.stop:
		return true
	default:
		return false
	}
}

func (s *Session) begin(ctx context.Context) error {
	m := s.mirror
	if _, err := m.look(ctx, false); err != nil || m.runAt(rootPlace).complete() {
		return err
	}
	if r := m.runAt(rootPlace); r != nil {
		if _, err := m.look(ctx, true); err != nil {
			return err
		}
		return m.setStatus(ctx, r, running)
	}
	_, err := m.open(ctx, s.root)
	return err
}

// flushPoints sends the waiting points: to the candidate's run in a sweep, or else to the result's.
func (s *Session) flushPoints(ctx context.Context) error {
	waiting := map[*entry][]metric{}
	for range len(s.points) {
		p := <-s.points
		e := s.root.Children[p.result].candidate(p.repeat, p.candidate)
		if defined(p.Value) {
			waiting[e] = append(waiting[e], metric{Key: curveKey(p.Name, p.repeat), Value: p.Value, Step: p.Step})
		}
	}
	for e, points := range waiting {
		r, err := s.mirror.open(ctx, e)
		if err != nil {
			return err
		}
		for i := range points {
			points[i].Timestamp = r.Info.Started
		}
		if err := s.mirror.log(ctx, r, nil, points, nil); err != nil {
			return err
		}
	}
	return nil
}

// flushTrials sends the candidates whose trials have ended. Once the run has ended too, it leaves them to Finish.
func (s *Session) flushTrials(ctx context.Context) error {
	var changed []*entry
	for range len(s.trials) {
		t := <-s.trials
		if result := s.root.Children[t.result]; result.sweep != nil {
			e := result.candidate(t.Repeat, t.Number)
			e.addTrial(t.Trial)
			if !slices.Contains(changed, e) {
				changed = append(changed, e)
			}
		}
	}
	for _, e := range changed {
		if s.stopping() {
			break
		}
		if err := s.mirror.writeLive(ctx, e); err != nil {
			return err
		}
	}
	return nil
}

// Finish logs the committed record. If it cannot, it says so, and `sync` catches up later.
func (s *Session) Finish(ctx context.Context, r *record.Record) {
	if s.mirror == nil || s.ended {
		return
	}
	s.ended = true
	began, runs := time.Now(), 1+len(r.Results)
	for _, result := range entriesOf(r).Children {
		runs += len(result.Children)
	}
	slow := time.AfterFunc(noticeAfter, func() {
		s.mirror.notef("MLflow: still logging %d runs; the record is saved, and Ctrl-C leaves the rest to `linklab sync`",
			runs)
	})
	defer slow.Stop()
	ctx, cancel := s.mirror.briefly(ctx)
	defer cancel()
	context.AfterFunc(ctx, s.cancel)
	close(s.stop)
	<-s.done
	err := s.fault
	if waited := time.Since(began) > time.Second; !waited || !timedOut(err) { // one timeout is enough to wait for
		_, err = s.mirror.persist(ctx, r)
	}
	if err != nil {
		s.mirror.notef("MLflow at %s does not have all of this run: %v. The record is saved; `linklab sync` catches up.",
			s.mirror.address, err)
		return
	}
	s.mirror.notef("MLflow: %s", s.mirror.link(ctx))
}

// Abort marks the runs that are still open as killed. After Finish it does nothing.
func (s *Session) Abort() {
	if s.mirror == nil || s.ended {
		return
	}
	s.ended = true
	s.cancel()
	<-s.done
	ctx, cancel := context.WithTimeout(context.Background(), abortTimeout)
	defer cancel()
	if root := s.mirror.runAt(rootPlace); root == nil || root.complete() || s.mirror.setStatus(ctx, root, killed) != nil {
		return
	}
	for place, r := range s.mirror.runs {
		if place != rootPlace && r.Info.Status == running {
			_ = s.mirror.setStatus(ctx, r, killed) // the next run of the spec settles those that this misses
		}
	}
}
