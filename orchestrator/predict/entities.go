package predict

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/orchestrator/eval/ranking"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/plugins/sdk/graph"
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

// Find gives the node with an identifier or else a name, in which letter case matters only if it
// tells nodes apart. Of several nodes of one name, it takes the only one that fits.
func (d Domain) Find(text string, fits func(node int32) bool) (int32, error) {
	want := []byte(text)
	for _, matches := range []func(node int) bool{
		func(node int) bool { return bytes.Equal(d.IDs.View(node), want) },
		func(node int) bool { return len(want) > 0 && bytes.Equal(d.nameOf(node), want) },
		func(node int) bool {
			return len(want) > 0 && (bytes.EqualFold(d.nameOf(node), want) || bytes.EqualFold(d.IDs.View(node), want))
		},
	} {
		var found []int
		for node := range d.NumNodes() {
			if matches(node) {
				found = append(found, node)
			}
		}
		fitting := slices.DeleteFunc(slices.Clone(found), func(node int) bool { return !fits(int32(node)) })
		if len(fitting) > 0 {
			found = fitting
		}
		if len(found) == 1 {
			return int32(found[0]), nil
		}
		if len(found) > 1 {
			return 0, problem.New("%d entities are called %q; use an identifier:%s", len(found), text, d.list(found))
		}
	}
	return 0, problem.New("no entity has the identifier or the name %q; the nearest are:%s",
		text, d.list(d.nearest(text, fits)))
}

const mostListed = 5

func (d Domain) nearest(text string, fits func(node int32) bool) []int {
	closeness := make([]float64, d.NumNodes())
	for node := range closeness {
		closeness[node] = -min(nameDistance(text, d.IDs.At(node)), nameDistance(text, string(d.nameOf(node))))
		if fits(int32(node)) {
			closeness[node] += 0.5
		}
	}
	return ranking.Best(closeness, nil, mostListed)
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

func (d Domain) list(nodes []int) string {
	var lines strings.Builder
	for _, node := range nodes[:min(len(nodes), 2*mostListed)] {
		e := d.Entity(int32(node))
		fmt.Fprintf(&lines, "\n  %s", strings.TrimSpace(e.ID+"  "+e.Name))
	}
	return lines.String()
}
