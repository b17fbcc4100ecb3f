package predict

import (
	"slices"
	"testing"

	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/registry/datasets"
)

// viaDisease leads from Aspirin to b3.
func viaDisease(disease int32) graph.Path {
	return graph.Path{Edges: []graph.Triple{link(a0, treats, disease), link(disease, resembles, b3)}}
}

func TestNearCopiesAreFolded(t *testing.T) {
	long := func(disease, drug int32) graph.Path {
		return graph.Path{Edges: []graph.Triple{
			link(a0, treats, disease), link(drug, treats, disease), link(drug, treats, b3),
		}}
	}
	got := newPredictor(t).folded(link(a0, treats, b3), []graph.Path{
		long(b0, a1), long(b1, a2), long(b0, a2), long(b1, a1), long(b2, a1), long(b4, a1),
		{Edges: []graph.Triple{link(a1, treats, b3)}, Weight: 0.5},
	}, false)
	want := []string{
		"Aspirin -treats-> {Fever, b1, b2, …} <-treats- a1 -treats-> b3",
		"Aspirin -treats-> {b1, Fever} <-treats- a2 -treats-> b3",
		"like a1 -treats-> b3 (0.50)",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestPathsThroughHubsComeLast(t *testing.T) {
	p, pair := newPredictor(t), link(a0, treats, b3)
	p.hubsByRelation.Store(int32(resembles), map[int32]bool{b0: true, b3: true})
	reasons := []reason{
		{weight: 3, role: For, paths: []graph.Path{viaDisease(b0)}},
		{weight: 2, role: For, paths: []graph.Path{viaDisease(b0), viaDisease(b1)}},
		{weight: -1, role: Against, paths: []graph.Path{viaDisease(b2)}},
		{weight: metrics.Undefined(), role: Unweighed, paths: []graph.Path{viaDisease(b4)}},
	}
	for i := range reasons {
		p.arrange(pair, &reasons[i], nil)
	}
	got := bestLines(p.summary(pair, reasons, Inquiry{}), 5)
	want := []string{"Aspirin -treats-> {b1, Fever} -resembles- b3", "Aspirin -treats-> Fever -resembles- b3"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestASimilarLinkStandsOnceAmongTheBestLines(t *testing.T) {
	p, pair := newPredictor(t), link(a0, treats, b3)
	like := func(drug int32, likeness float64) graph.Path {
		return graph.Path{Edges: []graph.Triple{link(drug, treats, b3)}, Weight: likeness}
	}
	reasons := []reason{
		{weight: 1, role: For, paths: []graph.Path{like(a1, 0.5), like(a2, 0.4)}},
		{weight: metrics.Undefined(), role: Resembling, paths: []graph.Path{like(a1, 0.75), like(a2, 0.7)}},
	}
	got := bestLines(p.summary(pair, reasons, Inquiry{}), 3)
	if want := []string{"like a1 -treats-> b3 (0.50)", "like a2 -treats-> b3 (0.40)"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestFeaturesAreNamedPlainly(t *testing.T) {
	p := newPredictor(t)
	p.Relations[treats].Title = "heals"
	got := p.PlainFeature(`-treats-> {"Amino\x20Acid,\x20Peptide",Gene} <-other-`)
	if got != "-heals (treats)-> {Amino Acid, Peptide,Gene} <-other-" {
		t.Errorf("got %s", got)
	}
}

func TestRelationsAreFoundByNameOrTitle(t *testing.T) {
	d := newPredictor(t).Domain
	d.Relations[treats].Title, d.Relations[resembles].Title = "joins", "joins"
	d.Dataset = d.Naming([]graph.Relation{datasets.NeighborRelation("bits", 3)})
	got, err := d.RelationsCalled([]string{"similar:bits", "treats", "Joins"})
	if err != nil || !slices.Equal(got, []int32{2, treats, resembles, treats}) {
		t.Errorf("got %v: %v", got, err)
	}
}
