package tracking

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/orchestrator/record"
)

const syncTimeout = 30 * time.Second

// What Sync did with a record.
const (
	Logged   = "logged"
	UpToDate = "up to date"
	NoServer = "no server"
	Failed   = "failed"
)

// Outcome is what became of one record.
type Outcome struct {
	Run    string `json:"run"`
	Status string `json:"status"`
	Link   string `json:"link,omitempty"`
	Error  string `json:"error,omitempty"`
}

// Target overrides where records go.
type Target struct{ URI, Experiment string }

// targetOf reads where a record's spec wanted it to go.
func targetOf(r *record.Record) (Target, error) {
	var spec struct{ Tracking Target }
	data, err := os.ReadFile(filepath.Join(r.Dir, record.SpecFile))
	if err == nil {
		err = yaml.Unmarshal(data, &spec)
	}
	if errors.Is(err, os.ErrNotExist) {
		err = nil
	}
	return spec.Tracking, err
}

// Sync logs what the servers lack of some records. A record goes to the override, or else to the
// server of its spec, of the environment, or that it was first meant for.
func Sync(
	ctx context.Context, records []*record.Record, override Target, notef func(string, ...any),
) ([]Outcome, error) {
	if _, _, err := parse(override.URI); err != nil && override.URI != "" {
		return nil, problem.New("--uri: %v", err)
	}
	outcomes := []Outcome{}
	s := syncer{override: override, hanging: map[string]error{}, notef: notef}
	for _, r := range records {
		outcome, err := s.sync(ctx, r)
		if err != nil {
			outcome.Status, outcome.Error = Failed, err.Error()
		}
		outcome.Run = r.Run
		outcomes = append(outcomes, outcome)
	}
	return outcomes, ctx.Err()
}

type syncer struct {
	override Target
	brief    bool             // it waits as little as a run does
	hanging  map[string]error // the servers that are not waited for again
	notef    func(string, ...any)
}

func (s syncer) sync(ctx context.Context, r *record.Record) (Outcome, error) {
	own, err := targetOf(r)
	environment, _ := URI("")
	uri := cmp.Or(s.override.URI, own.URI, environment, r.Tracking)
	if err != nil || uri == "" {
		return Outcome{Status: NoServer}, err
	}
	timeout := syncTimeout
	if s.brief {
		timeout = runTimeout
	}
	m, err := newMirror(r, uri, cmp.Or(s.override.Experiment, own.Experiment), timeout, s.notef)
	if err != nil {
		return Outcome{}, err
	}
	defer m.http.HTTPClient.CloseIdleConnections()
	if s.brief {
		var stop func()
		ctx, stop = m.briefly(ctx)
		defer stop()
	}
	if err := s.hanging[m.address]; err != nil {
		return Outcome{}, err
	}
	changed, err := m.persist(ctx, r)
	switch {
	case err != nil:
		err = fmt.Errorf("%s: %w", m.address, err)
		if timedOut(err) {
			s.hanging[m.address] = err
		}
		return Outcome{}, err
	case changed:
		return Outcome{Status: Logged, Link: m.link(ctx)}, nil
	}
	return Outcome{Status: UpToDate, Link: m.link(ctx)}, nil
}

// Attach adds the report in a record's folder to its MLflow run, if the record was meant for a
// server. Like a run, it waits only briefly.
func Attach(ctx context.Context, r *record.Record, notef func(string, ...any)) {
	if r.Tracking == "" {
		return
	}
	s := syncer{override: Target{URI: r.Tracking}, brief: true, hanging: map[string]error{}, notef: notef}
	if _, err := s.sync(ctx, r); err != nil {
		notef("MLflow does not have the report: %v. `linklab sync` catches up.", err)
	}
}
