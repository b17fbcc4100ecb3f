package report

import (
	"bytes"
	"fmt"
	"html"
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/internal/testkit"
	"github.com/linklab/linklab/orchestrator/compare"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/orchestrator/record/recordtest"
)

const markup = `</text></svg><img src=x onerror="alert(1)">'&`

func completed(t testing.TB, run recordtest.Run) *record.Record {
	r, _ := recordtest.Begin(t, t.TempDir(), run)
	testkit.Must(t, compare.Complete(r))
	return r
}

func render(t testing.TB, records ...*record.Record) string {
	var page bytes.Buffer
	testkit.Must(t, Write(&page, records...))
	return page.String()
}

// everything is a run that fills each chapter, with name wherever a user's text can stand.
func everything(t testing.TB, name string) *record.Record {
	run := recordtest.Run{Name: name, Repeats: 3}
	for i, value := range []string{"1:1", "1:4", name} {
		condition := map[string]any{"axis " + name: value}
		run.Methods = append(run.Methods, recordtest.Method{Name: name, Skill: 2 + float64(i)/3, Condition: condition},
			recordtest.Method{Name: "degree", Skill: 0.5, Condition: condition})
	}
	r := completed(t, run)
	r.Datasets[0].Name, r.Datasets[0].Notes = name, []string{name}
	r.Results[0].Candidates = append(grid(name, 40), record.Candidate{Error: &name})
	r.Results[0].ByRelation[name] = r.Results[0].Metrics
	r.Results[0].Repeats[0].Curves = []record.Curve{
		{Name: name, Steps: []int64{1, 2, 3}, Values: []metrics.Number{3, metrics.Undefined(), 1}},
	}
	drug := record.Entity{ID: "1", Name: name, Type: name}
	gene := record.Entity{ID: "2", Name: "PTGS2", Type: "Gene"}
	disease := record.Entity{ID: "3", Name: "gout"}
	paths := [][]record.Link{
		{{Head: drug, Relation: name, Tail: gene}, {Head: disease, Relation: "associates", Tail: gene}},
		{{Head: record.Entity{ID: "4"}, Relation: "treats", Tail: disease}},
	}
	testkit.Must(t, record.WriteFindings(r.Dir, &record.Findings{
		Degrees: []record.Histogram{{Name: name, Counts: []int{3, 40, 25, 9, 1}}},
		Results: []record.ResultFindings{{
			Patterns: []record.Pattern{
				{Name: name}, {Name: "-binds-> Gene <-associates-"}, {Name: "-binds-> Gene -interacts- Gene"},
			},
			Predictions: []record.Prediction{{
				Link:          record.Link{Head: drug, Relation: "treats", Tail: disease},
				Contributions: []record.Contribution{{Feature: name, Paths: paths}},
			}},
		}},
	}))
	return r
}

// grid makes candidates over three axes.
func grid(axis string, n int) []record.Candidate {
	var candidates []record.Candidate
	for i := range n {
		params := map[string]any{
			"learner.params.c": math.Pow(10, float64(i%5-2)), axis: fmt.Sprint(i / 5 % 4),
			"learner.params.lr": float64(i/20+1) / 7,
		}
		candidates = append(candidates, record.Candidate{
			Params: params, Valid: metrics.Estimates{metrics.AUPRC: {Mean: metrics.Number(0.6 + math.Sin(float64(i))/5)}},
		})
	}
	return candidates
}

func TestTheAnswer(t *testing.T) {
	for _, c := range []struct {
		task   protocol.Task
		skills []float64
		want   []string
	}{
		{protocol.Classify, []float64{0.5, 3, 1}, []string{"<h1>a is the best method", `"value">Yes<`, "Lead over b"}},
		{protocol.Classify, []float64{0.5, 2, 2}, []string{"leads, but cannot be told apart from", `"value">Yes<`}},
		{protocol.Classify, []float64{3, 1}, []string{"<h1>degree is the best method", `"value">No<`}},
		{protocol.Rank, []float64{0.5, 3}, []string{"MRR of a", `"value">Yes<`, "hits@k", "MRR by side"}},
		{protocol.Classify, []float64{1}, []string{"is the only method with a result", `"value">Not shown<`}},
	} {
		run := recordtest.Run{Task: c.task, Repeats: 5}
		for i, skill := range c.skills {
			run.Methods = append(run.Methods, recordtest.Method{Name: []string{"degree", "a", "b"}[i], Skill: skill})
		}
		page := render(t, completed(t, run))
		for _, want := range c.want {
			if !strings.Contains(page, want) {
				t.Errorf("skills %v: the page lacks %q", c.skills, want)
			}
		}
	}
}

func TestALeadThatMatchedNegativesEraseIsNotCalledInsight(t *testing.T) {
	r := completed(t, recordtest.Run{
		Repeats: 5, Methods: []recordtest.Method{{Name: "degree", Skill: 1}, {Name: "a", Skill: 3}},
	})
	r.Results[1].Metrics[metrics.MatchedAUROC] = r.Results[0].Metrics[metrics.MatchedAUROC]
	testkit.Must(t, compare.Complete(r))
	if !strings.Contains(render(t, r), `"value">Unclear<`) {
		t.Error("the answer is not Unclear")
	}
}

func TestRunsWithoutAWinner(t *testing.T) {
	run := func(seed uint64) *record.Record {
		return completed(t, recordtest.Run{Repeats: 2, Seed: seed, Methods: []recordtest.Method{{Name: "a", Skill: 1}}})
	}
	if page := render(t, run(1), run(2)); !strings.Contains(page, "No winner can be named") ||
		!strings.Contains(page, compare.NotPaired) {
		t.Error("runs with different test rows have a winner")
	}
	failed := run(1)
	failed.Results[0] = record.Result{Method: "a", Error: new("signal: killed")}
	if page := render(t, failed); !strings.Contains(page, "No method gave a result") ||
		!strings.Contains(page, "signal: killed") {
		t.Error("the failure is not told")
	}
}

