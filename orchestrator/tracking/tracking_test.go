package tracking

import (
	"encoding/base64"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/linklab/linklab/internal/testkit"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/registry/datasets"
)

// sampleRuns is the number of MLflow runs of a sample record: its own, two results, two candidates.
const sampleRuns = 5

func sample(t *testing.T) *record.Record {
	estimate := func(values ...metrics.Number) metrics.Estimate {
		return metrics.Estimate{Mean: metrics.Mean(values), CI95: &[2]metrics.Number{0.25, 1}, Values: values}
	}
	plain := record.Result{
		Method: "degree", Protocol: protocol.Default(), Seed: 1, Candidates: []record.Candidate{{}},
		Repeats: make([]record.Repeat, 2),
	}
	plain.Metrics = metrics.Estimates{"auroc": estimate(0.5, 1), "f1": estimate(metrics.Number(math.NaN()))}
	plain.Extractors = []record.Step{{Name: "degree", Plugin: "degree"}}
	swept := plain
	swept.Method, swept.Condition = "complex+logistic", map[string]any{"protocol.imbalance.train": "1:4"}
	swept.Learner = &record.Step{Name: "logistic", Plugin: "logistic", Params: map[string]any{"c": 0.1, "penalty": "l2"}}
	swept.Candidates = []record.Candidate{
		{Params: map[string]any{"learner.params.c": 0.1}, Valid: metrics.Estimates{"auprc": estimate(0.25, 0.5)}},
		{Params: map[string]any{"learner.params.c": 10}, Valid: metrics.Estimates{"auprc": estimate(0.5, 0.75)}},
	}
	swept.Repeats = []record.Repeat{{Candidate: 1}, {Candidate: 1}}
	plain.Repeats[0].Curves = []record.Curve{{Name: "complex.loss", Steps: []int64{1, 2}, Values: []metrics.Number{3, 2}}}
	r := &record.Record{
		Run: "run", Name: t.Name(), Fingerprint: "f", Started: time.Now(), Dir: t.TempDir(),
		Results: []record.Result{plain, swept},
		Datasets: []datasets.Summary{
			{Name: "demo", Files: []datasets.File{{Path: "edges.tsv", SHA256: strings.Repeat("a", 64)}}},
		},
	}
	// A run stores its comparisons. Without them, the table would be made from files of scores.
	r.Comparisons = []record.Comparison{
		{A: plain.Method, B: swept.Method, Condition: swept.Condition, Metric: "auroc", P: 1},
	}
	testkit.Must(t, os.WriteFile(filepath.Join(r.Dir, record.SpecFile), []byte("dataset: demo\n"), 0o666))
	return r
}

func logRun(t *testing.T, r *record.Record, uri string) string {
	var n notes
	Start(t.Context(), r, uri, "", n.notef).Finish(t.Context(), r)
	return n.String()
}

func syncRun(t *testing.T, r *record.Record, uri string) Outcome {
	outcomes, err := Sync(t.Context(), []*record.Record{r}, Target{URI: uri}, t.Logf)
	testkit.Must(t, err)
	return outcomes[0]
}

// reader reads back the experiment that is named after a test.
type reader struct {
	*testing.T
	*client
}

func readerOf(t *testing.T, server *url.URL) reader {
	c, err := newClient(server.String(), time.Minute)
	testkit.Must(t, err)
	return reader{t, c}
}

func (r reader) runs(filter string) []*run {
	id, err := r.experiment(r.Context(), r.Name())
	testkit.Must(r.T, err)
	runs, err := r.search(r.Context(), id, filter)
	testkit.Must(r.T, err)
	return runs
}

func (r reader) at(place string) *run {
	r.Helper()
	runs := r.runs("tags.`linklab.place` = '" + place + "'")
	if len(runs) != 1 {
		r.Fatalf("%d runs at %q", len(runs), place)
	}
	return runs[0]
}

func (r reader) wantHistory(run *run, key string, want ...float64) {
	r.Helper()
	var reply struct{ Metrics []metric }
	query := url.Values{"run_id": {run.Info.ID}, "metric_key": {key}, "max_results": {"100"}}
	testkit.Must(r.T, r.get(r.Context(), "metrics/get-history", query, &reply))
	slices.SortFunc(reply.Metrics, func(a, b metric) int { return int(a.Step - b.Step) })
	if !slices.EqualFunc(reply.Metrics, want, func(m metric, value float64) bool { return m.Value == value }) {
		r.Errorf("%s is %v, want %v", key, reply.Metrics, want)
	}
}

