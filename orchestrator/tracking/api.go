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
	"time"
)

// The states of a run.
const (
	running  = "RUNNING"
	finished = "FINISHED"
	failed   = "FAILED"
	killed   = "KILLED"
)

// pair is a param or a tag. MLflow silently drops values that are not strings.
type pair struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

func pairsOf(values map[string]string) []pair {
	pairs := []pair{}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		pairs = append(pairs, pair{key, values[key]})
	}
	return pairs
}

func valueOf(pairs []pair, key string) (string, bool) {
	if i := slices.IndexFunc(pairs, func(p pair) bool { return p.Key == key }); i >= 0 {
		return pairs[i].Value, true
	}
	return "", false
}

// metric is one point. MLflow keeps a point once, however often it gets all four fields alike.
type metric struct {
	Key       string  `json:"key"`
	Value     float64 `json:"value"`
	Timestamp int64   `json:"timestamp"`
	Step      int64   `json:"step"`
}

// run is a run as the server has it.
type run struct {
	Info struct {
		ID          string `json:"run_id"`
		Status      string `json:"status"`
		Started     int64  `json:"start_time"`
		ArtifactURI string `json:"artifact_uri"`
	} `json:"info"`
	Data struct {
		// Metrics has the latest point of each key. A value may be the string "NaN".
		Metrics []struct {
			Key   string `json:"key"`
			Value any    `json:"value"`
		} `json:"metrics"`
		Params []pair `json:"params"`
		Tags   []pair `json:"tags"`
	} `json:"data"`
}

func (r *run) tag(key string) string {
	value, _ := valueOf(r.Data.Tags, key)
	return value
}

// experiment gives the identifier of an experiment, which it creates if need be.
func (c *client) experiment(ctx context.Context, name string) (string, error) {
	find := func() (string, error) {
		return c.liveExperiment(ctx, "experiments/get-by-name", url.Values{"experiment_name": {name}})
	}
	id, err := find()
	if !refusedWith(err, "RESOURCE_DOES_NOT_EXIST") {
		return id, err
	}
	err = c.post(ctx, "experiments/create", map[string]any{"name": name}, nil)
	if err != nil && !refusedWith(err, "RESOURCE_ALREADY_EXISTS") {
		return "", err
	}
	return find()
}

func (c *client) liveExperiment(ctx context.Context, call string, query url.Values) (string, error) {
	var reply struct {
		Experiment struct {
			ID    string `json:"experiment_id"`
			Name  string `json:"name"`
			Stage string `json:"lifecycle_stage"`
		} `json:"experiment"`
	}
	err := c.get(ctx, call, query, &reply)
	if err == nil && reply.Experiment.Stage == "deleted" {
		err = fmt.Errorf("the experiment %q is deleted: restore it, or name another in tracking.experiment",
			reply.Experiment.Name)
	}
	return reply.Experiment.ID, err
}

// search lists the runs that match a filter, oldest first.
func (c *client) search(ctx context.Context, experiment, filter string) ([]*run, error) {
	var runs []*run
	request := map[string]any{
		"experiment_ids": []string{experiment}, "filter": filter, "max_results": 200,
		"order_by": []string{"attributes.start_time ASC"},
	}
	for {
		var page struct {
			Runs []*run `json:"runs"`
			Next string `json:"next_page_token"`
		}
		err := c.post(ctx, "runs/search", request, &page)
		runs = append(runs, page.Runs...)
		if err != nil || page.Next == "" {
			return runs, err
		}
		request["page_token"] = page.Next
	}
}

func (c *client) create(
	ctx context.Context, experiment, name string, started time.Time, tags map[string]string,
) (*run, error) {
	var reply struct {
		Run run `json:"run"`
	}
	request := map[string]any{
		"experiment_id": experiment, "run_name": name, "start_time": started.UnixMilli(), "tags": pairsOf(tags),
	}
	return &reply.Run, c.post(ctx, "runs/create", request, &reply)
}

func (c *client) setStatus(ctx context.Context, r *run, status string) error {
	request := map[string]any{"run_id": r.Info.ID, "status": status}
	if status != running {
		request["end_time"] = time.Now().UnixMilli()
	}
	return c.post(ctx, "runs/update", request, nil)
}

// log sends batches within MLflow's limits. The few tags go with the last, so they vouch for the rest.
func (c *client) log(ctx context.Context, r *run, params []pair, metrics []metric, tags []pair) error {
	const mostParams, mostMetrics = 100, 800
	for {
		p, m := min(len(params), mostParams), min(len(metrics), mostMetrics)
		batch := map[string]any{
			"run_id": r.Info.ID, "params": append([]pair{}, params[:p]...), "metrics": append([]metric{}, metrics[:m]...),
		}
		params, metrics = params[p:], metrics[m:]
		last := len(params)+len(metrics) == 0
		if last && len(tags) > 0 {
			batch["tags"] = tags
		}
		if err := c.post(ctx, "runs/log-batch", batch, nil); err != nil || last {
			return err
		}
	}
}

// dataset is an input of a run.
type dataset struct {
	Name       string `json:"name"`
	Digest     string `json:"digest"`
	SourceType string `json:"source_type"`
	Source     string `json:"source"`
	Profile    string `json:"profile"`
}

func (c *client) logInputs(ctx context.Context, r *run, datasets []dataset) error {
	if len(datasets) == 0 {
		return nil
	}
	var inputs []any
	for _, d := range datasets {
		inputs = append(inputs, map[string]any{"dataset": d, "tags": []pair{{"mlflow.data.context", "training"}}})
	}
	return c.post(ctx, "runs/log-inputs", map[string]any{"run_id": r.Info.ID, "datasets": inputs}, nil)
}

// errDeclined says that an artifact will never be taken, so that it is not worth another attempt.
var errDeclined = errors.New("is not attached")

func (c *client) upload(ctx context.Context, r *run, path string) error {
	name := filepath.Base(path)
	folder := c.artifactFolder(r)
	if folder == nil {
		return fmt.Errorf("%s %w: the experiment keeps its artifacts outside the server", name, errDeclined)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	err = c.do(ctx, http.MethodPut, folder.JoinPath(name).String(), content, nil)
	if refused, ok := errors.AsType[*refusal](err); ok && !mayPass(err) && refused.status != http.StatusTooManyRequests {
		return fmt.Errorf("%s %w: %w", name, errDeclined, err)
	}
	return err
}

// artifactFolder is the address to which a run's artifacts are sent, or nil if no server takes them.
func (c *client) artifactFolder(r *run) *url.URL {
	location, err := url.Parse(r.Info.ArtifactURI)
	switch {
	case err != nil:
	case location.Scheme == "http" || location.Scheme == "https":
		return location
	case location.Scheme == "mlflow-artifacts":
		server, _ := url.Parse(c.address)
		server.Host = cmp.Or(location.Host, server.Host)
		return server.JoinPath(apiPath, "mlflow-artifacts/artifacts", location.EscapedPath())
	}
	return nil
}
