// Package recordtest makes run records from synthetic scores, for the tests of their readers.
package recordtest

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"testing"
	"time"

	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
	"github.com/linklab/linklab/registry/datasets"
)

// Run describes a synthetic run.
type Run struct {
	Name string
	// Task and Split default to classify and random.
	Task    protocol.Task
	Split   protocol.SplitKind
	Repeats int
	// Seed picks the test rows, of which Positives (default 100) are true and three times as many false.
	Seed      uint64
	Positives int
	Methods   []Method
}

// Method is a result whose positives score Skill standard deviations above its negatives.
// The one named "degree" is the baseline.
type Method struct {
	Name      string
	Skill     float64
	Condition map[string]any
}

// Begin writes a run's scores into a draft under runsDir. The record lacks its comparisons.
func Begin(t testing.TB, runsDir string, run Run) (*record.Record, *record.Draft) {
	t.Helper()
	g := sdktest.Random(1, sdktest.Shape{Nodes: 300, Edges: 2000, Relations: 2, Types: 2})
	started := time.Now()
	r := &record.Record{
		Run: record.NewID(run.Name, started), Name: run.Name, Started: started, Version: "test",
		Datasets: []datasets.Summary{
			{Name: "synthetic", Nodes: g.NumNodes(), Edges: g.Edges.Len(), Relations: len(g.Relations)},
		},
	}
	draft, err := record.Begin(runsDir, r)
	if err != nil {
		t.Fatal(err)
	}
	run.Positives = cmp.Or(run.Positives, 100)
	for _, method := range run.Methods {
		result, err := run.result(g, r, method)
		if err != nil {
			t.Fatal(err)
		}
		r.Results = append(r.Results, result)
	}
	return r, draft
}

func (run Run) result(g *graph.Graph, r *record.Record, method Method) (record.Result, error) {
	result := record.Result{
		Method: method.Name, Baseline: method.Name == "degree", Condition: method.Condition, Protocol: protocol.Default(),
		Select: metrics.Names(run.Task)[0], Seconds: record.Seconds{Extract: 1, Learn: 0.5},
		Extractors: []record.Step{{Name: method.Name, Plugin: method.Name}}, Candidates: []record.Candidate{{}},
	}
	result.Protocol.Task = cmp.Or(run.Task, protocol.Classify)
	result.Protocol.Split.Kind = cmp.Or(run.Split, protocol.Random)
	var evaluations []metrics.Evaluation
	for i := range run.Repeats {
		rows := run.Seed << 32
		if run.Split != protocol.Given {
			rows += uint64(i)
		}
		source := source{
			g, rand.New(rand.NewPCG(rows, 0)), rand.New(rand.NewPCG(rows+uint64(i), uint64(len(r.Results)+1))), method.Skill,
		}
		repeat := record.Repeat{
			Digests: record.Digests{Rows: fmt.Sprint(rows)}, Audit: protocol.Audit{Graph: protocol.Disjoint, Overlap: 0.25},
		}
		folder := path.Join(record.ScoresDir, fmt.Sprint(len(r.Results)), fmt.Sprint(i))
		if err := os.MkdirAll(filepath.Join(r.Dir, folder), 0o777); err != nil {
			return result, err
		}
		test := source.classify
		if result.IsRanking() {
			test = source.rank
		}
		repeat.Audit.Test.Positives = run.Positives
		evaluation, err := test(r.Dir, folder, &repeat)
		if err != nil {
			return result, err
		}
		evaluations = append(evaluations, evaluation)
		result.Repeats = append(result.Repeats, repeat)
	}
	result.Breakdown = metrics.Combine(evaluations, 0.25)
	return result, nil
}

// source draws rows that all methods share, and noise that is each one's own.
type source struct {
	graph       *graph.Graph
	rows, noise *rand.Rand
	skill       float64
}

func (s source) scored(positives, negatives int) metrics.Scored {
	var scored metrics.Scored
	for i := range positives + negatives {
		label := uint8(0)
		if i < positives {
			label = 1
		}
		scored.Append(s.graph.Edges.At(s.rows.IntN(s.graph.Edges.Len())))
		score := s.skill*float64(label) + 0.9*s.rows.NormFloat64() + 0.4*s.noise.NormFloat64()
		scored.Labels = append(scored.Labels, label)
		scored.Scores = append(scored.Scores, float32(score))
	}
	return scored
}

func (s source) classify(dir, folder string, repeat *record.Repeat) (metrics.Evaluation, error) {
	n := repeat.Audit.Test.Positives
	repeat.Audit.Test.Negatives, repeat.Scores = 3*n, path.Join(folder, record.ScoresFile)
	repeat.Decision = metrics.Decide(metrics.F1, 0, s.scored(n, 3*n), false)
	test, matched := s.scored(n, 3*n), metrics.Matched{Scored: s.scored(0, n)}
	err := record.WriteScores(filepath.Join(dir, folder), s.graph.Schema, test, matched)
	return metrics.Classify(s.graph, test, matched, repeat.Decision), err
}

func (s source) rank(dir, folder string, repeat *record.Repeat) (metrics.Evaluation, error) {
	repeat.Scores = path.Join(folder, record.RanksFile)
	scored := s.scored(repeat.Audit.Test.Positives, 0)
	ranked := metrics.Ranked{Triples: scored.Triples}
	for _, score := range scored.Scores {
		rank := math.Ceil(math.Exp(3 - float64(score)))
		ranked.HeadRanks = append(ranked.HeadRanks, rank+0.5)
		ranked.TailRanks = append(ranked.TailRanks, rank)
	}
	return metrics.Rank(s.graph, ranked), record.WriteRanks(filepath.Join(dir, folder), s.graph.Schema, ranked)
}
