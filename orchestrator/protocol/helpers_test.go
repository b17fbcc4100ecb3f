package protocol

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	"gonum.org/v1/gonum/integrate"
	"gonum.org/v1/gonum/stat"

	"github.com/linklab/linklab/internal/testkit"
	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
	"github.com/linklab/linklab/registry/datasets"
)

// configOf decodes the inside of a YAML map over the defaults.
func configOf(t testing.TB, text string) Config {
	t.Helper()
	var values map[string]any
	testkit.Must(t, yaml.Unmarshal([]byte("{"+text+"}"), &values))
	data, err := json.Marshal(values)
	testkit.Must(t, err)
	c := Default()
	testkit.Must(t, json.Unmarshal(data, &c))
	return c
}

func foldOf(t testing.TB, d *datasets.Dataset, config string, r Request) *Fold {
	t.Helper()
	f, err := Make(d, configOf(t, config), r)
	testkit.Must(t, err)
	return f
}

var learner = Request{Seed: 1, Learner: true}

func datasetOf(g *graph.Graph) *datasets.Dataset { return &datasets.Dataset{Graph: g} }

// The relations of the tangled dataset.
const (
	binds     = iota // symmetric
	near             // symmetric in the data, but stored with both directions
	treatedBy        // the inverse of treats
	treats
	upregulates // has self-loops
)

// tangled is a random typed graph with every kind of twin, a few of them missing, and with
// self-loops, weights and times.
func tangled() *datasets.Dataset {
	rng := rand.New(rand.NewPCG(1, 2))
	node := func(kind string, n int) string { return fmt.Sprintf("%s%d:%s", kind, rng.IntN(n), kind) }
	var text strings.Builder
	for i := range 200 {
		drug, disease, a, b := node("drug", 90), node("disease", 70), node("gene", 80), node("gene", 80)
		fmt.Fprintln(&text, drug, "treats", disease)
		fmt.Fprintln(&text, a, "near", b)
		fmt.Fprintln(&text, node("drug", 90), "binds", node("gene", 80))
		fmt.Fprintln(&text, node("gene", 80), "upregulates", node("gene", 80))
		if i%50 != 0 {
			fmt.Fprintln(&text, disease, "treated_by", drug)
			fmt.Fprintln(&text, b, "near", a)
		} else {
			fmt.Fprintln(&text, a, "upregulates", a)
		}
	}
	d := datasetOf(sdktest.Graph(text.String(), "binds"))
	d.Inverse, d.Mirrored = []int32{-1, -1, treats, treatedBy, -1}, []bool{false, true, false, false, false}
	for _, relation := range d.Edges.Relation {
		d.Weights = append(d.Weights, float32(100*int(relation)+2+rng.IntN(50)))
		d.Times = append(d.Times, float64(rng.IntN(40)))
	}
	return d
}

// linkOf names the link of a triple of the tangled dataset, without the code under test.
func linkOf(t graph.Triple) graph.Triple {
	if t.Relation == treatedBy || t.Relation <= near && t.Head > t.Tail {
		t.Head, t.Tail = t.Tail, t.Head
	}
	if t.Relation == treatedBy {
		t.Relation = treats
	}
	return t
}

func linkSet(list []graph.Triple) set {
	s := set{}
	for _, t := range list {
		s[linkOf(t)] = true
	}
	return s
}

func class(e graph.Examples, label uint8) (list []graph.Triple) {
	for i, l := range e.Labels {
		if l == label {
			list = append(list, e.At(i))
		}
	}
	return list
}

// withLabels labels some edges of treats true and some false, and, if asked, some other pairs too.
func withLabels(d *datasets.Dataset, beyondEdges bool) *datasets.Dataset {
	from, _ := d.Edges.Span(treats)
	edges := d.Edges.Slice(from, from+120).Unpack()
	edges = shuffled(edges, stream(0, 0))
	yes, no := edges[:80], edges[80:]
	if beyondEdges {
		known := linkSet(d.Edges.Unpack())
		heads, tails := d.Sides(treats)
		var pairs []graph.Triple
		for _, head := range heads {
			for _, tail := range tails {
				pairs = append(pairs, graph.Triple{Head: head, Relation: treats, Tail: tail})
			}
		}
		pairs = shuffled(filter(pairs, func(t graph.Triple) bool { return !known[t] }), stream(0, 0))
		yes = append(pairs[:70:70], yes...)
		no = append(pairs[70:700:700], no...)
	}
	d.Labels = graph.Labelled(yes, no)
	return d
}

// neighbours is a graph as sets, without directions.
func neighbours(edges []graph.Triple) map[int32]map[int32]bool {
	n := map[int32]map[int32]bool{}
	for _, t := range edges {
		for _, ends := range [][2]int32{{t.Head, t.Tail}, {t.Tail, t.Head}} {
			if n[ends[0]] == nil {
				n[ends[0]] = map[int32]bool{}
			}
			if t.Head != t.Tail {
				n[ends[0]][ends[1]] = true
			}
		}
	}
	return n
}

func auroc(positives, negatives []graph.Triple, score func(graph.Triple) float64) float64 {
	var scores []float64
	var labels []bool
	for i, list := range [][]graph.Triple{positives, negatives} {
		for _, t := range list {
			scores = append(scores, score(t))
			labels = append(labels, i == 0)
		}
	}
	stat.SortWeightedLabeled(scores, labels, nil)
	tpr, fpr, _ := stat.ROC(nil, scores, labels, nil)
	return integrate.Trapezoidal(fpr, tpr)
}

func degreeProduct(g *graph.Graph) func(graph.Triple) float64 {
	n := g.Neighbors()
	return func(t graph.Triple) float64 { return float64((1 + n.Degree(t.Head)) * (1 + n.Degree(t.Tail))) }
}
