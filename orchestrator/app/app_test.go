package app

import (
	"errors"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/internal/testkit"
	"github.com/linklab/linklab/orchestrator/engine/slurm"
	"github.com/linklab/linklab/orchestrator/host"
	"github.com/linklab/linklab/orchestrator/predict"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/orchestrator/spec"
	"github.com/linklab/linklab/plugins/builtin"
	"github.com/linklab/linklab/plugins/sdk"
)

// TestMain serves the built-in plugins when the test binary starts itself for them.
func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == host.BuiltinArgument {
		sdk.Serve(builtin.All...)
	}
	os.Exit(m.Run())
}

func newApp(t *testing.T) *App {
	t.Chdir(t.TempDir())
	t.Setenv("MLFLOW_TRACKING_URI", "")
	return &App{Workspace: ".linklab", Messages: t.Output()}
}

func expectProblem(t *testing.T, err error, want string) {
	t.Helper()
	if !problem.Is(err) || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want a problem with %q", err, want)
	}
}

func TestASpecItsRunAndItsSavedModelGiveOneAnswer(t *testing.T) {
	a, ctx := newApp(t), t.Context()
	const content = "dataset: demo\nprotocol: {relations: [treats], split: {repeats: 2}}\n" +
		"extractor: neighbors\nlearner: logistic\n"
	testkit.Must(t, os.WriteFile("spec.yaml", []byte(content), 0o666))
	var stored *record.Record
	run, err := a.Run(ctx, RunRequest{Spec: "spec.yaml", Executor: "local", Stored: func(r *record.Record) error {
		stored = r
		return nil
	}})
	testkit.Must(t, err)
	dryRun, err := a.Validate(ctx, ValidateRequest{Spec: "spec.yaml"})
	testkit.Must(t, err)
	runs, err := a.Runs()
	testkit.Must(t, err)
	if stored != run || len(runs) != 1 || dryRun.Cached == 0 || dryRun.Cached != dryRun.Stages {
		t.Errorf("after a run there are %d runs, and the plan is %+v", len(runs), dryRun)
	}
	_, err = a.Export(ctx, ExportRequest{Target: Target{Name: run.Run}, Kind: ExportModel, Out: "model.zip"})
	testkit.Must(t, err)
	var links []Link
	for _, name := range []string{"spec.yaml", run.Run, "model.zip"} {
		result, err := a.Predict(ctx, PredictRequest{Query: Query{Target: Target{Name: name}, Top: 3}, Beam: 1})
		testkit.Must(t, err)
		var got []Link
		for link, err := range result.Ranking.Links {
			testkit.Must(t, err)
			got = append(got, link)
		}
		if links == nil {
			links = got
		}
		if len(links) != 3 || !reflect.DeepEqual(got, links) {
			t.Fatalf("%s predicts %+v, and the spec %+v", name, got, links)
		}
	}

	query := Query{Target: Target{Name: "model.zip"}, Heads: []string{links[0].Head.ID}, Tails: []string{links[0].Tail.ID}}
	explained, err := a.Explain(ctx, ExplainRequest{Query: query, Member: predict.AllMembers})
	testkit.Must(t, err)
	if explained.Pair.Probability != links[0].Probability || !explained.Pair.Prior.Assumed {
		t.Errorf("the best link is %+v, but is explained as %+v", links[0], explained.Pair)
	}
	query.Ratio, query.Out = "1:10", "pair.csv"
	result, err := a.Predict(ctx, PredictRequest{Query: query, Beam: 1})
	testkit.Must(t, err)
	written, err := os.ReadFile("pair.csv")
	testkit.Must(t, err)
	if result.Ranking.Priors[0] != (Prior{Least: 10, Most: 10}) || strings.Count(string(written), "\n") != 2 {
		t.Errorf("at 1:10 the prior is %+v, and the file has %q", result.Ranking.Priors, written)
	}
	_, err = a.Predict(ctx, PredictRequest{Query: query, Beam: 1, Given: []string{"head", "beam"}})
	expectProblem(t, err, "--beam does not apply to a list of links")
}

func TestBadRequestsAreRefusedBeforeAnyFileIsRead(t *testing.T) {
	a, ofSpec, ofModel := newApp(t), Target{Name: "absent.yaml"}, Target{Name: "absent.zip", Method: "paths"}
	for want, request := range map[string]PredictRequest{
		"--min-votes is from 0 to 1":   {Beam: 1, MinVotes: 9},
		"--beam is at least 1":         {},
		"give one":                     {Beam: 1, Keep: 0.5, Given: []string{"keep", "top"}},
		"--top is a number of rows":    {Beam: 1, Query: Query{Top: -1}},
		"--graph is for a saved model": {Beam: 1, Query: Query{Target: ofSpec, Graph: "newer.tsv"}},
		"remove --method":              {Beam: 1, Query: Query{Target: ofModel}},
		"--ratio:":                     {Beam: 1, Query: Query{Target: ofSpec, Ratio: "many"}},
	} {
		_, err := a.Predict(t.Context(), request)
		expectProblem(t, err, want)
	}
	_, err := a.Export(t.Context(), ExportRequest{Target: ofSpec, Kind: ExportModel, Out: "folder"})
	expectProblem(t, err, "--out FILE.zip")
	_, err = a.Explain(t.Context(), ExplainRequest{Query: Query{Target: ofSpec, Heads: []string{"a"}}})
	expectProblem(t, err, "both --head and --tail")
}

func TestNoOutputReplacesAnInputByAnyName(t *testing.T) {
	a := newApp(t)
	for _, name := range []string{"edges.tsv", "spec.yaml", "earlier.tsv"} {
		testkit.Must(t, os.WriteFile(name, nil, 0o666))
	}
	testkit.Must(t, os.Symlink("edges.tsv", "link.tsv"))
	inputs := []string{"edges.tsv"}
	for path, want := range map[string]string{
		"edges.tsv": "an input", "link.tsv": "an input", "absent/../edges.tsv": "an input",
		"spec.yaml": "a spec", ".": "a folder", ".linklab/cache/new.tsv": "part of the cache",
	} {
		expectProblem(t, a.checkOut(path, inputs), "this is "+want)
	}
	testkit.Must(t, errors.Join(a.checkOut("earlier.tsv", inputs), a.checkOut("new/links.tsv", inputs)))
}

func TestARequestWinsOverTheSpecsSlurm(t *testing.T) {
	request := RunRequest{Executor: "slurm", Slurm: spec.Slurm{Partition: "fast", Memory: "2G"}}
	got, err := request.cluster(spec.Slurm{Partition: "slow", CPUs: 4, Memory: "512"})
	testkit.Must(t, err)
	if want := (slurm.Options{Partition: "fast", CPUs: 4, Memory: 2 << 30}); !reflect.DeepEqual(*got, want) {
		t.Errorf("the jobs get %+v", got)
	}
	request.Executor = "local"
	_, err = request.cluster(spec.Slurm{})
	expectProblem(t, err, "need --executor slurm")
}
