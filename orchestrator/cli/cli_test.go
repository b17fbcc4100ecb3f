package cli

import (
	"reflect"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/linklab/linklab/internal/testkit"
	"github.com/linklab/linklab/orchestrator/app"
	"github.com/linklab/linklab/orchestrator/model"
	"github.com/linklab/linklab/orchestrator/predict"
	"github.com/linklab/linklab/orchestrator/record"
)

func newConsole() (c *console, stdout, stderr *strings.Builder) {
	stdout, stderr = &strings.Builder{}, &strings.Builder{}
	return &console{app: &app.App{Messages: stderr}, stdout: stdout}, stdout, stderr
}

func TestFlagsBecomeARequest(t *testing.T) {
	var got app.PredictRequest
	cmd := &cobra.Command{}
	addPredictFlags(cmd, &got)
	flags := "--head Aspirin --head a,b --method paths --set a=1,2 --set b=3 -j 2 " +
		"--min-votes 0.9 --known --ratio 1:10 --out x.csv"
	testkit.Must(t, cmd.ParseFlags(strings.Fields(flags)))
	target := app.Target{Method: "paths", Options: app.Options{Sets: []string{"a=1,2", "b=3"}, Jobs: 2}}
	want := app.PredictRequest{
		Query: app.Query{Target: target, Heads: []string{"Aspirin", "a,b"}, Top: 20, Ratio: "1:10", Out: "x.csv"},
		Known: true, MinVotes: 0.9, Beam: 10, RankBy: app.ByProbability,
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestMistakesEndWithTheirStatus(t *testing.T) {
	for command, want := range map[string]string{
		"predict --no-such-flag":                 "see `linklab predict --help`",
		"predict spec.yaml --keep 0.5 --top 20":  "--keep and --top both",
		"predict":                                "usage: linklab predict SPEC|RUN|MODEL.zip",
		"explain spec.yaml --paths -1":           "--paths is a number of paths, not -1",
		"export spec.yaml folds --out -":         "with --out DIR",
		"predict spec.yaml --out - --json":       "both write to standard output",
		"predict spec.yaml --per drug":           `--per is head or tail, not "drug"`,
		"explain spec.yaml --through binds":      "give --head and --tail",
		"export spec.yaml folds":                 "with --out DIR",
		"run spec.yaml --memory plenty":          `--memory is a size such as 16GB, not "plenty"`,
		"plugin check logistic --params no-json": "--params takes a JSON object",
	} {
		c, stdout, stderr := newConsole()
		status := c.execute(t.Context(), append(strings.Fields(command), "--workspace", t.TempDir()))
		if status != exitBadInput || stdout.Len() > 0 || !strings.Contains(stderr.String(), want) {
			t.Errorf("%s ends with %d, %q and %q", command, status, stdout, stderr)
		}
	}
}

func TestARankingAsTextAndAsJSON(t *testing.T) {
	pair := record.Link{Head: record.Entity{ID: "a", Name: "Aspirin"}, Relation: "treats", Tail: record.Entity{ID: "b"}}
	verdict := model.Verdict{Score: 1.5, Probability: 0.25, Spread: 0.125, Votes: 2, Members: 3}
	link := app.Link{Link: pair, Title: "treats", Verdict: verdict, Score: 1.5, Confirmed: new(true)}
	prior := app.Prior{Least: 1200, Most: 1210}
	ranking := &app.Ranking{
		ModelSummary: app.ModelSummary{Method: "paths", Members: 3, Ratio: 1200, Priors: []app.Prior{prior}},
		Links:        func(visit func(app.Link, error) bool) { visit(link, nil) },
		Confirmed:    []predict.Confirmations{{Relation: "treats", New: 1, Confirmed: 1}},
	}
	const notes = "\nProbabilities hold at a ratio of 1 true pair to 1,200 false.\ntreats: 1 of 1 new link confirmed\n"
	const table = `paths, ensemble of 3

head         relation  tail  probability  spread  votes  score  status
Aspirin (a)  treats    b           0.250   0.125    2/3    1.5  new, confirmed
`
	for out, want := range map[string]string{"": table + notes, "links.csv": "wrote links.csv\n" + notes} {
		c, stdout, _ := newConsole()
		testkit.Must(t, c.printRanking(app.Query{Out: out}, ranking))
		if stdout.String() != want {
			t.Errorf("got\n%swant\n%s", stdout, want)
		}
	}
	c, stdout, _ := newConsole()
	c.json = true
	ranking.Links, ranking.Confirmed = func(func(app.Link, error) bool) {}, nil
	testkit.Must(t, c.printRanking(app.Query{}, ranking))
	got := strings.Join(strings.Fields(stdout.String()), "")
	if got != `{"method":"paths","members":3,"ratio":1200,"predictions":[]}` {
		t.Errorf("an empty ranking is %s", got)
	}
}

func TestHiddenFeaturesAddUpToTheScore(t *testing.T) {
	e := &app.PairExplanation{Explanation: predict.Explanation{Score: 2, Bias: -1}}
	e.Summary = []predict.Reason{{Feature: "x", Role: predict.For, Value: 4, Weight: 2.25}}
	var got strings.Builder
	testkit.Must(t, printExplanation(&got, e, app.ExplainRequest{}))
	const want = "+2.250 x = 4 The rest: +0.750 all other features; --all lists them -1.000 bias"
	if !strings.HasSuffix(strings.Join(strings.Fields(got.String()), " "), want) {
		t.Errorf("got\n%s", &got)
	}
}
