package protocol

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/linklab/linklab/internal/testkit"
	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
)

func TestAddedNodesAreInNoRowAndAreNoCandidates(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	var edges, added strings.Builder
	for i := range 300 {
		fmt.Fprintf(&edges, "d%d:drug binds t%d:target\n", rng.IntN(80), rng.IntN(40))
		fmt.Fprintf(&added, "new%d:drug\n", i)
	}
	bare, d := datasetOf(sdktest.Graph(edges.String())), datasetOf(sdktest.Graph(edges.String()+added.String()))
	isAdded := func(node int32) bool { return strings.HasPrefix(d.IDs.At(int(node)), "new") }
	for node := range int32(d.NumNodes()) {
		if isAdded(node) {
			d.Added = append(d.Added, node)
		}
	}
	splits := []string{"cover: false", "kind: kfold", "kind: cold-head", "kind: cold-tail", "kind: cold-both"}
	for _, split := range splits {
		for _, keys := range []string{
			"negatives: typed", "negatives: any", "negatives: corrupt, candidates: typed", "imbalance: all", "task: rank",
		} {
			config := fmt.Sprintf("split: {%s}, %s", split, keys)
			f := foldOf(t, d, config, learner)
			for _, rows := range []graph.Triples{f.Train.Triples, f.Valid.Triples, f.Test.Triples} {
				if slices.ContainsFunc(slices.Concat(rows.Head, rows.Tail), isAdded) {
					t.Errorf("%s: a row has an added node", config)
				}
			}
			if f.Candidates.Test == nil || slices.ContainsFunc(f.Candidates.Test, isAdded) {
				t.Errorf("%s: an added node is a candidate", config)
			}
		}
	}
	if with, without := Prior(d, 0), Prior(bare, 0); with < without*0.999 || with > without*1.001 {
		t.Errorf("added nodes change the prior from %g to %g", without, with)
	}
}

func TestAFinalFoldIsolatesItsColdNodesOnRequest(t *testing.T) {
	d := areas()
	config, err := configOf(t, "relations: [treats]").Resolve(d)
	testkit.Must(t, err)
	final, err := config.Final(d, ColdTail)
	testkit.Must(t, err)
	for _, isolated := range []bool{false, true} {
		f, err := Make(d, final, Request{Learner: true, Final: true, Isolated: isolated})
		testkit.Must(t, err)
		for _, part := range f.Parts {
			edges := part.Edits.Apply(d.Graph).Edges
			wantCold(t, d, "cold-tail", part.Rows, edges.Unpack())
			if keepsGene := slices.Contains(edges.Head, part.Rows.Tail[0]); keepsGene == isolated {
				t.Errorf("isolated is %v, and a cold disease keeps its gene: %v", isolated, keepsGene)
			}
		}
	}
	untreated, _ := d.FindNode("59s")
	d.Added = []int32{untreated}
	plans, err := config.ColdPlans(d)
	testkit.Must(t, err)
	if !slices.ContainsFunc(plans, func(p ColdPlan) bool { return p.Novelty == Novelty{Kind: ColdTail, Isolated: true} }) {
		t.Errorf("an added disease brings %v", plans)
	}
}
