package model

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/plugins/sdk/npy"
	"github.com/linklab/linklab/registry/datasets"
)

// CheckInductive says why a model cannot score another graph: an extractor's fit wrote something, which can only be
// about the nodes that it saw.
func (s *Saved) CheckInductive() error {
	if s.Protocol.Task == protocol.Denoise {
		return problem.New("a denoise model holds for the graphs that it was trained on, with their share of false edges; " +
			"run the spec on the new graph")
	}
	for _, m := range s.Members {
		for i, e := range m.Parts[0].Extractors {
			learned, err := e.Fits[0].Learned()
			if err != nil {
				return err
			}
			if learned && !m.Extractors[i].Inductive {
				return problem.New("%s has learned values for the nodes of the graph that it was trained on, and has none for "+
					"others; run the spec on the new graph, or save a model of pathnet, paths, neighbors, rwr, degree or attributes",
					m.Names[i])
			}
		}
	}
	return nil
}

// UseGraph makes the model score another graph, which was read with all its directions. Nodes are matched by
// identifier, and relations and types by name. Tables of that graph's nodes replace the model's own of the same
// names. It names the relations that the model does not know, and leaves out.
func (s *Saved) UseGraph(
	ctx context.Context, other *datasets.Dataset, tables sdk.Tables,
) (unknown []string, err error) {
	a := newAlignment(s.Dataset, other)
	data := &datasets.Dataset{Inverse: s.Inverse, Mirrored: s.Mirrored, Graph: a.graph()}
	if data.Edges.Len() == 0 {
		return nil, problem.New("the graph has none of the model's relations, such as %q; "+
			"if its rows name no relation, add --set edges.relation=NAME", s.Relations[0].Name)
	}
	data.Labels = a.labels()
	a.giveTypes(data.Graph, tables)
	if err := checkTypes(data.Graph, s.Protocol.Targets(data.Schema)); err != nil {
		return nil, err
	}
	edits, err := protocol.WholeGraph(data, s.Protocol)
	if err != nil {
		return nil, problem.New("the graph has no link of the relations that the model predicts")
	}
	tables, err = s.moveTables(a, tables)
	if err != nil {
		return nil, err
	}
	hidden, err := s.hidden()
	if err != nil {
		return nil, err
	}
	g, err := withNeighbors(ctx, hidden.Apply(edits, data).Apply(data.Graph), tables, s.Members[0].Threads)
	if err != nil {
		return nil, err
	}
	d := npy.Create(filepath.Join(s.dir, "other"))
	g.Write(d)
	g.WriteEdges(d)
	for m := range s.everyMember {
		m.Learned = a.fromOld(m.Learned)
	}
	for fit := range s.fits {
		fit.Graph = d.Path
	}
	s.Dataset = data
	return a.unknown, d.Close()
}

// hidden has the relations of which the model has seen no edge. They stay out of another graph too.
func (s *Saved) hidden() (h protocol.Hidden, err error) {
	seen := make([]bool, len(s.Relations))
	for fit := range s.fits {
		d := npy.At(fit.Graph)
		edges := sdk.ReadTriples(d, "")
		for relation := range seen {
			from, to := edges.Span(int32(relation))
			seen[relation] = seen[relation] || from < to
		}
		if err := d.Close(); err != nil {
			return h, err
		}
	}
	for relation := range seen {
		if !seen[relation] {
			h.Relations = append(h.Relations, int32(relation))
		}
	}
	return h, nil
}

// alignment has the nodes of a new graph and the relations of an old one, whose numbers a learner has stored.
type alignment struct {
	old, new *datasets.Dataset
	schema   *sdk.Schema
	// nodes has each old node's new number, and relations each new relation's old one, or -1.
	nodes, relations []int32
	unknown          []string
}

