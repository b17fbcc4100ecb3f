package predict

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/registry/datasets"
)

func touches(edge graph.Triple, node int32) bool { return edge.Head == node || edge.Tail == node }

// isSimilarLink reports whether a path is a known link that is like a pair, and no way between its ends.
func isSimilarLink(path graph.Path, pair graph.Triple) bool {
	return len(path.Edges) == 1 && (!touches(path.Edges[0], pair.Head) || !touches(path.Edges[0], pair.Tail))
}

// joins reports whether a path leads from a pair's head to its tail.
func joins(path graph.Path, pair graph.Triple) bool {
	nodes := nodesOf(pair.Head, path)
	return nodes[0] == pair.Head && nodes[len(nodes)-1] == pair.Tail
}

// nodesOf lists the nodes along a path. It starts at a node if its first edge has that, and else at the edge's head.
func nodesOf(start int32, path graph.Path) []int32 {
	if !touches(path.Edges[0], start) {
		start = path.Edges[0].Head
	}
	nodes := []int32{start}
	for i, edge := range path.Edges {
		if edge.Head == nodes[i] {
			nodes = append(nodes, edge.Tail)
		} else {
			nodes = append(nodes, edge.Head)
		}
	}
	return nodes
}

// bundle is a path with its near-copies, which have one of others in place of the inner node at one position.
type bundle struct {
	graph.Path
	position int
	others   []int32
	// ofRule says that a rule rests on the path, which is then no similar link even if it misses an end of the pair.
	ofRule bool
}

// folded describes the paths of one feature in their order, each with the later ones that differ from it in one node.
func (d Domain) folded(pair graph.Triple, paths []graph.Path, ofRule bool) (lines []string) {
	// A path's outline at a position is what it shares with its near-copies there.
	type outline struct {
		position int
		rest     string
	}
	outlines, copies := make([][]outline, len(paths)), map[outline][]int{}
	for i, path := range paths {
		nodes := nodesOf(pair.Head, path)
		for position := 1; position < len(path.Edges); position++ {
			o := outline{position, fmt.Sprint(nodes[:position], nodes[position+1:], d.arrows(nodes, path))}
			outlines[i], copies[o] = append(outlines[i], o), append(copies[o], i)
		}
	}
	taken := make([]bool, len(paths))
	for i, path := range paths {
		if taken[i] {
			continue
		}
		taken[i] = true
		b, most := bundle{Path: path, ofRule: ofRule}, []int(nil)
		for _, o := range outlines[i] {
			copies[o] = slices.DeleteFunc(copies[o], func(other int) bool { return taken[other] })
			if len(copies[o]) > len(most) {
				b.position, most = o.position, copies[o]
			}
		}
		for _, other := range most {
			taken[other] = true
			b.others = append(b.others, nodesOf(pair.Head, paths[other])[b.position])
		}
		lines = append(lines, d.describe(pair, b))
	}
	return lines
}

// likeness finds the number that describe puts after a similar link.
var likeness = regexp.MustCompile(` \(-?\d+\.\d\d\)$`)

// describe puts evidence for a pair into words, as in "Drug -binds-> {A, B} <-associates- Disease".
func (d Domain) describe(pair graph.Triple, b bundle) string {
	if !b.ofRule && isSimilarLink(b.Path, pair) {
		return fmt.Sprintf("like %s (%.2f)", d.statement(b.Edges[0]), b.Weight)
	}
	const mostNames = 3
	nodes := nodesOf(pair.Head, b.Path)
	names := d.labels(nodes)
	if b.others != nil {
		choices := append([]string{names[b.position]}, d.labels(b.others)...)
		if len(choices) > mostNames {
			choices = append(choices[:mostNames], "…")
		}
		separator := ", "
		if strings.Contains(strings.Join(choices, ""), ",") {
			separator = "; "
		}
		names[b.position] = "{" + strings.Join(choices, separator) + "}"
	}
	line := names[0]
	for i, arrow := range d.arrows(nodes, b.Path) {
		line += " " + arrow + " " + names[i+1]
	}
	return line
}

// statement puts a link into words.
func (d Domain) statement(link graph.Triple) string {
	return d.describe(link, bundle{Path: graph.Path{Edges: []graph.Triple{link}}})
}

func (d Domain) labels(nodes []int32) []string {
	labels := make([]string, len(nodes))
	for i, node := range nodes {
		labels[i] = d.Entity(node).Label()
	}
	return labels
}

func (d Domain) arrows(nodes []int32, path graph.Path) []string {
	arrows := make([]string, len(path.Edges))
	for i, edge := range path.Edges {
		relation := d.Relations[edge.Relation]
		arrows[i] = "-" + titleOf(relation) + "-"
		switch {
		case relation.Symmetric:
		case edge.Head == nodes[i]:
			arrows[i] += ">"
		default:
			arrows[i] = "<" + arrows[i]
		}
	}
	return arrows
}

func titleOf(r graph.Relation) string { return cmp.Or(r.Title, r.Name) }

// PlainFeature is a feature's name as people are shown it: with the titles of relations, and without escapes.
func (d Domain) PlainFeature(name string) string {
	return datasets.Unescaped(d.Titles().InPattern(name))
}

// RelationsCalled finds relations by their names or else by their titles, which several may share.
func (d Domain) RelationsCalled(names []string) (relations []int32, _ error) {
	for _, name := range names {
		meant := d.Titles().Bearers(name)
		if _, isName := d.FindRelation(name); isName || len(meant) == 0 {
			meant = []string{name}
		}
		for _, name := range meant {
			relation, err := d.RelationCalled(name)
			if err != nil {
				return nil, problem.New("--through: %v", err)
			}
			relations = append(relations, relation)
		}
	}
	return relations, nil
}
