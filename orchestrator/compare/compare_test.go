package compare

import (
	"encoding/csv"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/orchestrator/record/recordtest"
)

var threeMethods = []recordtest.Method{
	{Name: "degree", Skill: 0.5}, {Name: "good", Skill: 2}, {Name: "as-good", Skill: 2},
}

func completed(t *testing.T, run recordtest.Run) *record.Record {
	t.Helper()
	r, _ := recordtest.Begin(t, t.TempDir(), run)
	if err := Complete(r); err != nil {
		t.Fatal(err)
	}
	return r
}

func printed(t *testing.T, format string, records ...*record.Record) string {
	t.Helper()
	var out strings.Builder
	if err := Print(&out, format, records...); err != nil {
		t.Fatal(err)
	}
	t.Log("\n" + out.String())
	return out.String()
}

func wantLines(t *testing.T, out string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?m)" + pattern).MatchString(out) {
			t.Errorf("no line matches %s", pattern)
		}
	}
}

func verdicts(t *testing.T, records ...*record.Record) (all []Verdict) {
	t.Helper()
	sections, err := Sections(records...)
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range sections {
		for _, e := range s.Entries {
			all = append(all, s.Verdict(e))
		}
	}
	return all
}

func TestTiesAndRealDifferences(t *testing.T) {
	for _, task := range []protocol.Task{protocol.Classify, protocol.Rank} {
		for split, repeats := range map[protocol.SplitKind]int{protocol.Random: 5, protocol.Given: 1} {
			r := completed(t, recordtest.Run{Task: task, Split: split, Repeats: repeats, Seed: 1, Methods: threeMethods})
			if got := verdicts(t, r); !slices.Equal(got, []Verdict{Best, Tied, Worse}) {
				t.Errorf("%s on a %s split: %v", task, split, got)
			}
			out := printed(t, "text", r)
			wantLines(t, out, `^\* (as-)?good +0\.\d{3} ±0\.\d{3} .* best`, `^~ (as-)?good `,
				`^  degree .* -0\.\d{3} +(<0\.001|0\.0\d\d)`)
			if wide := regexp.MustCompile(`.{81}`).FindString(out); wide != "" {
				t.Errorf("wider than a terminal: %s", wide)
			}
		}
	}
}

func TestPIsCorrectedForAllPairs(t *testing.T) {
	r := completed(t, recordtest.Run{Repeats: 5, Methods: threeMethods})
	values := map[string][]metrics.Number{}
	for _, result := range r.Results {
		values[result.Method] = result.Metrics[metrics.AUROC].Values
	}
	var raw, got []metrics.Number
	for _, c := range r.Comparisons {
		if c.Metric != metrics.AUROC {
			continue
		}
		gap := metrics.OverSplits(metrics.Differences(values[c.A], values[c.B]), 0.25)
		if c.A == "degree" || c.Difference != gap.Mean {
			t.Errorf("%+v, want the baseline second and a difference of %v", c, gap.Mean)
		}
		raw = append(raw, gap.P())
		got = append(got, c.P)
	}
	if len(got) != 3 || !slices.Equal(got, metrics.Holm(raw)) {
		t.Errorf("p is %v, from %v", got, raw)
	}
}

func TestSeedsOnOneSplitDoNotHideTheLuckOfItsRows(t *testing.T) {
	width := func(repeats int) float64 {
		r := completed(t, recordtest.Run{Split: protocol.Given, Repeats: repeats, Methods: threeMethods[:1]})
		if r.Results[0].ByRelation["r0"][metrics.AUROC].CI95 != nil {
			t.Error("a relation has an interval from seeds alone")
		}
		interval := r.Results[0].Metrics[metrics.AUROC].CI95
		return float64(interval[1] - interval[0])
	}
	if one, many := width(1), width(20); math.Abs(many/one-1) > 0.1 {
		t.Errorf("the interval is %.3f wide with one seed and %.3f with 20", one, many)
	}
}

func TestRunsArePairedOnlyOnTheSameRows(t *testing.T) {
	for _, split := range []protocol.SplitKind{protocol.Random, protocol.Given} {
		run := func(seed uint64, skill float64) *record.Record {
			return completed(t, recordtest.Run{
				Split: split, Repeats: 4, Seed: seed, Methods: []recordtest.Method{threeMethods[0], {Name: "m", Skill: skill}},
			})
		}
		first, same, other := run(1, 1.5), run(1, 3), run(2, 3)
		if got := verdicts(t, first, same); !slices.Equal(got, []Verdict{Best, Worse, Worse}) {
			t.Errorf("the same rows, and the baseline once: %v", got)
		}
		wantLines(t, printed(t, "text", first, same), `^\* m \[2\]`)
		if got := verdicts(t, first, other); !slices.Equal(got, slices.Repeat([]Verdict{Unpaired}, 4)) {
			t.Errorf("different rows: %v", got)
		}
		if out := printed(t, "text", first, other); !strings.Contains(out, NotPaired) || strings.Contains(out, "Δ") {
			t.Error("different rows are not said to be unpaired")
		}
	}
}

