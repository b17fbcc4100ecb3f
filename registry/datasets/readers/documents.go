package readers

import (
	"slices"

	"github.com/linklab/linklab/registry/datasets/internal/bulk"
	"github.com/linklab/linklab/registry/datasets/internal/intern"
)

// fewestComplete is the number of complete documents that it takes to prove co-occurrences.
const fewestComplete = 5

// settleDocuments numbers the documents by name, or forgets them if they were guessed and the guess does not hold.
func (d *draft) settleDocuments() error {
	if d.guessedDocuments != "" && !d.statedDocuments && !d.proveDocuments() {
		for i := range d.edges.parts {
			d.edges.parts[i].documents = nil
		}
		d.edges.documents = intern.New()
	}
	_, place := d.edges.documents.Sorted()
	for _, part := range d.edges.parts {
		renumberDocuments(part.documents, place)
	}
	return nil
}

func renumberDocuments(documents, place []int32) {
	for i, document := range documents {
		if document != noDocument {
			documents[i] = place[document]
		}
	}
}

// proveDocuments reports whether the rows are co-occurrences. A paper that is merely cited for an edge
// does not tie it to the paper's other edges.
func (d *draft) proveDocuments() bool {
	proved := areCooccurrences(pairsByDocument(d.edges.parts, d.edges.documents.Len()))
	if proved {
		d.notef("the data shows the rows to be co-occurrences in the documents of %s", d.guessedDocuments)
	} else {
		d.notef("not used, as the data does not show co-occurrences in its documents: %s", d.guessedDocuments)
	}
	return proved
}

// pairsByDocument groups the pairs of nodes, as keys, without self-loops.
// Document i has those from starts[i] up to starts[i+1].
func pairsByDocument(parts []edgeList, documents int) (starts []int, pairs []uint64) {
	each := func(visit func(document int32, pair uint64)) {
		for _, part := range parts {
			for i, document := range part.documents {
				if document != noDocument && part.Head[i] != part.Tail[i] {
					visit(document, uint64(part.Head[i])<<32|uint64(part.Tail[i]))
				}
			}
		}
	}
	starts = make([]int, documents+1)
	each(func(document int32, _ uint64) { starts[document+1]++ })
	pairs = make([]uint64, accumulate(starts))
	next := slices.Clone(starts)
	each(func(document int32, pair uint64) {
		pairs[next[document]] = pair
		next[document]++
	})
	return starts, pairs
}

// areCooccurrences reports whether most pairs are in complete documents. Those in which all pairs share one node
// count for neither side, as any list of one node's partners is complete.
func areCooccurrences(starts []int, pairs []uint64) bool {
	var g documentGraph
	complete, lead := 0, 0
	for i := range len(starts) - 1 {
		if lead+len(pairs)-starts[i] <= 0 {
			return false // the pairs that are left cannot make up for it
		}
		if starts[i+1]-starts[i] < 2 {
			continue
		}
		g.set(pairs[starts[i]:starts[i+1]])
		switch {
		case !g.isComplete():
			lead -= g.size()
		case g.size() >= len(g.nodes):
			complete, lead = complete+1, lead+g.size()
		}
	}
	return complete >= fewestComplete && lead > 0
}

// documentGraph is the undirected graph of one document. Its memory serves the next one too.
type documentGraph struct {
	arcs  []uint64 // each pair both ways, sorted
	nodes []int32
	// groupOf and groupSize go by position in nodes.
	groupOf, groupSize []int
}

func (g *documentGraph) set(pairs []uint64) {
	g.arcs, g.nodes = g.arcs[:0], g.nodes[:0]
	for _, pair := range pairs {
		g.arcs = append(g.arcs, pair, pair<<32|pair>>32)
	}
	slices.Sort(g.arcs)
	g.arcs = slices.Compact(g.arcs)
	for _, arc := range g.arcs {
		g.nodes = append(g.nodes, int32(arc>>32))
	}
	g.nodes = slices.Compact(g.nodes)
}

func (g *documentGraph) size() int { return len(g.arcs) / 2 }

// isComplete reports whether the graph is complete multipartite: a clique, or what is left of one when pairs
// within a group are not listed, as in a table of chemicals and diseases.
func (g *documentGraph) isComplete() bool {
	n := len(g.nodes)
	// If it is, the first node that is no neighbour of a node names its group.
	g.groupOf = append(g.groupOf[:0], make([]int, n)...)
	g.groupSize = append(g.groupSize[:0], make([]int, n)...)
	position := func(node int32) int {
		at, _ := slices.BinarySearch(g.nodes, node)
		return at
	}
	for _, arc := range g.arcs {
		if group := &g.groupOf[position(int32(arc>>32))]; g.nodes[*group] == int32(arc) {
			*group++
		}
	}
	for _, group := range g.groupOf {
		g.groupSize[group]++
	}
	between := n * n
	for _, size := range g.groupSize {
		between -= size * size
	}
	return len(g.arcs) == between && !slices.ContainsFunc(g.arcs, func(arc uint64) bool {
		return g.groupOf[position(int32(arc>>32))] == g.groupOf[position(int32(arc))]
	})
}

// countDocuments finds weights that are each edge's number of documents, and lets each document add 1 instead.
// Such a total would otherwise bring held-out documents into the weight of a training edge.
func (d *draft) countDocuments() error {
	g := &d.graph
	if d.counted || g.rows.documents == nil || g.rows.weights == nil || g.marks != nil {
		return nil
	}
	for i := range g.Len() {
		weights := g.rows.weights[g.starts[i]:g.starts[i+1]]
		if bulk.Count(weights, float32(len(weights))) < len(weights) {
			return nil
		}
	}
	for i := range g.rows.weights {
		g.rows.weights[i] = 1
	}
	d.counted = true
	d.mergeInto(g, []edgeList{g.unmerged()})
	return nil
}
