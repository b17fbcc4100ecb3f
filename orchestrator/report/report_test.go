package report

import (
	"bytes"
	"fmt"
	"html"
	"io"
	"math"
	"os"
	"path/filepath"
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

// wantPhrases looks for some phrases in a page's words. One that starts with ! must be absent.
func wantPhrases(t *testing.T, page string, phrases ...string) {
	t.Helper()
	page = html.UnescapeString(page)
	for _, phrase := range phrases {
		if phrase, absent := strings.CutPrefix(phrase, "!"); strings.Contains(page, phrase) == absent {
			t.Errorf("having %q is %v in\n%.3000s", phrase, absent, page)
		}
	}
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
	var links []record.ListedLink
	for i := range 60 {
		link := record.Link{Head: drug, Relation: name, Tail: record.Entity{ID: fmt.Sprint("disease ", i%30)}}
		if i >= 30 {
			link.Relation = "treats (CtD)"
		}
		links = append(links, record.ListedLink{Rank: 100*i + 1, Prediction: record.Prediction{Link: link}})
	}
	testkit.Must(t, record.WriteFindings(r.Dir, &record.Findings{
		Degrees: []record.Histogram{{Name: name, Counts: []int{3, 40, 25, 9, 1}}},
		Results: []record.ResultFindings{{
			Patterns: []record.Pattern{
				{Name: name, Weight: 1200}, {Name: "-binds-> Gene <-associates-", Weight: 9e-5},
				{Name: "-binds-> Gene -interacts- Gene", Weight: -3}, {Name: "none", Weight: metrics.Undefined()},
			},
			Targets: 2, Relations: []record.RelationFindings{{Name: name}, {Name: "treats (CtD)"}}, Links: links,
			Rules: []record.MinedRule{{Text: name, Relation: name}},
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

func TestTheEdgeOfARuleIsNoSimilarLink(t *testing.T) {
	drug := record.Entity{ID: "aspirin"}
	binds := record.Link{Head: drug, Relation: "binds", Tail: record.Entity{ID: "PTGS2"}}
	chains := chainsOf(record.Link{Head: drug, Relation: "treats", Tail: record.Entity{ID: "gout"}},
		[]record.Contribution{{Rule: true, Paths: [][]record.Link{{binds}}}})
	if got := chains[0].String(); got != "A rule rests on: aspirin —binds→ PTGS2" {
		t.Errorf("got %q", got)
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

func TestTheHeadlineNamesWhatFailed(t *testing.T) {
	r := completed(t, recordtest.Run{Repeats: 5, Methods: []recordtest.Method{{Name: "degree"}, {Name: "a", Skill: 3}}})
	r.Results = append(r.Results, record.Result{Method: "b", Protocol: r.Results[0].Protocol, Error: new("killed")})
	wantPhrases(t, render(t, r), "<h1>a is the best method with a result; b failed</h1>", "other methods: b failed.")
}

func TestTheHeadlineOverConditions(t *testing.T) {
	one, two := map[string]any{"k": 1.0}, map[string]any{"k": 2.0}
	run := recordtest.Run{Repeats: 2, Positives: 20, Methods: []recordtest.Method{
		{Name: "a", Skill: 3, Condition: one}, {Name: "a", Condition: two},
	}}
	wantPhrases(t, render(t, completed(t, run)), "<h1>a is the only method with a result")
	run.Methods = append(run.Methods,
		recordtest.Method{Name: "b", Condition: one}, recordtest.Method{Name: "b", Skill: 3, Condition: two})
	wantPhrases(t, render(t, completed(t, run)), "<h1>a and b each have the best mean under 1 of 2 conditions")
}

func TestALeadInMeanRankIsPositive(t *testing.T) {
	r := completed(t, recordtest.Run{
		Task: protocol.Rank, Repeats: 5, Methods: []recordtest.Method{{Name: "degree"}, {Name: "a", Skill: 3}},
	})
	r.Results[1].Select = metrics.MR
	p, err := pageOf(r)
	testkit.Must(t, err)
	want := fmt.Sprintf("+%.1f", r.Results[0].Metrics[metrics.MR].Mean-r.Results[1].Metrics[metrics.MR].Mean)
	if lead := p.Answer.Tiles[1]; lead.Value != want || strings.Contains(lead.Detail, "-") {
		t.Errorf("the lead is %+v, want %s", lead, want)
	}
}

func TestTheKeyToRunsStandsByTheTable(t *testing.T) {
	var runs []*record.Record
	for _, name := range []string{"a", "b"} {
		runs = append(runs, completed(t, recordtest.Run{Name: name, Repeats: 3, Methods: []recordtest.Method{{Name: name}}}))
	}
	wantPhrases(t, render(t, runs...),
		fmt.Sprintf("</table></div><ul class=\"key\"><li>[1] %s</li><li>[2] %s</li>", runs[0].Run, runs[1].Run))
}

func TestFindingsOfTheFirstReleaseSayWhatTheyCover(t *testing.T) {
	r := completed(t, recordtest.Run{Repeats: 2, Methods: []recordtest.Method{{Name: "a"}}})
	const stored = `{"format":1,"results":[{"result":0,"coverage":0.5,"ratio":9,` +
		`"patterns":[{"name":"-r-> \"Amino\\x20Acid,\\x20Peptide\" <-r-","weight":2}],` +
		`"predictions":[{"head":{"id":"h"},"relation":"r","tail":{"id":"t"},"probability":0.9}]}]}`
	testkit.Must(t, os.WriteFile(filepath.Join(r.Dir, record.FindingsFile), []byte(stored), 0o666))
	wantPhrases(t, render(t, r), "-r-> Amino Acid, Peptide <-r-", "covers only the target relation with the most edges",
		"cover 50% of the known links", "1 pair in 10 is a link", "<b>h</b> r <b>t</b>")
}

func TestACutSearchIsSaidToBe(t *testing.T) {
	found := record.ResultFindings{
		Targets: 3, Scored: 900, Links: []record.ListedLink{{}}, Heads: record.NodeLists{Nodes: 9, Listed: 4, Each: 1},
		Relations: []record.RelationFindings{{Heads: 40, Searched: 5}, {Heads: 4, Searched: 4}, {Heads: 7}},
	}
	wantPhrases(t, predicted(found).Paragraphs[0], "only 900 new links of the 2 of the 3 target relations",
		"best-connected heads", "the best one of 4 of the 9 heads", "!The ranks are among")
}
