package app

import (
	"slices"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/orchestrator/record"
)

// LogsRequest asks for what the plugins of a run printed.
type LogsRequest struct {
	// Run is empty for the latest, and Method for all.
	Run, Method string
	// Repeat and Trial are negative for all.
	Repeat, Trial int
	OnlyFailed    bool
}

// Log is what one stage printed, and why it failed if it did.
type Log struct {
	Method    string         `json:"method"`
	Condition map[string]any `json:"condition"`
	record.Log
	Printed string `json:"printed"`
	Error   string `json:"error,omitempty"`
}

// Logs hands over the logs one by one, as all of them together may be large. The run need not have ended.
func (a *App) Logs(request LogsRequest, each func(Log) error) error {
	r, err := record.FindWithPartial(a.runsDir(), request.Run)
	if err != nil {
		return err
	}
	var methods []string
	for _, result := range r.Results {
		methods = append(methods, result.Method)
	}
	if request.Method != "" && !slices.Contains(methods, request.Method) {
		return problem.New("%s", problem.Unknown("method", request.Method, slices.Compact(methods)))
	}
	listed, err := r.Logs()
	if err != nil {
		return err
	}
	found := false
	for _, l := range listed {
		result := r.Results[l.Result]
		log := Log{Method: result.Method, Condition: result.Condition, Log: l}
		if !request.covers(log) {
			continue
		}
		log.Printed, log.Error, err = r.ReadLog(l)
		if err == nil && (log.Error != "" || !request.OnlyFailed) {
			found, err = true, each(log)
		}
		if err != nil {
			return err
		}
	}
	if !found {
		a.Notef("the run %s has no such logs", r.Run)
	}
	return nil
}

func (r LogsRequest) covers(l Log) bool {
	return (r.Method == "" || r.Method == l.Method) &&
		(r.Repeat < 0 || r.Repeat == l.Repeat) && (r.Trial < 0 || r.Trial == l.Trial)
}
