package protocol

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
	"github.com/linklab/linklab/registry/datasets"
)

// cooccurrences are those of dated documents that each name four random nodes. An edge weighs its documents.
func cooccurrences(minWeight float32) *datasets.Dataset {
	rng := rand.New(rand.NewPCG(7, 8))
	documentsOf := map[[2]string][]int32{}
	for document := range int32(900) {
		nodes := rng.Perm(130)[:4]
		for i, a := range nodes {
			for _, b := range nodes[:i] {
				pair := [2]string{fmt.Sprintf("n%03d", min(a, b)), fmt.Sprintf("n%03d", max(a, b))}
				documentsOf[pair] = append(documentsOf[pair], document)
			}
		}
	}
	var text strings.Builder
	for pair, documents := range documentsOf {
		if len(documents) >= int(minWeight) {
			fmt.Fprintln(&text, pair[0], "r", pair[1])
		}
	}
	d := datasetOf(sdktest.Graph(text.String(), "r"))
	m := &datasets.Mentions{Start: []int64{0}, Documents: 900, Sum: true, MinWeight: minWeight}
	for _, edge := range d.Edges.Unpack() {
		documents := documentsOf[[2]string{d.IDs.At(int(edge.Head)), d.IDs.At(int(edge.Tail))}]
		for _, document := range documents {
			m.Document = append(m.Document, document)
			m.Time = append(m.Time, float64(document/10))
		}
		m.Start = append(m.Start, int64(len(m.Document)))
		d.Weights = append(d.Weights, float32(len(documents)))
		d.Times = append(d.Times, float64(documents[int(minWeight)-1]/10))
	}
	d.Mentions = m
	return d
}

func TestAHeldOutPairsDocumentsAreGone(t *testing.T) {
	for _, minWeight := range []float32{1, 2} {
		d := cooccurrences(minWeight)
		documentsOf := func(t graph.Triple) []int32 {
			i, _ := d.Edges.Search(t)
			from, to := d.Mentions.Span(i)
			return d.Mentions.Document[from:to]
		}
		for _, config := range []string{
			"split: {kind: random}", "split: {kind: kfold}", "split: {kind: time}",
			"split: {kind: cold-head, test: 0.05, valid: 0.05}",
			"graph: without-examples, examples: 0.05", "labels: some",
		} {
			if strings.HasPrefix(config, "labels") {
				d.Graph = Edits{}.Apply(d.Graph)
				d.Labels = graph.Labelled(shuffled(d.Edges.Unpack(), stream(0, 0))[:100], nil)
			}
			f := foldOf(t, d, config, learner)
			for _, part := range append(partsOf(f), Part{Rows: f.Test, Edits: f.Edits}, Part{Rows: f.Valid, Edits: f.Edits}) {
				gone := map[int32]bool{}
				for _, row := range class(part.Rows, 1) {
					for _, document := range documentsOf(row) {
						gone[document] = true
					}
				}
				edited := part.Edits.Apply(d.Graph)
				for i, edge := range edited.Edges.Unpack() {
					others := filter(documentsOf(edge), func(document int32) bool { return !gone[document] })
					if w := edited.Weights[i]; w > float32(len(others)) || w < minWeight {
						t.Fatalf("%s: %v weighs %v, and has %d documents that are not held out", config, edge, w, len(others))
					}
				}
				if len(gone) == 0 || edited.Edges.Len() == 0 {
					t.Errorf("%s: no row or no edge is left: %+v", config, f.Audit)
				}
			}
		}
	}
}

func TestATimeSplitWeighsEdgesAsTheyWereThen(t *testing.T) {
	d := cooccurrences(1)
	d.Mentions.Document = nil
	f := foldOf(t, d, "split: {kind: time}", learner)
	for _, part := range append(f.Parts, Part{Rows: f.Valid, Edits: f.Edits}) {
		var times []float64
		for _, row := range class(part.Rows, 1) {
			i, _ := d.Edges.Search(row)
			times = append(times, d.Times[i])
		}
		cut, edited := slices.Min(times), part.Edits.Apply(d.Graph)
		for i, edge := range d.Edges.Unpack() {
			from, to := d.Mentions.Span(i)
			want := len(filter(d.Mentions.Time[from:to], func(time float64) bool { return time < cut }))
			got := float32(0)
			if at, found := edited.Edges.Search(edge); found {
				got = edited.Weights[at]
			}
			if got != float32(want) {
				t.Fatalf("before %v, %v weighs %v and has %d mentions", cut, edge, got, want)
			}
		}
	}
}
