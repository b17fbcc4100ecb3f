package tracking

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/linklab/linklab/orchestrator/compare"
	"github.com/linklab/linklab/orchestrator/record"
)

const (
	parentTag      = "mlflow.parentRunId"
	descriptionTag = "mlflow.note.content"
	reportTag      = "linklab.report" // when the attached report was written
	parallelRuns   = 4

	experimentIDVariable = "MLFLOW_EXPERIMENT_ID"
)

// mirror keeps the MLflow runs of one fingerprint in step with its record.
type mirror struct {
	*client
	// givenID, unless empty, stands in place of experimentName.
	experimentName, givenID, fingerprint string
	started                              time.Time
	notef                                func(string, ...any)

	experimentID string
	mutex        sync.Mutex
	runs         map[string]*run // by place
	created      bool            // since the last look at the server
}

func newMirror(
	r *record.Record, uri, experiment string, timeout time.Duration, notef func(string, ...any),
) (*mirror, error) {
	c, err := newClient(uri, timeout)
	named := cmp.Or(experiment, os.Getenv("MLFLOW_EXPERIMENT_NAME"))
	m := &mirror{
		client: c, experimentName: cmp.Or(named, r.Name, "linklab"),
		fingerprint: legal(cmp.Or(r.Fingerprint, r.Run)), started: r.Started, notef: notef,
	}
	if named == "" {
		m.givenID = os.Getenv(experimentIDVariable)
	}
	return m, err
}

func (m *mirror) findExperiment(ctx context.Context) (string, error) {
	if m.givenID == "" {
		return m.experiment(ctx, m.experimentName)
	}
	id, err := m.liveExperiment(ctx, "experiments/get", url.Values{"experiment_id": {m.givenID}})
	if err != nil {
		return "", fmt.Errorf("%s: %w", experimentIDVariable, err)
	}
	return id, nil
}

// look finds the experiment's own run, or all runs. MLflow cannot create a run only if it is absent,
// so two writers may each make one: the older stays, and look reports whether it replaces one of ours.
func (m *mirror) look(ctx context.Context, all bool) (replaced bool, err error) {
	if m.experimentID == "" {
		id, err := m.findExperiment(ctx)
		if err != nil {
			return false, err
		}
		m.experimentID = id
	}
	filter := fmt.Sprintf("tags.`%s` = '%s'", fingerprintTag, m.fingerprint)
	if !all {
		filter += fmt.Sprintf(" AND tags.`%s` = '%s'", placeTag, rootPlace)
	}
	runs, err := m.search(ctx, m.experimentID, filter)
	if err != nil {
		return false, err
	}
	before := m.runs
	m.runs, m.created = map[string]*run{}, false
	for _, r := range runs {
		place := r.tag(placeTag)
		if first := m.runs[place]; first == nil {
			m.runs[place] = r
			replaced = replaced || before[place] != nil && before[place].Info.ID != r.Info.ID
		} else if first.Info.ID != r.Info.ID {
			err = errors.Join(err, m.post(ctx, "runs/delete", map[string]any{"run_id": r.Info.ID}, nil))
		}
	}
	return replaced, err
}

func (m *mirror) runAt(place string) *run {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return m.runs[place]
}

