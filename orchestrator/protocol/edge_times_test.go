package protocol

import (
	"slices"
	"testing"

	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
)

// An edge of cooccurrences exists from its second document. Those of held-out pairs do not count.
func TestAnEdgeIsDatedByTheMentionsThatAreLeft(t *testing.T) {
	d := cooccurrences(2)
	documentsOf := func(edge int) []int32 {
		from, to := d.Mentions.Span(edge)
		return slices.Clone(d.Mentions.Document[from:to])
	}
	f := foldOf(t, d, "split: {kind: cold-head, test: 0.02, valid: 0.02}", Request{Seed: 1})
	gone := map[int32]bool{}
	for _, row := range slices.Concat(class(f.Test, 1), class(f.Valid, 1)) {
		edge, _ := d.Edges.Search(row)
		for _, document := range documentsOf(edge) {
			gone[document] = true
		}
	}
	g, later := f.Edits.Apply(d.Graph), 0
	for i, time := range g.Times {
		edge, _ := d.Edges.Search(g.Edges.At(i))
		left := slices.DeleteFunc(documentsOf(edge), func(document int32) bool { return gone[document] })
		if want := float64(left[1] / 10); time != want {
			t.Fatalf("%v has the time %v, where %v is due", g.Edges.At(i), time, want)
		}
		if time != d.Times[edge] {
			later++
		}
	}
	if later == 0 {
		t.Error("no edge lost one of its first documents")
	}
}

func TestFalseEdgesHaveTheTimesOfEdgesThatStay(t *testing.T) {
	d := tangled()
	f := foldOf(t, d, `noise: "2:1", split: {kind: time}`, Request{Seed: 1})
	g := f.Edits.Apply(d.Graph)
	var ofTrue, ofFalse []float64
	for i, time := range g.Times {
		if f.Edits.Added.Contains(g.Edges.At(i)) {
			ofFalse = append(ofFalse, time)
		} else {
			ofTrue = append(ofTrue, time)
		}
	}
	isForeign := func(time float64) bool { return !slices.Contains(ofTrue, time) }
	if len(ofFalse) == 0 || slices.Min(ofFalse) == slices.Max(ofFalse) || slices.ContainsFunc(ofFalse, isForeign) {
		t.Errorf("false edges have the times %v", ofFalse)
	}
}

func TestAFalseEdgeHasTheTimeOfItsTwin(t *testing.T) {
	g := sdktest.Graph("a r b\nb r c\nc r d\nb s a\nc s b\nd s c\ne\nf\ng\nh")
	for _, edge := range g.Edges.Unpack() {
		g.Times = append(g.Times, float64(edge.Head*edge.Tail%5))
	}
	var added []graph.Triple
	for node := int32(4); node < 8; node++ {
		added = append(added, graph.Triple{Head: node, Tail: 1}, graph.Triple{Head: 1, Relation: 1, Tail: node})
	}
	edited := Edits{Added: graph.SortedSet(added)}.Apply(g)
	for pair := range slices.Chunk(added, 2) {
		one, _ := edited.Edges.Search(pair[0])
		other, _ := edited.Edges.Search(pair[1])
		if edited.Times[one] != edited.Times[other] {
			t.Errorf("%v have the times %v and %v", pair, edited.Times[one], edited.Times[other])
		}
	}
}