func (r reader) wantComplete() {
	r.Helper()
	all, done := r.runs(""), r.runs("attributes.status = 'FINISHED'")
	if len(all) != sampleRuns || len(done) != sampleRuns {
		r.Fatalf("%d runs, %d of them finished", len(all), len(done))
	}
	parents := map[string]string{"result 0": rootPlace, "result 1": rootPlace}
	for _, candidate := range r.runs("tags.`linklab.kind` = 'candidate'") {
		parents[candidate.tag(placeTag)] = "result 1"
	}
	for child, parent := range parents {
		if r.at(child).tag(parentTag) != r.at(parent).Info.ID {
			r.Errorf("%s is not nested under %s", child, parent)
		}
	}
	result := r.at("result 0")
	r.wantHistory(result, "auroc", 0.75)
	r.wantHistory(result, "repeats/auroc", 0.5, 1)
	r.wantHistory(result, "curves/complex.loss/repeat 0", 3, 2)
	r.wantHistory(result, "seconds/learn", 0)
}

func (r reader) text(path string) string {
	response, err := http.Get(r.address + path)
	testkit.Must(r.T, err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	testkit.Must(r.T, err)
	return string(content)
}

func TestRealServer(t *testing.T) {
	isolate(t)
	server := startMLflow(t)
	t.Setenv("MLFLOW_HTTP_REQUEST_TIMEOUT", "60") // for a busy machine
	for name, test := range map[string]func(*testing.T, *gateway, reader){
		"reads back": testReadsBack, "logs once": testLogsOnce, "dies halfway": testDiesHalfway, "many keys": testManyKeys,
		"live curves": testLiveCurves, "two writers": testTwoWriters, "failure mended": testFailureMended,
		"live candidates": testLiveCandidates, "live search": testLiveSearch, "rate limit": testRateLimit,
		"refused artifacts": testRefusedArtifacts, "experiment by identifier": testExperimentByIdentifier,
	} {
		t.Run(name, func(t *testing.T) { test(t, newGateway(t, server), readerOf(t, server)) })
	}
}

func testReadsBack(t *testing.T, g *gateway, read reader) {
	r := sample(t)
	t.Log(logRun(t, r, g.URL))
	read.wantComplete()
	result, candidate := read.at("result 1"), read.at("result 1 candidate 1")
	for _, want := range []pair{
		{"learner.params.c", "10"}, {"learner.params.penalty", "l2"},
		{"protocol.imbalance.train", "1:4"}, {"protocol.split.test", "0.2"},
	} {
		if !slices.Contains(candidate.Data.Params, want) {
			t.Errorf("the candidate lacks %v", want)
		}
	}
	if value, found := valueOf(result.Data.Params, "learner.params.c"); found {
		t.Errorf("the result has %s for a param that was swept", value)
	}
	read.wantHistory(candidate, "valid/auprc", 0.625)
	read.wantHistory(candidate, "times_chosen", 2)
	read.wantHistory(result, "f1")
	if description := read.at(rootPlace).tag(descriptionTag); !strings.Contains(description, "degree") {
		t.Errorf("the description is %q", description)
	}
	if !strings.Contains(read.text("/api/2.0/mlflow/runs/get?run_id="+result.Info.ID), "edges.tsv") {
		t.Error("the result has no dataset")
	}
	testkit.Must(t, os.WriteFile(filepath.Join(r.Dir, record.ReportFile), []byte("<p>report"), 0o666))
	r.Tracking = g.URL
	Attach(t.Context(), r, t.Errorf)
	for name, want := range map[string]string{record.SpecFile: "dataset: demo\n", record.ReportFile: "<p>report"} {
		if got := read.text("/get-artifact?run_uuid=" + read.at(rootPlace).Info.ID + "&path=" + name); got != want {
			t.Errorf("%s is %q", name, got)
		}
	}
}

func testLogsOnce(t *testing.T, g *gateway, read reader) {
	logRun(t, sample(t), g.URL)
	again := sample(t)
	again.Run, again.Results[0].Seconds.Learn = "another", 7
	g.calls.Store(0)
	logRun(t, again, g.URL)
	if outcome := syncRun(t, again, g.URL); outcome.Status != UpToDate || g.calls.Load() > 7 {
		t.Errorf("a rerun and a sync take %d calls, and end in %+v", g.calls.Load(), outcome)
	}
	read.wantComplete()
}

func testDiesHalfway(t *testing.T, g *gateway, read reader) {
	r := sample(t)
	g.lastCall.Store(2)
	if note := logRun(t, r, g.URL); !strings.Contains(note, "linklab sync") {
		t.Errorf("the user is told %q", note)
	}
	for last := int64(3); syncRun(t, r, g.URL).Status == Failed; last++ {
		if last > 40 {
			t.Fatal("sync makes no progress")
		}
		g.calls.Store(0)
		g.lastCall.Store(last)
	}
	g.lastCall.Store(0)
	read.wantComplete()
}

func testManyKeys(t *testing.T, g *gateway, read reader) {
	r := sample(t)
	r.Results = r.Results[:1]
	result := &r.Results[0]
	result.ByRelation, result.Extractors[0].Params = map[string]metrics.Estimates{}, map[string]any{}
	names := []string{
		"Gr>G", "Gr<G", "Gr_G", "/film/genre", "..", "", "治疗", "a//b/",
		strings.Repeat("x", 300), strings.Repeat("x", 301),
	}
	for i := range 2000 {
		names = append(names, fmt.Sprint("r", i))
	}
	for i, name := range names {
		result.ByRelation[name] = metrics.Estimates{"auroc": {Mean: 0.5}}
		if i < 150 {
			result.Extractors[0].Params[name] = i
		}
	}
	t.Log(logRun(t, r, g.URL))
	var relations, params int
	data := read.at("result 0").Data
	for _, m := range data.Metrics {
		relations += strings.Count(m.Key, "by_relation/")
	}
	for _, p := range data.Params {
		params += strings.Count(p.Key, "extractor.params.")
	}
	if relations != len(names) || params != 150 {
		t.Errorf("the server has %d of %d relations and %d of 150 params", relations, len(names), params)
	}
}

func testLiveCurves(t *testing.T, g *gateway, read reader) {
	r := sample(t)
	s := Start(t.Context(), r, g.URL, "", t.Logf)
	s.Point(0, 0, 0, sdk.Point{Name: "complex.loss", Step: 1, Value: 3})
	testkit.Eventually(t, "the curve shows", func() bool {
		return len(read.runs("metrics.`curves/complex.loss/repeat 0` = 3")) == 1
	})
	s.Abort()
	if open := read.runs("attributes.status = 'FINISHED'"); len(open) > 0 {
		t.Errorf("%d runs of an interrupted experiment are finished", len(open))
	}
	s = Start(t.Context(), sample(t), g.URL, "", t.Logf)
	s.Point(0, 0, 0, sdk.Point{Name: "complex.loss", Step: 1, Value: 3})
	s.Point(1, 0, 1, sdk.Point{Name: "complex.loss", Step: 1, Value: 9})
	s.Point(1, 0, 1, sdk.Point{Name: "complex.loss", Step: 2, Value: math.NaN()})
	s.Finish(t.Context(), r)
	read.wantComplete()
	read.wantHistory(read.at("result 1 candidate 0"), "curves/complex.loss/repeat 1", 9)
}

func validOf(value metrics.Number) map[string]metrics.Number {
	return map[string]metrics.Number{"auprc": value}
}

func testLiveCandidates(t *testing.T, g *gateway, read reader) {
	planned := sample(t)
	planned.Results[1].Protocol.Split.Repeats = 2
	for i := range planned.Results[1].Candidates {
		planned.Results[1].Candidates[i].Valid = nil
	}
	planned.Results[1].Repeats = nil
	s := Start(t.Context(), planned, g.URL, "", t.Logf)
	s.Trial(1, record.Trial{Repeat: 1, Number: 1, State: record.Complete, Valid: validOf(0.75)})
	s.Trial(1, record.Trial{Repeat: 0, Number: 0, State: record.Complete, Valid: validOf(0.25)})
	s.Trial(1, record.Trial{Repeat: 0, Number: 1, State: record.Complete, Valid: validOf(0.5)})
	testkit.Eventually(t, "the candidate that has ended shows, and the other runs on", func() bool {
		ended := "params.`learner.params.c` = '10' AND metrics.`valid/auprc` = 0.625 AND attributes.status = 'FINISHED'"
		open := "metrics.`repeats/valid/auprc` = 0.25 AND attributes.status = 'RUNNING'"
		return len(read.runs(ended)) == 1 && len(read.runs(open)) == 1
	})
	s.Finish(t.Context(), sample(t))
	read.wantComplete()
	read.wantHistory(read.at("result 1 candidate 1"), "valid/auprc", 0.625)
	read.wantHistory(read.at("result 1 candidate 1"), "repeats/valid/auprc", 0.5, 0.75)
	read.wantHistory(read.at("result 1 candidate 0"), "valid/auprc", 0.375)
}

func testLiveSearch(t *testing.T, g *gateway, read reader) {
	const axis = "learner.params.c"
	r := sample(t)
	result := &r.Results[1]
	result.Select, result.Search = "auprc", &record.Search{Trials: 2, Axes: []record.Axis{{Key: axis}}}
	s := Start(t.Context(), r, g.URL, "", t.Logf)
	pruned := record.Trial{
		Number: 1, Params: map[string]any{axis: 3}, State: record.Pruned, Budget: 0.25, Valid: validOf(0.5),
	}
	s.Point(1, 1, 0, sdk.Point{Name: "loss", Step: 1, Value: 9})
	s.Trial(1, pruned)
	testkit.Eventually(t, "the pruned trial shows", func() bool {
		return len(read.runs("tags.`linklab.state` = 'pruned' AND params.`learner.params.c` = '3' AND "+
			"metrics.`valid/auprc` = 0.5 AND metrics.budget = 0.25 AND attributes.status = 'FINISHED'")) == 1
	})
	winner := record.Trial{
		Params: map[string]any{axis: 1}, State: record.Complete, Won: true, Budget: 1, Valid: validOf(0.75),
		Rungs: []record.Rung{{Budget: 0.25, Value: 0.625}, {Budget: 1, Value: 0.75}},
	}
	result.Trials = []record.Trial{winner, pruned}
	s.Finish(t.Context(), r)
	read.wantComplete()
	read.wantHistory(read.at("result 1 repeat 0 trial 0"), "rungs/auprc", 0.625, 0.75)
	read.wantHistory(read.at("result 1 repeat 0 trial 0"), "times_chosen", 1)
	read.wantHistory(read.at("result 1 repeat 0 trial 1"), "curves/loss/repeat 0", 9)
	read.wantHistory(read.at("result 1 repeat 0 trial 1"), "valid/auprc", 0.5)
}

func testTwoWriters(t *testing.T, g *gateway, read reader) {
	read.runs("")
	var group sync.WaitGroup
	for _, r := range []*record.Record{sample(t), sample(t)} {
		group.Go(func() { t.Log(logRun(t, r, g.URL)) })
	}
	group.Wait()
	read.wantComplete()
}

func testFailureMended(t *testing.T, g *gateway, read reader) {
	broken := sample(t)
	broken.Results[0].Error = new("killed by signal 9")
	logRun(t, broken, g.URL)
	if r := read.at("result 0"); r.Info.Status != failed || r.tag(errorTag) != "killed by signal 9" {
		t.Errorf("the failed result is %+v", r)
	}
	logRun(t, sample(t), g.URL)
	syncRun(t, broken, g.URL)
	read.wantComplete()
	if cause := read.at("result 0").tag(errorTag); cause != "" {
		t.Errorf("the mended result keeps the error %q", cause)
	}
}

func TestAServerThatHangsIsAskedOnce(t *testing.T) {
	isolate(t)
	t.Setenv("MLFLOW_HTTP_REQUEST_TIMEOUT", "2")
	calls := make(chan struct{}, 100)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		calls <- struct{}{}
		<-r.Context().Done()
	}))
	defer server.Close()
	if note := logRun(t, sample(t), server.URL); !strings.Contains(note, "linklab sync") || len(calls) != 1 {
		t.Errorf("after %d calls the user is told %q", len(calls), note)
	}
}