// open gives an entry's run, which it creates, after its parent's, if the last look found none.
func (m *mirror) open(ctx context.Context, e *entry) (*run, error) {
	if r := m.runAt(e.Place); r != nil {
		return r, nil
	}
	tags := map[string]string{fingerprintTag: m.fingerprint, placeTag: e.Place}
	if e.parent != nil {
		parent, err := m.open(ctx, e.parent)
		if err != nil {
			return nil, err
		}
		tags[parentTag] = parent.Info.ID
	}
	r, err := m.create(ctx, m.experimentID, e.Name, m.started, tags)
	if err != nil {
		return nil, err
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.runs[e.Place], m.created = r, true
	return r, nil
}

// mark is the digest of all that an entry's run should hold.
func (m *mirror) mark(e *entry) string {
	if e.parent == nil {
		return digest(e)
	}
	return digest(e, m.runAt(e.parent.Place).Info.ID)
}

func (r *run) complete() bool {
	return r != nil && r.tag(loggedTag) != "" && (r.Info.Status == finished || r.Info.Status == failed)
}

// holds reports whether the server has all of an entry, or a success where the entry has a failure.
func (m *mirror) holds(e *entry) bool {
	r := m.runAt(e.Place)
	return r.complete() && (r.Info.Status == e.Status && r.tag(loggedTag) == m.mark(e) ||
		r.Info.Status == finished && e.Status == failed)
}

// update brings the server up to a record, and reports whether it lacked anything.
func (m *mirror) update(ctx context.Context, r *record.Record) (changed bool, err error) {
	root := entriesOf(r)
	if _, err := m.look(ctx, false); err != nil {
		return false, err
	}
	changed = !m.holds(root)
	if changed {
		var table strings.Builder
		if compare.Print(&table, "markdown", r) == nil && storedText(table.String()) == table.String() {
			root.about[descriptionTag] = table.String()
		}
		if err := m.writeTree(ctx, root, r.Dir); err != nil {
			return false, err
		}
	}
	attached, err := m.attachReport(ctx, r.Dir)
	return changed || attached, err
}

// writeTree writes the experiment's own run last, so that it vouches for all below it.
func (m *mirror) writeTree(ctx context.Context, root *entry, dir string) error {
	if _, err := m.look(ctx, true); err != nil {
		return err
	}
	for again := true; again; {
		r, err := m.open(ctx, root)
		if err == nil {
			err = m.logInputs(ctx, r, root.datasets) // first here: children would race to register them
		}
		if err == nil {
			err = m.writeChildren(ctx, root)
		}
		again = false
		if err == nil && m.created {
			again, err = m.look(ctx, true)
		}
		if err == nil && m.runAt(rootPlace) == nil {
			err = errors.New("the run was deleted while it was being logged")
		}
		if err != nil {
			return err
		}
	}
	r := m.runAt(rootPlace)
	for _, name := range []string{record.SpecFile, record.File} {
		if err := m.attach(ctx, r, filepath.Join(dir, name)); err != nil {
			// The run has ended all the same. Without its mark, the next attempt takes it up.
			return cmp.Or(m.logEntry(ctx, r, root, map[string]string{}), m.setStatus(ctx, r, root.Status), err)
		}
	}
	return m.write(ctx, root)
}

// attach uploads a file, if there is one and the server takes it.
func (m *mirror) attach(ctx context.Context, r *run, path string) error {
	err := m.upload(ctx, r, path)
	if errors.Is(err, errDeclined) {
		m.notef("MLflow: %v", err)
	} else if !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return nil
}

// writeChildren writes the tree level by level. After a failure it starts no more calls, but waits
// for those under way: one that it dropped could still create a run after the next look.
func (m *mirror) writeChildren(ctx context.Context, root *entry) error {
	for level := root.Children; len(level) > 0; {
		group, healthy := errgroup.WithContext(ctx)
		group.SetLimit(parallelRuns)
		var next []*entry
		for _, e := range level {
			next = append(next, e.Children...)
			if !m.holds(e) {
				group.Go(func() error {
					if healthy.Err() != nil {
						return ctx.Err()
					}
					return m.write(ctx, e)
				})
			}
		}
		if err := group.Wait(); err != nil {
			return err
		}
		level = next
	}
	return nil
}

func (m *mirror) write(ctx context.Context, e *entry) error {
	r, err := m.open(ctx, e)
	if err != nil {
		return err
	}
	tags := map[string]string{loggedTag: m.mark(e)}
	if e.parent != nil {
		tags[parentTag] = m.runAt(e.parent.Place).Info.ID
		if err := m.logInputs(ctx, r, e.datasets); err != nil {
			return err
		}
	}
	if err := m.logEntry(ctx, r, e, tags); err != nil {
		return err
	}
	return m.setStatus(ctx, r, e.Status)
}

// writeLive writes what a candidate has so far. It leaves no mark, so the record's entry is written over it.
func (m *mirror) writeLive(ctx context.Context, e *entry) error {
	r, err := m.open(ctx, e)
	if err != nil || r.complete() {
		return err
	}
	if err := m.logEntry(ctx, r, e, map[string]string{}); err != nil || !e.ended() {
		return err
	}
	r.Info.Status = e.Status
	return m.setStatus(ctx, r, e.Status)
}

// logEntry sends an entry's params, metrics and tags, with some more tags.
func (m *mirror) logEntry(ctx context.Context, r *run, e *entry, tags map[string]string) error {
	maps.Copy(tags, e.Tags)
	if r.tag(errorTag) != "" {
		tags[errorTag] = ""
	}
	maps.Copy(tags, e.about)
	// A param cannot be changed, and an attempt to would lose the whole batch.
	params := slices.DeleteFunc(pairsOf(e.Params), func(p pair) bool {
		_, present := valueOf(r.Data.Params, p.Key)
		return present
	})
	return m.log(ctx, r, params, missingMetrics(r, e), pairsOf(tags))
}

// attachReport uploads the record's report, if it has one that is newer than the server's.
func (m *mirror) attachReport(ctx context.Context, dir string) (bool, error) {
	path, r := filepath.Join(dir, record.ReportFile), m.runAt(rootPlace)
	attached, _ := strconv.ParseInt(r.tag(reportTag), 10, 64)
	info, err := os.Stat(path)
	if err != nil || info.ModTime().UnixMilli() <= attached {
		return false, nil
	}
	if err := m.attach(ctx, r, path); err != nil {
		return false, err
	}
	return true, m.log(ctx, r, nil, nil, []pair{{reportTag, fmt.Sprint(info.ModTime().UnixMilli())}})
}

// persist is update with a few more attempts after faults that may pass. Each starts with a look,
// since a call that seemed to fail may have created its run.
func (m *mirror) persist(ctx context.Context, r *record.Record) (changed bool, err error) {
	const attempts, pause = 4, 200 * time.Millisecond
	for attempt := 1; ; attempt++ {
		changed, err = m.update(ctx, r)
		if err != nil && ctx.Err() != nil {
			return false, context.Cause(ctx)
		}
		if err == nil || attempt == attempts || !mayPass(err) {
			return changed, err
		}
		select {
		case <-time.After(time.Duration(attempt) * pause):
		case <-ctx.Done():
			return false, err
		}
	}
}

// errSlow is why a command stops waiting for the server.
var errSlow = errors.New("the server is slow, or limits the rate of calls")

// briefly ends its context after the time of one call. Each answer adds a little to that, so that a quick server gets
// all of a large sweep, while a slow one holds up no command.
func (m *mirror) briefly(ctx context.Context) (context.Context, func()) {
	const perAnswer = 60 * time.Millisecond
	ctx, cancel := context.WithCancelCause(ctx)
	began, before := time.Now(), m.answered.Load()
	go func() {
		for left := m.timeout; left > 0; {
			select {
			case <-ctx.Done():
				return
			case <-time.After(left):
				left = m.timeout + time.Duration(m.answered.Load()-before)*perAnswer - time.Since(began)
			}
		}
		cancel(errSlow)
	}()
	return ctx, func() { cancel(nil) }
}

// link is the page of the experiment's own run. Under --static-prefix, the server does not tell where its pages are.
func (m *mirror) link(ctx context.Context) string {
	page := fmt.Sprintf("/#/experiments/%s/runs/%s", legal(m.experimentID), legal(m.runAt(rootPlace).Info.ID))
	if m.workspace != "" {
		page += "?workspace=" + url.QueryEscape(m.workspace)
	}
	refused, ok := errors.AsType[*refusal](m.do(ctx, http.MethodHead, m.address+"/", nil, nil))
	if ok && refused.status == http.StatusNotFound {
		return page + ", after the address at which you open MLflow"
	}
	return m.address + page
}
