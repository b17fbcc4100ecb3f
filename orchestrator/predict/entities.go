package predict

import (
	"fmt"
	"strings"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/orchestrator/eval/ranking"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/registry/datasets/readers"
)

// Entity describes a node.
func (d Domain) Entity(node int32) record.Entity {
	var types []string
	for _, t := range d.TypesOf(node) {
		types = append(types, d.Types[t])
	}
	return record.Entity{ID: d.IDs.At(int(node)), Name: string(d.nameOf(int(node))), Type: strings.Join(types, "|")}
}

func (d Domain) nameOf(node int) []byte {
	if d.Names.Len() == 0 {
		return nil
	}
	return d.Names.View(node)
}

// Link describes a triple.
func (d Domain) Link(t graph.Triple) record.Link {
	relation := d.Relations[t.Relation]
	return record.Link{
		Head: d.Entity(t.Head), Relation: relation.Name, Tail: d.Entity(t.Tail), Symmetric: relation.Symmetric,
	}
}

// notFound says why a text names no single node, and which ones it may mean.
func (d Domain) notFound(entry readers.ListEntry, fits func(node int32) bool) error {
	if len(entry.Nodes) > 1 {
		return problem.New("%d entities are called %q; use an identifier:%s",
			len(entry.Nodes), entry.Text, d.list(entry.Nodes))
	}
	return problem.New("no entity has the identifier or the name %q; the nearest are:%s",
		entry.Text, d.list(d.nearest(entry.Text, fits)))
}

const mostListed = 5

func (d Domain) nearest(text string, fits func(node int32) bool) (nodes []int32) {
	closeness := make([]float64, d.NumNodes())
	for node := range closeness {
		closeness[node] = -min(nameDistance(text, d.IDs.At(node)), nameDistance(text, string(d.nameOf(node))))
		if fits(int32(node)) {
			closeness[node] += 0.5
		}
	}
	for _, node := range ranking.Best(closeness, nil, mostListed) {
		nodes = append(nodes, int32(node))
	}
	return nodes
}

// nameDistance counts edits, but a name that holds the whole text is as near as one with a slip.
func nameDistance(text, name string) float64 {
	edits := float64(problem.Distance(text, name))
	if name == "" {
		return 2*edits + 1
	}
	if strings.Contains(strings.ToLower(name), strings.ToLower(text)) {
		return min(edits, 1+edits/1000)
	}
	return edits
}

func (d Domain) list(nodes []int32) string {
	var lines strings.Builder
	for _, node := range nodes[:min(len(nodes), 2*mostListed)] {
		e := d.Entity(node)
		fmt.Fprintf(&lines, "\n  %s", strings.TrimSpace(e.ID+"  "+e.Name))
	}
	return lines.String()
}