func TestRunsThatShareNoTableSaySo(t *testing.T) {
	classified := completed(t, recordtest.Run{Repeats: 2, Methods: threeMethods})
	ranked := completed(t, recordtest.Run{Task: protocol.Rank, Repeats: 2, Methods: threeMethods})
	wantLines(t, printed(t, "text", classified, ranked), runsApart)
}

func TestEachConditionHasATableWithTheBaseline(t *testing.T) {
	r := completed(t, recordtest.Run{Repeats: 3, Methods: []recordtest.Method{
		{Name: "m", Skill: 3, Condition: map[string]any{"learner.params.c": 0.1}},
		{Name: "m", Skill: 4, Condition: map[string]any{"learner.params.c": 1e6}},
		threeMethods[0],
	}})
	if got := verdicts(t, r); !slices.Equal(got, []Verdict{Best, Worse, Best, Worse}) {
		t.Errorf("got %v", got)
	}
	wantLines(t, printed(t, "text", r), `^learner.params.c = 0.1$`, `^learner.params.c = 1000000$`)
}

func TestChoicesNotesAndFailures(t *testing.T) {
	r, _ := recordtest.Begin(t, t.TempDir(), recordtest.Run{Repeats: 3, Methods: threeMethods})
	c := func(value float64) map[string]any { return map[string]any{"learner.params.c": value} }
	r.Datasets[0].Notes = []string{"12 duplicate lines were merged."}
	r.Results[0].Repeats[0].Audit.Unseen = 6
	r.Results[0].Repeats[0].Audit.Unmatched = 60
	r.Results[1].Chosen = []map[string]any{c(1), c(10), c(10)}
	r.Results[1].Candidates = []record.Candidate{
		{Params: c(1)}, {Params: c(10)}, {Params: c(99), Error: new("a score is NaN")},
	}
	r.Results[2] = record.Result{
		Method: "broken", Protocol: r.Results[2].Protocol, Error: new("signal: killed\nlast words"),
	}
	if err := Complete(r); err != nil {
		t.Fatal(err)
	}
	wantLines(t, printed(t, "text", r), `^synthetic: 300 nodes, 1,9\d\d edges, 2 relations$`, `12 duplicate lines`,
		`c=10 \(2/3\)$`,
		`^degree: matched_auroc leaves out 20 of 100 test positives`,
		`^degree: .*unseen in training: 2 of 100`, `^good: candidate c=99 failed: a score is NaN$`,
		`^  broken +failed$`, `^broken failed: signal: killed\n  last words$`)
}

func TestAnInductiveTestCountsTheNodesWithoutAnEdgeInItsOwnGraph(t *testing.T) {
	r, _ := recordtest.Begin(t, t.TempDir(), recordtest.Run{Repeats: 3, Methods: threeMethods})
	for i := range r.Results {
		r.Results[i].Protocol.Split.Inference = true
	}
	r.Results[0].Repeats[0].Audit.Unseen = 6
	if err := Complete(r); err != nil {
		t.Fatal(err)
	}
	wantLines(t, printed(t, "text", r), `^degree: .*no edge in the inference graph: 2 of 100`)
}

func TestNamesStayTextInEveryFormat(t *testing.T) {
	const name = "=a|<b>_\\x\x1b"
	r := completed(t, recordtest.Run{
		Repeats: 2, Methods: []recordtest.Method{
			{Name: name, Skill: 3, Condition: map[string]any{"k": name}}, threeMethods[0],
		},
	})
	for format, want := range map[string]string{
		"text":     `=a|<b>_\x\x1b`,
		"markdown": `=a\|&lt;b&gt;\_\\x\\x1b`,
		"latex":    `=a\textbar{}\textless{}b\textgreater{}\_\textbackslash{}x\textbackslash{}x1b`,
		"csv":      `'=a|<b>_\x\x1b`,
	} {
		if out := printed(t, format, r); strings.Count(out, want) != strings.Count(out, "=a") ||
			!strings.Contains(out, want) {
			t.Errorf("%s does not always have %s", format, want)
		}
	}
	rows, err := csv.NewReader(strings.NewReader(printed(t, "csv", r))).ReadAll()
	if err != nil || len(rows) != 3 || rows[1][slices.Index(rows[0],
		"auroc")] != record.FormatNumber(r.Results[0].Metrics[metrics.AUROC].Mean) {
		t.Errorf("read %v: %v", rows, err)
	}
}

