package conformance

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"

	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/wire"
)

// resumes takes one fit through two stops and an interruption, each time in a new process. The shares are odd ones,
// so that they fall within epochs.
func (h *harness) resumes() error {
	if !h.plugin.Resumable {
		return nil
	}
	r := resumption{harness: h}
	for _, share := range []float64{0.137, 0.611} {
		if err := r.stopAt(share); err != nil {
			return fmt.Errorf("stopped at %.0f%% of its training: %w", 100*share, err)
		}
	}
	if err := r.interrupt(); err != nil {
		return err
	}
	if r.latest == "" {
		return errors.New("it saved no checkpoint, neither where it was to stop nor when one was due")
	}
	return r.inFreshProcess(func(fresh *harness) error {
		if h.threadsAgree {
			fresh.threads = 3 // the call that resumes may get other cores
		}
		return fresh.refitAgrees(r.request(fresh, 0, math.MaxInt32), "stopped and resumed")
	})
}

// resumption is a fit that goes on from call to call.
type resumption struct {
	*harness
	// latest is the checkpoint that was announced last.
	latest string
}

func (r *resumption) request(h *harness, stopAt, interval float64) *wire.FitRequest {
	request := h.fitRequest()
	request.Checkpoints = &wire.Checkpoints{Dir: h.disk.empty(), Resume: r.latest, Interval: interval, StopAt: stopAt}
	return request
}

// fit notes the call's checkpoints, and cancels it after the most that it may save.
func (r *resumption) fit(request *wire.FitRequest, most int) error {
	ctx, cancel := context.WithCancel(r.ctx)
	defer cancel()
	err := r.inFreshProcess(func(fresh *harness) error {
		return fresh.processes.Fit(ctx, r.plugin.Command, request, func(event sdk.Event) {
			if event.Checkpoint == "" || most == 0 {
				return
			}
			r.latest = filepath.Join(request.Checkpoints.Dir, event.Checkpoint)
			r.disk.watch("a checkpoint", r.latest)
			if most--; most == 0 {
				cancel()
			}
		})
	})
	if most == 0 {
		return nil
	}
	return err
}

func (r *resumption) stopAt(share float64) error {
	request := r.request(r.harness, share, math.MaxInt32)
	if err := r.fit(request, math.MaxInt); err != nil {
		return err
	}
	_, err := r.ask(request.Call.Output, r.testPairs())
	return err
}

func (r *resumption) interrupt() error {
	const afterCheckpoints = 3
	return r.fit(r.request(r.harness, 0, 0), afterCheckpoints)
}
