package protocol

import (
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/linklab/linklab/internal/testkit"
	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/plugins/sdk/npy"
	"github.com/linklab/linklab/registry/datasets"
	"github.com/linklab/linklab/registry/datasets/readers"
)

func BenchmarkHetionet(b *testing.B) {
	if os.Getenv("LINKLAB_DATA") == "" {
		b.Skip("LINKLAB_DATA is not set")
	}
	d, err := readers.Load(b.Context(), readers.SourceOf("hetionet"), readers.Options{Threads: 1, Notef: b.Logf})
	testkit.Must(b, err)
	for name, config := range map[string]string{"treats": "relations: [CtD], imbalance: '1:10'", "all": "task: classify",
		"denoise": "task: denoise"} {
		b.Run(name, func(b *testing.B) {
			for r := learner; b.Loop(); r.Repeat++ {
				foldOf(b, d, config, r).Edits.Apply(d.Graph)
			}
		})
	}
}

// literature is a synthetic graph of SemMedDB's shape, with hubs, type sets and curated positives.
func literature() *datasets.Dataset {
	const nodes, edges, relations, types, labels = 3_000_000, 14_000_000, 60, 130, 7000
	rng := rand.New(rand.NewPCG(1, 1))
	s := &graph.Schema{Types: make([]string, types), Relations: make([]graph.Relation, relations)}
	for t := range int32(types) {
		s.TypeSets = append(s.TypeSets, []int32{t})
		s.TypeSets = append(s.TypeSets, distinct([]int32{t, (t + 1) % types}))
	}
	for range nodes {
		s.TypeSetOf = append(s.TypeSetOf, rng.Int32N(2*types))
	}
	s.Relations[0].Name = "treats"
	for range 300 {
		s.Relations[0].Joins = append(s.Relations[0].Joins, [2]int32{rng.Int32N(30), rng.Int32N(30)})
	}
	node := func() int32 { return int32(nodes * math.Pow(rng.Float64(), 3)) }
	var list, positives []graph.Triple
	for range edges {
		list = append(list, graph.Triple{Head: node(), Relation: rng.Int32N(relations), Tail: node()})
	}
	for len(positives) < labels {
		t := graph.Triple{Head: node(), Tail: node()}
		if join := s.Relations[0].Joins[rng.IntN(300)]; s.TypesOf(t.Head)[0] < 30 && s.TypesOf(t.Tail)[0] == join[1] {
			positives = append(positives, t)
		}
	}
	return &datasets.Dataset{
		Graph: &graph.Graph{Schema: s, Edges: graph.SortedSet(list)}, Labels: graph.Labelled(positives, nil),
	}
}

func BenchmarkPoolOfAHundredRepeats(b *testing.B) {
	d := literature()
	const config = "relations: [treats], graph: without-examples, imbalance: '1:10', split: {repeats: 100, valid: 0}"
	for name, config := range map[string]string{"plain": config, "connected": config + ", connected: 3"} {
		var f *Fold
		b.Run(name+"/first", func(b *testing.B) {
			for r := learner; b.Loop(); r.Seed++ {
				f = foldOf(b, d, config, r)
			}
			b.ReportMetric(float64(f.Pool.Len()), "pairs")
		})
		b.Run(name+"/further", func(b *testing.B) {
			for r := learner; b.Loop(); r.Repeat = (r.Repeat + 1) % 100 {
				foldOf(b, d, config, r)
			}
		})
	}
}

// BenchmarkWriteApplied stores a graph of SemMedDB's size, less a thousand edges.
func BenchmarkWriteApplied(b *testing.B) {
	g := literature().Graph
	var edits Edits
	for position := 0; position < g.Edges.Len(); position += g.Edges.Len() / 1000 {
		edits.Removed = append(edits.Removed, int32(position))
	}
	for name, write := range map[string]func(*npy.Dir){
		"pieces": func(d *npy.Dir) { edits.WriteApplied(g, d) },
		"copy":   func(d *npy.Dir) { edits.Apply(g).WriteEdges(d) },
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			path := b.TempDir()
			for b.Loop() {
				d := npy.Create(path)
				write(d)
				testkit.Must(b, errors.Join(d.Close(), os.RemoveAll(path)))
			}
		})
	}
}
