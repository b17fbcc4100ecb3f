package protocol

import (
	"slices"
	"testing"

	"github.com/linklab/linklab/internal/testkit"
	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
	"github.com/linklab/linklab/registry/datasets"
)

func TestATestIsApartUnlessAnotherRepeatValidatesOnItsRows(t *testing.T) {
	// It is so sparse that two draws of negatives do not meet by chance.
	plain := func() *datasets.Dataset { return datasetOf(sdktest.Random(1, sdktest.Shape{Nodes: 2000, Edges: 1500})) }
	sparse := func(ownNegatives bool) *datasets.Dataset {
		d := plain()
		splitOf := func(t graph.Triple) datasets.Split {
			return []datasets.Split{datasets.Test, datasets.Valid, datasets.Train, datasets.Train}[hashOf(t)%4]
		}
		for i, edge := range d.Edges.Unpack() {
			d.Splits, d.Times = append(d.Splits, splitOf(edge)), append(d.Times, float64(i%40))
		}
		if ownNegatives {
			drawn := foldOf(t, plain(), "imbalance: '1:5', split: {cover: false}", Request{})
			d.Negatives = graph.SortedSet(class(drawn.Test, 0))
			for _, negative := range d.Negatives.Unpack() {
				d.NegativeSplits = append(d.NegativeSplits, splitOf(negative))
			}
		}
		return d
	}
	for _, kind := range []string{"random", "given", "time"} {
		for _, rest := range []string{"graph: auto", "graph: without-examples, examples: 0.5", "task: rank"} {
			for _, ownNegatives := range []bool{false, true} {
				d, config := sparse(ownNegatives), "split: {repeats: 2, cover: false, kind: "+kind+"}, "+rest
				resolved, err := configOf(t, config).Resolve(d)
				testkit.Must(t, err)
				valid, test := foldOf(t, d, config, Request{}).Valid, foldOf(t, d, config, Request{Repeat: 1}).Test
				apart := !slices.ContainsFunc(valid.Unpack(), graph.SortedSet(test.Unpack()).Contains)
				if resolved.KeepsTestApart() != apart {
					t.Errorf("%s, own negatives: %t; the rows are apart: %t", config, ownNegatives, apart)
				}
			}
		}
	}
}
