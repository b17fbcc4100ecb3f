package record_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/internal/testkit"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/orchestrator/record/recordtest"
	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/plugins/sdk/npy"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
)

func wantProblem(t *testing.T, err error, words string) {
	t.Helper()
	if !problem.Is(err) || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want a problem with %q", err, words)
	}
}

func begin(t *testing.T, runs, name string) (*record.Record, *record.Draft) {
	return recordtest.Begin(t, runs, recordtest.Run{
		Name: name, Repeats: 1, Methods: []recordtest.Method{{Name: "a", Skill: 1}},
	})
}

func commit(t *testing.T, runs, name string) *record.Record {
	r, draft := begin(t, runs, name)
	testkit.Must(t, draft.Commit())
	return r
}

func TestARecordAppearsWholeAndCanBeMoved(t *testing.T) {
	runs := t.TempDir()
	r, draft := begin(t, runs, "../a name")
	if listed, err := record.List(runs); len(listed) != 0 || err != nil {
		t.Errorf("a draft is listed: %v, %v", listed, err)
	}
	testkit.Must(t, draft.Commit())
	draft.Discard()
	moved := filepath.Join(t.TempDir(), "elsewhere")
	testkit.Must(t, os.Rename(filepath.Join(runs, r.Run), moved))
	read, err := record.Find(runs, moved)
	testkit.Must(t, err)
	r.Dir = moved
	want, _ := json.Marshal(r)
	if got, _ := json.Marshal(read); !bytes.Equal(got, want) {
		t.Errorf("read\n%s\nwant\n%s", got, want)
	}
}

func TestARecordOwnsItsLogsButNotItsReport(t *testing.T) {
	dir := commit(t, t.TempDir(), "a").Dir
	for name, want := range map[string]bool{"logs/index.jsonl": true, "scores/0/new.tsv": true, "report.html": false} {
		if got := record.Owns(filepath.Join(dir, name)); got != want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestARecordIsNeverReplaced(t *testing.T) {
	runs := t.TempDir()
	first := commit(t, runs, "first")
	draft, err := record.Begin(runs, &record.Record{Run: first.Run, Name: "second"})
	testkit.Must(t, err)
	if draft.Commit() == nil {
		t.Error("a second record of one identifier was saved")
	}
	if kept, err := record.Open(first.Dir); err != nil || kept.Name != "first" {
		t.Errorf("the first record is gone: %v", err)
	}
}

func TestFind(t *testing.T) {
	runs := t.TempDir()
	_, err := record.Find(runs, "")
	wantProblem(t, err, "linklab run SPEC")
	old, recent, other := commit(t, runs, "treats"), commit(t, runs, "treats"), commit(t, runs, "binds")
	for name, want := range map[string]*record.Record{
		"": other, "treats": recent, old.Run: old, old.Run[:len(old.Run)-1]: old, filepath.Join(old.Dir, record.File): old,
	} {
		if got, err := record.Find(runs, name); err != nil || got.Run != want.Run {
			t.Errorf("%q did not find %s: %v", name, want.Run, err)
		}
	}
	_, err = record.Find(runs, "2")
	wantProblem(t, err, "3 runs start with")
	_, err = record.Find(runs, "nothing")
	wantProblem(t, err, "unknown run")

	testkit.Must(t, os.Truncate(filepath.Join(recent.Dir, record.File), 100))
	_, err = record.Find(runs, "treats")
	wantProblem(t, err, "damaged")
	listed, err := record.List(runs)
	wantProblem(t, err, recent.Run)
	if len(listed) != 2 {
		t.Errorf("%d of the 2 sound records are listed", len(listed))
	}
}

func TestRecordsThatCannotBeRead(t *testing.T) {
	dir := t.TempDir()
	_, err := record.Open(dir)
	wantProblem(t, err, "record.json is missing")
	for content, words := range map[string]string{
		``:                                "damaged",
		`{}`:                              "no format number",
		`{"format": 1}`:                   "no results",
		`{"results": "new", "format": 3}`: "update linklab",
		`{"format": 1, "run": "r", "results": [{"dataset": 3}]}`:                                      "names no dataset",
		`{"format": 1, "run": "r", "datasets": [{}], "results": [{"repeats": [{"scores": "../x"}]}]}`: "not in its folder",
	} {
		testkit.Must(t, os.WriteFile(filepath.Join(dir, record.File), []byte(content), 0o666))
		_, err := record.Open(dir)
		wantProblem(t, err, words)
	}
}

func TestScoresKeepIdentifiersAndBits(t *testing.T) {
	r := &record.Record{Dir: t.TempDir()}
	schema := &graph.Schema{
		IDs: npy.StringsOf("007", "=a\t\"b\""), Relations: []graph.Relation{{Name: "unused"}, {Name: "Gr>G"}},
	}
	test := metrics.Scored{Scores: []float32{1e-30, 0.1}}
	test.Triples, test.Labels = graph.TriplesOf(graph.Triple{Relation: 1}, graph.Triple{Relation: 1, Tail: 1}), []uint8{1,
		0}
	testkit.Must(t, record.WriteScores(r.Dir, schema, test, metrics.Matched{Unmatched: test.Slice(0, 1)}))
	path := filepath.Join(r.Dir, record.ScoresFile)
	data, _ := os.ReadFile(path)
	want := "head\trelation\ttail\tlabel\tscore\n007\tGr>G\t007\t1\t1e-30\n007\tGr>G\t\"=a\t\"\"b\"\"\"\t0\t0.1\n"
	if string(data) != want {
		t.Errorf("wrote %q", data)
	}
	repeat := record.Repeat{
		Scores: record.ScoresFile, Audit: protocol.Audit{Test: protocol.Counts{Positives: 1, Negatives: 1}},
	}
	read, err := r.NewReader().Scores(repeat)
	if err != nil || !slices.Equal(read.Scores, test.Scores) || !slices.Equal(read.Relation, test.Relation) {
		t.Errorf("read %+v: %v", read, err)
	}
	repeat.Audit.Unmatched = 1
	if matched, err := r.NewReader().Matched(repeat); err != nil || matched.Unmatched.Len() != 1 {
		t.Errorf("read %+v: %v", matched, err)
	}
	testkit.Must(t, os.Truncate(path, int64(bytes.LastIndex(data, []byte("007")))))
	_, err = r.NewReader().Scores(repeat)
	wantProblem(t, err, "1 rows in place of 2")
}

func TestOnlySoughtEndsHaveARow(t *testing.T) {
	r, none := &record.Record{Dir: t.TempDir()}, math.NaN()
	g := sdktest.Graph("a r b\na r c\nb r c")
	ranked := metrics.Ranked{Triples: g.Edges, HeadRanks: []float64{2, none, 4}, TailRanks: []float64{none, 1.5, 5}}
	testkit.Must(t, record.WriteRanks(r.Dir, g.Schema, ranked))
	data, _ := os.ReadFile(filepath.Join(r.Dir, record.RanksFile))
	if lines := bytes.Count(data, []byte("\n")); lines != 5 {
		t.Errorf("wrote %q", data)
	}
	repeat := record.Repeat{Scores: record.RanksFile, Audit: protocol.Audit{Test: protocol.Counts{Positives: 3}}}
	read, err := r.NewReader().Ranks(repeat)
	read.Standings = ranked.Standings // this file has none
	if err != nil || fmt.Sprint(read) != fmt.Sprint(ranked) {
		t.Errorf("read %v: %v", read, err)
	}
}