func newAlignment(old, other *datasets.Dataset) *alignment {
	a := &alignment{old: old, new: other, nodes: slices.Repeat([]int32{-1}, old.NumNodes())}
	a.schema = &sdk.Schema{
		IDs: other.IDs, Names: other.Names, TypeSetOf: make([]int32, other.NumNodes()),
		Types: slices.Clone(old.Types), TypeSets: slices.Clone(old.TypeSets), Relations: old.Relations,
	}
	numbers := make(map[string]int32, other.NumNodes())
	for node := range other.NumNodes() {
		numbers[other.IDs.At(node)] = int32(node)
	}
	for node := range a.nodes {
		if number, found := numbers[string(old.IDs.View(node))]; found {
			a.nodes[node] = number
		}
	}
	for _, relation := range other.Relations {
		number := slices.IndexFunc(old.Relations, func(r sdk.Relation) bool {
			return r.Name == relation.Name && r.Table == ""
		})
		a.relations = append(a.relations, int32(number))
		if number < 0 {
			a.unknown = append(a.unknown, relation.Name)
		}
	}
	a.keepNames()
	return a
}

// keepNames gives the nodes their old names, if the new graph has none.
func (a *alignment) keepNames() {
	if len(a.new.Names.Bytes) > 0 || a.old.Names.Len() == 0 {
		return
	}
	names := make([]string, a.new.NumNodes())
	for node, number := range a.nodes {
		if number >= 0 {
			names[number] = a.old.Names.At(node)
		}
	}
	a.schema.Names = npy.StringsOf(names...)
}

func (a *alignment) fromNew(t sdk.Triple) (sdk.Triple, bool) {
	t.Relation = a.relations[t.Relation]
	if t.Relation < 0 {
		return t, false
	}
	return a.schema.Canonical(t), true
}

func (a *alignment) fromOld(list sdk.Triples) sdk.Triples {
	var moved []sdk.Triple
	for _, t := range list.Unpack() {
		t.Head, t.Tail = a.nodes[t.Head], a.nodes[t.Tail]
		if t.Head >= 0 && t.Tail >= 0 {
			moved = append(moved, a.schema.Canonical(t))
		}
	}
	return sdk.SortedSet(moved)
}

// graph has the new edges. Of the two directions of a symmetric one, the larger weight and the earlier time stand.
func (a *alignment) graph() *sdk.Graph {
	var edges []sdk.Triple
	for i := range a.new.Edges.Len() {
		if t, known := a.fromNew(a.new.Edges.At(i)); known {
			edges = append(edges, t)
		}
	}
	g := &sdk.Graph{Schema: a.schema, Edges: sdk.SortedSet(edges)}
	if a.new.Weights != nil {
		g.Weights = make([]float32, g.Edges.Len())
	}
	if a.new.Times != nil {
		g.Times = slices.Repeat([]float64{graph.Undated}, g.Edges.Len())
	}
	for i := 0; i < a.new.Edges.Len() && (g.Weights != nil || g.Times != nil); i++ {
		t, known := a.fromNew(a.new.Edges.At(i))
		at, _ := g.Edges.Search(t)
		if known && g.Weights != nil {
			g.Weights[at] = max(g.Weights[at], a.new.Weights[i])
		}
		if known && g.Times != nil {
			g.Times[at] = min(g.Times[at], a.new.Times[i])
		}
	}
	return g
}

// labels are those of the new graph or, if it has none, the old ones.
func (a *alignment) labels() sdk.Examples {
	var classes [2][]sdk.Triple
	for i, label := range a.new.Labels.Labels {
		if t, known := a.fromNew(a.new.Labels.At(i)); known {
			classes[label] = append(classes[label], t)
		}
	}
	for label := 0; a.new.Labels.Len() == 0 && label < len(classes); label++ {
		old := a.old.Labels
		classes[label] = a.fromOld(old.Filter(func(i int) bool { return int(old.Labels[i]) == label })).Unpack()
	}
	return sdk.Labelled(classes[1], classes[0])
}