func TestCredentialsAreSentAndNeverShown(t *testing.T) {
	basic := "Basic " + base64.StdEncoding.EncodeToString([]byte("ann:s3cret"))
	sent := make(chan string, 100)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		sent <- r.Header.Get("Authorization")
		http.Error(w, "refused: "+r.Header.Get("Authorization"), http.StatusUnauthorized)
	}))
	defer server.Close()
	withUser := strings.Replace(server.URL, "//", "//ann:s3cret@", 1)
	for _, c := range []struct {
		spec, want  string
		environment map[string]string
	}{
		{withUser, basic, nil},
		{"", basic, map[string]string{uriVariable: withUser}},
		{server.URL, "Bearer s3cret", map[string]string{"MLFLOW_TRACKING_TOKEN": "s3cret"}},
		{server.URL, basic, map[string]string{
			"MLFLOW_TRACKING_TOKEN": "other", "MLFLOW_TRACKING_USERNAME": "ann", "MLFLOW_TRACKING_PASSWORD": "s3cret",
		}},
	} {
		isolate(t)
		for name, value := range c.environment {
			t.Setenv(name, value)
		}
		public, err := URI(c.spec)
		testkit.Must(t, err)
		note := logRun(t, sample(t), c.spec)
		if public != server.URL || !strings.Contains(note, "401") ||
			strings.Contains(note, "s3cret") || strings.Contains(note, basic) {
			t.Errorf("the record gets %q, and the user %q", public, note)
		}
		for len(sent) > 0 {
			if got := <-sent; got != c.want {
				t.Errorf("sent %q, want %q", got, c.want)
			}
		}
	}
	for _, uri := range []string{
		"postgresql://ann:s3cret@db/mlflow", "http://ann:s3cret%@127.0.0.1", "http://ann:12/s3cret@127.0.0.1",
	} {
		if _, err := URI(uri); err == nil || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("a bad address gives %v", err)
		}
	}
}
