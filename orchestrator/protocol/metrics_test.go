package protocol

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/linklab/linklab/internal/testkit"
	"github.com/linklab/linklab/registry/datasets"
)

func TestColdSplitsGetMetricsOfQueries(t *testing.T) {
	d := tangled()
	for config, want := range map[string]string{
		"split: {kind: cold-head}":                               "[map recall10] true",
		"split: {kind: cold-head}, task: rank":                   "[map recall10] false",
		"split: {kind: cold-tail}, metrics: [recall5, map]":      "[map recall5] false",
		"split: {kind: cold-tail}, metrics: [hits5], queries: 9": "[map recall10 hits5] true",
		"metrics: [ndcg5, ndcg5]":                                "[ndcg5] false",
		"split: {kind: kfold}":                                   "[] false",
	} {
		once, err := configOf(t, "relations: [treats], "+config).Resolve(d)
		testkit.Must(t, err)
		twice, _ := once.Resolve(d)
		if got := fmt.Sprint(once.Metrics, once.Queries > 0); got != want || !reflect.DeepEqual(once, twice) {
			t.Errorf("%s: got %s, want %s; resolved again: %v", config, got, want, twice.Metrics)
		}
	}
}

// A learner that remembers its negatives must not find the answers as the candidates that it never saw.
func TestAnswersAreTrainingNegativesAsOftenAsOtherCandidates(t *testing.T) {
	const config = "relations: [treats], metrics: [map], split: {test: 0.4, cover: false}, imbalance: "
	for _, imbalance := range []string{"{train: '1:25'}", "{train: '1:25', test: all}"} {
		f := foldOf(t, tangled(), config+imbalance, learner)
		if !strings.Contains(fmt.Sprint(f.Audit.Notes), "training negatives may be held-out positives") {
			t.Errorf("%s: the notes are %q", imbalance, f.Audit.Notes)
		}
		var shares [2]float64
		for label := range shares {
			rows := class(f.Test, uint8(label))
			shares[label] = float64(len(filter(rows, f.Train.Contains))) / float64(len(rows))
		}
		if shares[1] < 0.3 || shares[1] < shares[0]-0.2 || shares[1] > shares[0]+0.2 {
			t.Errorf("%s: these shares of the test negatives and positives are training rows: %.2f", imbalance, shares)
		}
	}
}

func TestMatchingValidationChangesNoOtherRow(t *testing.T) {
	d, request := tangled(), learner
	request.MatchValid = true
	want, got := foldOf(t, d, "imbalance: '1:8'", learner), foldOf(t, d, "imbalance: '1:8'", request)
	ends := map[int32]int{}
	for _, pair := range got.ValidMatched.Unpack() {
		ends[pair.Head]++
		ends[pair.Tail]++
		if got.Train.Contains(pair) || d.Edges.Contains(pair) {
			t.Errorf("%v is a training row or an edge", pair)
		}
	}
	for _, pair := range class(got.Valid, 1) {
		if !got.ValidUnmatched.Contains(pair) {
			ends[pair.Head]--
			ends[pair.Tail]--
		}
	}
	for node, surplus := range ends {
		if surplus != 0 {
			t.Errorf("node %d is an end of %d more negatives than positives", node, surplus)
		}
	}
	got.ValidMatched, got.ValidUnmatched = want.ValidMatched, want.ValidUnmatched
	if len(ends) == 0 || !reflect.DeepEqual(got, want) {
		t.Errorf("%d nodes are matched, and the folds may differ", len(ends))
	}
}

func TestNoTrainingRowOfAColdSplitIsACandidate(t *testing.T) {
	for _, keys := range []string{
		"split: {kind: cold-head}", "split: {kind: cold-tail}, side: head", "split: {kind: cold-both}",
	} {
		for _, d := range []*datasets.Dataset{areas(), areas("treats")} {
			f := foldOf(t, d, "relations: [treats], imbalance: all, "+keys, learner)
			queries, side := endsIn(d, class(f.Test, 1)), strings.Count(keys, "cold-tail")
			for node := range endsIn(d, f.Train.Unpack())[side] {
				if queries[side][node] {
					t.Fatalf("%s: the query %s is in a training row", keys, d.IDs.At(int(node)))
				}
			}
			if notes := fmt.Sprint(f.Audit.Notes); strings.Contains(notes, "protocol.metrics") {
				t.Errorf("%s: %s", keys, notes)
			}
		}
	}
}

func TestAnswersAreNotRankedAmongUnconnectedCandidates(t *testing.T) {
	cold, err := configOf(t, "split: {kind: cold-head}, connected: 3").Resolve(tangled())
	if err != nil || cold.Metrics != nil {
		t.Errorf("the metrics are %v, and the error %v", cold.Metrics, err)
	}
	cold.Metrics = []string{"map"}
	if err := cold.Validate(); err == nil || !strings.Contains(err.Error(), "gives it away") {
		t.Errorf("got the error %v", err)
	}
}
