// Package sdktest makes small graphs and runs a plugin on them in the test's own process.
package sdktest

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sort"
	"strings"

	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/npy"
)

// Graph builds a graph from lines of "head relation tail", or of "head tail" for the symmetric
// relation "link". A node written as "aspirin:Drug" or "insulin:Drug,Gene" gets those types, and
// one that never is gets the type "node". A line of one node adds it without an edge.
func Graph(text string, symmetric ...string) *sdk.Graph {
	types := map[string][]string{}
	node := func(field string) string {
		id, declared, _ := strings.Cut(field, ":")
		types[id] = append(types[id], strings.FieldsFunc(declared, func(r rune) bool { return r == ',' })...)
		return id
	}
	var edges [][3]string
	for line := range strings.Lines(text) {
		switch fields := strings.Fields(line); len(fields) {
		case 0:
		case 1:
			node(fields[0])
		case 2:
			edges = append(edges, [3]string{node(fields[0]), "link", node(fields[1])})
			symmetric = append(slices.Clip(symmetric), "link")
		case 3:
			edges = append(edges, [3]string{node(fields[0]), fields[1], node(fields[2])})
		default:
			panic(fmt.Sprintf("sdktest: the line %q has more than three fields", line))
		}
	}
	g := &sdk.Graph{Schema: nodeSchema(types)}
	addEdges(g, edges, symmetric)
	return g
}

func nodeSchema(types map[string][]string) *sdk.Schema {
	ids := slices.Sorted(maps.Keys(types))
	s := &sdk.Schema{IDs: npy.StringsOf(ids...), Names: npy.StringsOf(make([]string, len(ids))...)}
	for _, id := range ids {
		if len(types[id]) == 0 {
			types[id] = []string{"node"}
		}
		s.Types = append(s.Types, types[id]...)
	}
	s.Types = distinct(s.Types, strings.Compare)
	sets := make([][]int32, len(ids))
	for node, id := range ids {
		for _, name := range distinct(types[id], strings.Compare) {
			sets[node] = append(sets[node], int32(slices.Index(s.Types, name)))
		}
	}
	s.TypeSets = distinct(sets, slices.Compare)
	for _, set := range sets {
		at, _ := slices.BinarySearchFunc(s.TypeSets, set, slices.Compare)
		s.TypeSetOf = append(s.TypeSetOf, int32(at))
	}
	return s
}

func addEdges(g *sdk.Graph, edges [][3]string, symmetric []string) {
	var names []string
	for _, edge := range edges {
		names = append(names, edge[1])
	}
	for _, name := range distinct(names, strings.Compare) {
		g.Relations = append(g.Relations, sdk.Relation{Name: name, Symmetric: slices.Contains(symmetric, name)})
	}
	var list []sdk.Triple
	for _, edge := range edges {
		t := Triple(g, edge[0], edge[1], edge[2])
		list = append(list, g.Canonical(t))
		join(g.Schema, t)
	}
	g.Edges = sdk.SortedSet(list)
	for i := range g.Relations {
		r := &g.Relations[i]
		r.Joins = distinct(r.Joins, func(a, b [2]int32) int { return slices.Compare(a[:], b[:]) })
	}
}

func join(s *sdk.Schema, t sdk.Triple) {
	r := &s.Relations[t.Relation]
	for _, head := range s.TypesOf(t.Head) {
		for _, tail := range s.TypesOf(t.Tail) {
			r.Joins = append(r.Joins, [2]int32{head, tail})
			if r.Symmetric {
				r.Joins = append(r.Joins, [2]int32{tail, head})
			}
		}
	}
}

// distinct is a sorted copy of list without repeats.
func distinct[T any](list []T, compare func(a, b T) int) []T {
	sorted := slices.SortedFunc(slices.Values(list), compare)
	return slices.CompactFunc(sorted, func(a, b T) bool { return compare(a, b) == 0 })
}

// Node is the number of the node id. It panics if there is none.
func Node(g *sdk.Graph, id string) int32 {
	node, found := sort.Find(g.NumNodes(), func(i int) int { return strings.Compare(id, g.IDs.At(i)) })
	if !found {
		panic("sdktest: no node " + id)
	}
	return int32(node)
}

// Triple numbers a triple of names. It panics if the graph lacks one of them.
func Triple(g *sdk.Graph, head, relation, tail string) sdk.Triple {
	r := slices.IndexFunc(g.Relations, func(r sdk.Relation) bool { return r.Name == relation })
	if r < 0 {
		panic("sdktest: no relation " + relation)
	}
	return sdk.Triple{Head: Node(g, head), Relation: int32(r), Tail: Node(g, tail)}
}

// Shape is the size of a random graph.
type Shape struct {
	Nodes, Edges int
	Relations    int // at least one; r0, r1 and so on
	Symmetric    int // how many of the relations, from the first
	Types        int // with more than one, about a quarter of the nodes have two
}

// Random draws a graph without structure or self-loops. Edges that are drawn twice count once.
func Random(seed uint64, shape Shape) *sdk.Graph {
	random := rand.New(rand.NewPCG(seed, 0))
	types, relations := max(shape.Types, 1), max(shape.Relations, 1)
	var text strings.Builder
	for node := range shape.Nodes {
		fmt.Fprintf(&text, "n%06d:T%d", node, random.IntN(types))
		if random.IntN(4) == 0 {
			fmt.Fprintf(&text, ",T%d", random.IntN(types))
		}
		text.WriteByte('\n')
	}
	for edge := range shape.Edges {
		head := random.IntN(shape.Nodes)
		tail := (head + 1 + random.IntN(shape.Nodes-1)) % shape.Nodes
		fmt.Fprintf(&text, "n%06d r%d n%06d\n", head, edge%relations, tail)
	}
	var symmetric []string
	for r := range shape.Symmetric {
		symmetric = append(symmetric, fmt.Sprint("r", r))
	}
	return Graph(text.String(), symmetric...)
}

// List makes pairs of triples, in the order given.
func List(triples ...sdk.Triple) sdk.Pairs { return sdk.Pairs{List: sdk.TriplesOf(triples...)} }

// Grid pairs every node with every node under a relation.
func Grid(g *sdk.Graph, relation int32, anchorsAreTails bool) sdk.Pairs {
	nodes := make([]int32, g.NumNodes())
	for i := range nodes {
		nodes[i] = int32(i)
	}
	grid := sdk.Grid{Relation: relation, AnchorsAreTails: anchorsAreTails, Anchors: nodes, Candidates: nodes}
	return sdk.Pairs{Grid: &grid}
}

// AsList lists the rows of pairs one by one.
func AsList(pairs sdk.Pairs) sdk.Pairs { return pairs.AsList() }
