package ranking

import (
	"bytes"
	"cmp"
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"testing"

	"github.com/linklab/linklab/internal/testkit"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/plugins/sdk/graph"
)

var queryMetrics = []string{"recall3", "ndcg4", "ndcg100", "map"}

// list is a query's candidates, with the label 1 for its answers.
type list struct {
	Labels []int
	Scores []float32
}

// listOf finds a query's answers and its other candidates by brute force.
func listOf(s *Search, test graph.Triples, q metrics.Query, score scoreFunc) (l list) {
	pairWith := func(node int32) graph.Triple {
		if q.Side == metrics.Head {
			return graph.Triple{Head: node, Relation: q.Relation, Tail: q.Node}
		}
		return graph.Triple{Head: q.Node, Relation: q.Relation, Tail: node}
	}
	for node := range int32(nodes) {
		if test.Contains(s.Schema.Canonical(pairWith(node))) {
			l.Labels, l.Scores = append(l.Labels, 1), append(l.Scores, score(pairWith(node)))
		}
	}
	for _, other := range othersOf(s, pairWith(0), q.Side == metrics.Head) {
		l.Labels, l.Scores = append(l.Labels, 0), append(l.Scores, score(other))
	}
	return l
}

// overOrders is the mean of a figure over all orders in which the scores fall.
func (l list) overOrders(placed []int, figure func(labels []int) float64) float64 {
	if len(l.Scores) == 0 {
		return figure(placed)
	}
	var counts, some [2]int
	for i, score := range l.Scores {
		if score == slices.Max(l.Scores) {
			counts[l.Labels[i]]++
			some[l.Labels[i]] = i
		}
	}
	var sum float64
	for label, i := range some {
		if counts[label] > 0 {
			rest := list{slices.Concat(l.Labels[:i], l.Labels[i+1:]), slices.Concat(l.Scores[:i], l.Scores[i+1:])}
			sum += float64(counts[label]) * rest.overOrders(append(slices.Clip(placed), label), figure)
		}
	}
	return sum / float64(counts[0]+counts[1])
}

func figureOf(name string, labels []int) float64 {
	cut := cmp.Or(map[string]int{"recall3": 3, "ndcg4": 4}[name], len(labels))
	var answers, found, precisions, gain, ideal float64
	for i, label := range labels {
		answers += float64(label)
		if label == 1 && i < cut {
			found++
			precisions += found / float64(i+1)
			gain += 1 / math.Log2(float64(i+2))
		}
	}
	for i := range min(int(answers), cut) {
		ideal += 1 / math.Log2(float64(i+2))
	}
	switch name {
	case "recall3":
		return found / answers
	case "map":
		return precisions / answers
	}
	return gain / ideal
}

// rankedQueries gives the queries of a random world, each with its list. No test triple is a self-loop.
func rankedQueries(t *testing.T, seed uint64, levels int) ([]metrics.Query, []list) {
	schema, known, test := world(rand.New(rand.NewPCG(seed, 2)))
	test = test.Filter(func(i int) bool { return test.Head[i] != test.Tail[i] })
	score := randomScores(schema, seed, levels)
	search := &Search{Schema: schema, Known: known, Typed: seed%2 == 0, Score: score.scorer}
	ranked, err := search.Rank(t.Context(), test, Rerank{})
	testkit.Must(t, err)
	queries := metrics.Queries(ranked, queryMetrics)
	var lists []list
	answers := 0
	for _, q := range queries {
		lists = append(lists, listOf(search, test, q, score))
		answers += q.Answers
	}
	if answers != 2*test.Len() {
		t.Fatalf("the queries have %d answers, and the triples %d ends", answers, 2*test.Len())
	}
	return queries, lists
}

func TestQueriesEqualBruteForce(t *testing.T) {
	for seed := range uint64(6) {
		queries, lists := rankedQueries(t, seed, []int{1, 4, 1000}[seed%3])
		for i, q := range queries {
			if q.Candidates != len(lists[i].Labels) {
				t.Fatalf("seed %d: %+v, want %d candidates", seed, q, len(lists[i].Labels))
			}
			for _, name := range queryMetrics {
				want := lists[i].overOrders(nil, func(labels []int) float64 { return figureOf(name, labels) })
				if !(math.Abs(float64(q.Values[name])-want) < 1e-12) {
					t.Fatalf("seed %d: %+v, want %s %v", seed, q, name, want)
				}
			}
		}
	}
}

// Its average precision takes a tie as one step, so it is asked only about lists without one.
const scikitLearn = `
import json, sys
from sklearn import metrics as m
out = []
for query in json.load(sys.stdin):
    y, s = query["Labels"], query["Scores"]
    out.append(dict(ndcg4=m.ndcg_score([y], [s], k=4), ndcg100=m.ndcg_score([y], [s])))
    if len(set(s)) == len(s):
        out[-1]["map"] = m.average_precision_score(y, s)
json.dump(out, sys.stdout)`

func TestQueriesAgreeWithScikitLearn(t *testing.T) {
	python := os.Getenv("LINKLAB_PYTHON")
	if python == "" {
		t.Skip("LINKLAB_PYTHON is not set")
	}
	tied, tiedLists := rankedQueries(t, 1, 4)
	untied, untiedLists := rankedQueries(t, 2, 1<<20)
	input, _ := json.Marshal(slices.Concat(tiedLists, untiedLists))
	cmd := exec.CommandContext(t.Context(), python, "-c", scikitLearn)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), os.Stderr
	out, err := cmd.Output()
	testkit.Must(t, err)
	var want []map[string]float64
	testkit.Must(t, json.Unmarshal(out, &want))
	for i, q := range slices.Concat(tied, untied) {
		for name, value := range want[i] {
			if !(math.Abs(float64(q.Values[name])-value) < 1e-12) {
				t.Errorf("%+v, want %s %v", q, name, value)
			}
		}
	}
}

func TestALimitKeepsWholeQueries(t *testing.T) {
	schema, known, test := world(rand.New(rand.NewPCG(1, 3)))
	search := &Search{Schema: schema, Known: known, Score: randomScores(schema, 1, 1000).scorer}
	queriesOf := func(triples graph.Triples) []metrics.Query {
		ranked, err := search.Rank(t.Context(), triples, Rerank{})
		testkit.Must(t, err)
		return metrics.Queries(ranked, []string{"map"})
	}
	all := queriesOf(test)
	kept, total := search.Limit(test, 10)
	some := queriesOf(kept)
	if total != len(all) || len(some) != 10 {
		t.Errorf("%d of %d queries are kept, and there are %d", len(some), total, len(all))
	}
	for _, q := range some {
		same := func(other metrics.Query) bool {
			return other.Node == q.Node && other.Answers == q.Answers && other.Values["map"] == q.Values["map"]
		}
		if !slices.ContainsFunc(all, same) {
			t.Errorf("%+v is not among all queries", q)
		}
	}
}
