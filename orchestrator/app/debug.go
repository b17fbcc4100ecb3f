package app

import (
	"context"

	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/experiment"
)

// DebugRequest asks for one trial of a spec to be run with its plugins in the foreground.
type DebugRequest struct {
	Target
	experiment.DebugOptions
}

// DebugResult is the figures of the trial on its validation rows.
type DebugResult struct {
	Method string         `json:"method"`
	Valid  metrics.Values `json:"valid"`
}

// Debug gives the plugins this process's standard streams. It scores no test row, and stores no record.
func (a *App) Debug(ctx context.Context, request DebugRequest) (DebugResult, error) {
	// One stage at a time, so that no other writes over a prompt, or waits at the same fault.
	request.Options.Jobs = 1
	s, err := a.open(request.Options)
	if err != nil {
		return DebugResult{}, err
	}
	defer s.close()
	e, err := s.prepare(ctx, request.Name)
	if err != nil {
		return DebugResult{}, err
	}
	study, err := e.One(request.Method)
	if err != nil {
		return DebugResult{}, err
	}
	s.display.Close()
	valid, err := e.Debug(ctx, study, request.DebugOptions)
	return DebugResult{study.Method, valid}, err
}