func TestAResultStandsOnlyUnderConditionsThatItRanUnder(t *testing.T) {
	changes := map[string]func(*record.Result, int){
		"protocol.noise":     func(r *record.Result, i int) { r.Protocol.Noise = []protocol.Ratio{"4:1", "1:1", ""}[i] },
		"protocol.connected": func(r *record.Result, i int) { r.Protocol.Connected = []int{2, 3, 0}[i] },
		"learner.params.c":   func(r *record.Result, i int) { r.Learner = &record.Step{Params: map[string]any{"c": i}} },
	}
	for axis, change := range changes {
		r, _ := recordtest.Begin(t, t.TempDir(), recordtest.Run{Repeats: 3, Methods: []recordtest.Method{
			{Name: "swept", Skill: 1, Condition: map[string]any{axis: 0}},
			{Name: "swept", Skill: 1, Condition: map[string]any{axis: 1}},
			{Name: "other", Skill: 3},
		}})
		for i := range r.Results {
			change(&r.Results[i], i)
		}
		// Format 1 stored such comparisons.
		r.Comparisons = []record.Comparison{
			{A: "other", B: "swept", Metric: metrics.AUPRC, Condition: r.Results[0].Condition},
		}
		sections, err := Sections(r)
		if err != nil || len(sections) != 3 {
			t.Fatalf("%s: %d sections: %v", axis, len(sections), err)
		}
		for _, s := range sections {
			if len(s.Entries) != 1 || len(s.Comparisons) > 0 || s.Title() == "" {
				t.Errorf("%s: %q has %d entries and %d comparisons", axis, s.Title(), len(s.Entries), len(s.Comparisons))
			}
		}
	}
}

func TestOtherDataOrCandidatesShareNoTable(t *testing.T) {
	run := func(seed uint64) *record.Record {
		return completed(t, recordtest.Run{Task: protocol.Rank, Repeats: 3, Seed: seed, Methods: threeMethods})
	}
	first, otherData, typed := run(1), run(2), run(1)
	otherData.Datasets[0].Edges++
	for i := range typed.Results {
		typed.Results[i].Protocol.Candidates = protocol.TypedCandidates
	}
	for _, other := range []*record.Record{otherData, typed} {
		wantLines(t, printed(t, "text", first, other), runsApart, `^rank on synthetic \[1\]$`, `^rank on synthetic \[2\]$`)
	}
}

func TestTooLittleDataIsNoTie(t *testing.T) {
	perfect := []recordtest.Method{{Name: "a", Skill: 50}, {Name: "b", Skill: 50}}
	for remark, run := range map[string]recordtest.Run{
		"^Two splits say little":       {Repeats: 2, Methods: threeMethods[1:]},
		"^Too few test rows .* 11 pos": {Split: protocol.Given, Repeats: 1, Positives: 11, Methods: perfect},
	} {
		r := completed(t, run)
		if got := verdicts(t, r); !slices.Equal(got, []Verdict{Best, Undecided}) {
			t.Errorf("%s: %v", remark, got)
		}
		out := printed(t, "text", r)
		wantLines(t, out, remark, `^\? undecided`)
		if strings.Contains(out, "±0.000") || strings.Contains(out, "tied") {
			t.Error("the table is too sure")
		}
	}
}

func TestAColdSplitOfFewNodesIsRemarkedOn(t *testing.T) {
	r := completed(t, recordtest.Run{Split: protocol.ColdTail, Repeats: 1, Positives: 20, Methods: threeMethods})
	wantLines(t, printed(t, "text", r), `^The test rests on \d+ held-out nodes`, "rows that share a node")
}

func TestSeveralRunsAreNamedWithTheKeysInWhichTheyDiffer(t *testing.T) {
	run := func(name string, task protocol.Task, change func(*protocol.Config)) *record.Record {
		r := completed(t, recordtest.Run{Name: name, Task: task, Repeats: 2, Methods: threeMethods})
		for i := range r.Results {
			config := &r.Results[i].Protocol
			change(config)
			r.Results[i].Repeats[0].Audit.Graph = config.Mode(protocol.Request{Learner: true})
		}
		return r
	}
	same := func(*protocol.Config) {}
	plain := run("plain", protocol.Classify, same)
	other := run("other", protocol.Classify, func(c *protocol.Config) {
		c.Graph = protocol.Disjoint
		c.Evidence = []string{"r"}
		c.Split.Valid = 0.2
	})
	rotating := run("rotating", protocol.Classify, func(c *protocol.Config) { c.Graph = protocol.Rotate })
	old, err := record.Open("../record/testdata/format1")
	if err != nil {
		t.Fatal(err)
	}
	for want, second := range map[string]*record.Record{
		`\(graph: rotate, split.valid: 0.1\); \[2\] other \(evidence: \["r"\], graph: disjoint, split.valid: 0.2\)`: other,
		`; \[2\] rotating\.$`:                                                  rotating,
		`\(task: classify\); \[2\] ranks \(task: rank\)`:                       run("ranks", protocol.Rank, same),
		`model of degrees, graph: rotate.*product of degrees.*graph: disjoint`: old,
	} {
		wantLines(t, printed(t, "text", plain, second), `^Runs: \[1\] plain.*`+want)
	}
	if out := printed(t, "text", plain); strings.Contains(out, "Runs:") {
		t.Error("a single run has a line of runs")
	}
}