func TestMissingScoresAreAnError(t *testing.T) {
	r := everything(t, "a")
	testkit.Must(t, os.Remove(filepath.Join(r.Dir, r.Results[0].Repeats[1].Scores)))
	if err := Write(io.Discard, r); !problem.Is(err) || !strings.Contains(err.Error(), record.ScoresFile) {
		t.Errorf("got %v", err)
	}
}

func TestPathsAreSpeltAsTheyAreWalked(t *testing.T) {
	page := render(t, everything(t, "aspirin"))
	for _, want := range []string{"aspirin —aspirin→ PTGS2 ←associates— gout", "A similar known link: 4 —treats→ gout"} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
}

// thousandTrials gives runs with 1,000 trials as candidates, as conditions and as methods.
// The results of each share their scores.
func thousandTrials(t testing.TB) map[string]*record.Record {
	runs := map[string]*record.Record{}
	for name, vary := range map[string]func(*record.Result, int){
		"conditions": func(r *record.Result, i int) {
			r.Method, r.Condition = fmt.Sprint("m", i%5), map[string]any{"a": float64(i / 5 % 20), "b": float64(i / 100)}
		},
		"methods": func(r *record.Result, i int) { r.Method = fmt.Sprint("m", i) },
	} {
		r := completed(t, recordtest.Run{
			Repeats: 5, Positives: 400, Methods: []recordtest.Method{{Name: "a", Skill: 1}, {Name: "b", Skill: 2}},
		})
		for i := range 1000 {
			r.Results = append(r.Results, r.Results[i%2])
			vary(&r.Results[i+2], i)
		}
		r.Results = r.Results[2:]
		runs[name] = r
		testkit.Must(t, compare.Complete(r))
	}
	runs["candidates"] = everything(t, "a")
	runs["candidates"].Results[0].Candidates = grid("b", 1000)
	return runs
}

func TestAThousandTrialsTakeUnder5MB(t *testing.T) {
	for name, r := range thousandTrials(t) {
		if size := len(render(t, r)); size > 5e6 {
			t.Errorf("1,000 %s take %d bytes", name, size)
		}
	}
}

func BenchmarkAThousandTrials(b *testing.B) {
	for name, r := range thousandTrials(b) {
		b.Run(name, func(b *testing.B) {
			size := 0
			for b.Loop() {
				size = len(render(b, r))
			}
			b.ReportMetric(float64(size)/1e6, "MB")
		})
	}
}

func TestTheHeadingAndTheMethodsSayWhatWasAsked(t *testing.T) {
	r := completed(t, recordtest.Run{
		Task: protocol.Rank, Repeats: 3, Methods: []recordtest.Method{{Name: "degree"}, {Name: "a", Skill: 2}},
	})
	r.Results[1].Learner = &record.Step{Plugin: "logistic"}
	r.Results[1].TunedBlend, r.Results[1].LearnerPerPart = true, true
	for i := range r.Results {
		result := &r.Results[i]
		result.Protocol.Side, result.Protocol.Candidates = protocol.TailSide, protocol.TypedCandidates
		for repeat := range result.Repeats {
			audit := &result.Repeats[repeat].Audit
			audit.Untestable = 17
			audit.Unit = protocol.DocumentUnit
			audit.Graph = protocol.Rotate
			audit.Parts = 5
		}
	}
	page := html.UnescapeString(render(t, r))
	for phrase, least := range map[string]int{
		"tails ranked among the nodes of a fitting type": 2, "17 positives, each a node's only link": 2,
		"3 random splits by document": 2, "in 5 parts": 1, "the query's own node": 1, "in every relation": 1,
		"weight chosen on validation data": 1, "each part had a learner": 1,
	} {
		if strings.Count(page, phrase) < least {
			t.Errorf("the page has %q fewer than %d times", phrase, least)
		}
	}
}

func TestTheMethodsSayHowEachDatasetWasTuned(t *testing.T) {
	var entries []*compare.Entry
	for label, task := range map[string]protocol.Task{"Fixed": protocol.Rank, "Redrawn": protocol.Classify} {
		e := entriesOf(completed(t, recordtest.Run{Task: task, Repeats: 3, Methods: []recordtest.Method{{Name: "a"}}}))[0]
		e.Condition, e.Trials = map[string]any{compare.ByDataset: label}, trialsOf(4, "margin")
		e.Search = &record.Search{Trials: 30, Once: label == "Fixed", Axes: []record.Axis{{Key: "lr", Max: 1}}}
		entries = append(entries, e)
	}
	page := strings.Join(describeRun(entries), "\n")
	for _, want := range []string{
		"search tried 4 settings", "Fixed: .* a were chosen by validation MRR in the first repeat",
		"Redrawn: .* a were chosen by validation AUPRC, anew in each repeat",
	} {
		if !regexp.MustCompile(want).MatchString(page) {
			t.Errorf("no %q in\n%s", want, page)
		}
	}
}

func TestAnOldRunIsDescribedAsItWas(t *testing.T) {
	for folder, phrases := range map[string][]string{
		"format1": {
			"product of its ends' degrees", "had been removed from the graph", "bootstrap of the test rows",
			"any positive that is a node's only link",
		},
		"format1-given": {"heads and tails ranked among all nodes"},
	} {
		r, err := record.Open("../record/testdata/" + folder)
		testkit.Must(t, err)
		page := html.UnescapeString(render(t, r))
		for _, phrase := range phrases {
			if !strings.Contains(page, phrase) {
				t.Errorf("%s: the page lacks %q", folder, phrase)
			}
		}
	}
}
