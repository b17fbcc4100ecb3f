package predict

import (
	"context"
	"slices"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/registry/datasets/readers"
)

// End is one end of a link, or none.
type End string

// The ends.
const (
	Head End = "head"
	Tail End = "tail"
)

// Of gives that end of a link, or 0 for none.
func (e End) Of(t graph.Triple) int32 {
	switch e {
	case Head:
		return t.Head
	case Tail:
		return t.Tail
	}
	return 0
}

// Unmatched is something that a user asked about, and that cannot be scored.
type Unmatched struct {
	// Link has the user's own words as the identifier of an end that names no single node.
	record.Link
	// Status is such as "unknown head", "ambiguous tail" or "head of another type".
	Status string
	Cause  error
	// Row is the number of given pairs that were matched before it.
	Row int
}

func (u *Unmatched) set(end End, e record.Entity) {
	if end == Tail {
		u.Tail = e
	} else {
		u.Head = e
	}
}

func unmatchedEntry(entry readers.ListEntry, end End, cause error) Unmatched {
	u := Unmatched{Status: "unknown " + string(end), Cause: cause}
	if len(entry.Nodes) > 1 {
		u.Status = "ambiguous " + string(end)
	}
	u.set(end, record.Entity{ID: entry.Text})
	return u
}

// Candidates are the nodes that a user named for one end of the links.
type Candidates struct {
	// Nodes has each once, in the user's order. It is nil if none were named.
	Nodes     []int32
	Unmatched []Unmatched
}

// ReadCandidates finds the nodes that some texts name, and those of a list, unless file is empty.
// It is an error if these name none at all.
func (d Domain) ReadCandidates(
	ctx context.Context, texts []string, file string, end End, relations []int32,
) (Candidates, error) {
	var c Candidates
	fits := d.fitTest(relations, end)
	seenNodes, seenTexts := map[int32]bool{}, map[string]bool{}
	add := func(entry readers.ListEntry, cause func() error) {
		if len(entry.Nodes) == 1 && !seenNodes[entry.Nodes[0]] {
			seenNodes[entry.Nodes[0]] = true
			c.Nodes = append(c.Nodes, entry.Nodes[0])
		} else if len(entry.Nodes) != 1 && !seenTexts[entry.Text] {
			seenTexts[entry.Text] = true
			c.Unmatched = append(c.Unmatched, unmatchedEntry(entry, end, cause()))
		}
	}
	lookup := readers.NewLookup(d.Dataset, texts...)
	for _, text := range texts {
		entry := readers.ListEntry{Text: text, Nodes: lookup.Find(text, fits)}
		add(entry, func() error { return d.notFound(entry, fits) })
	}
	if file != "" {
		entries, err := readers.ReadNodeList(ctx, d.Dataset, file, fits)
		if err != nil {
			return c, err
		}
		for _, entry := range entries {
			add(entry, func() error { return problem.InFile(file, entry.Line, "%s", entry.Fault()) })
		}
	}
	if c.Nodes == nil && c.Unmatched != nil {
		return c, c.Unmatched[0].Cause
	}
	return c, nil
}

// fitTest is Fits for many nodes, which have few sets of types.
func (d Domain) fitTest(relations []int32, end End) func(node int32) bool {
	bySet := map[int32]bool{}
	return func(node int32) bool {
		set := d.TypeSetOf[node]
		if _, known := bySet[set]; !known {
			bySet[set] = d.Fits(node, relations, end == Tail)
		}
		return bySet[set]
	}
}

// KeepFitting counts those of the candidates as unmatched that are never that end of one of the relations.
// It is an error if none is left.
func (d Domain) KeepFitting(c Candidates, end End, relations []int32) (Candidates, error) {
	fits, kept := d.fitTest(relations, end), Candidates{Unmatched: slices.Clone(c.Unmatched)}
	var cause error
	for _, node := range c.Nodes {
		if fits(node) {
			kept.Nodes = append(kept.Nodes, node)
			continue
		}
		cause = d.CheckEnd(node, end, relations)
		u := Unmatched{Status: string(end) + " of another type", Cause: cause}
		u.set(end, d.Entity(node))
		kept.Unmatched = append(kept.Unmatched, u)
	}
	if kept.Nodes == nil {
		return kept, cause
	}
	return kept, nil
}

// Among is the scope of the pairs of some heads and some tails, where nil stands for all that fit. With an end to list
// them by, it has all pairs of each node at that end, so a symmetric pair may stand both ways.
func (d Domain) Among(heads, tails []int32, per End, relations []int32) (Scope, error) {
	if heads == nil && tails == nil && per == "" {
		return d.Everything(relations)
	}
	areTails := tails != nil && heads == nil || per == Tail && (tails != nil || heads == nil)
	anchors, others := slices.Sorted(slices.Values(heads)), slices.Sorted(slices.Values(tails))
	if areTails {
		anchors, others = others, anchors
	}
	isUnwanted := func(node int32) bool { return others != nil && !isAmong(others, node) }
	scope := Scope{}
	for _, relation := range relations {
		own := anchors
		if own == nil {
			own = d.starts(Hop{relation, areTails})
		}
		for _, grid := range d.Fitting(relation).Around(own, areTails) {
			grid.Candidates = slices.DeleteFunc(grid.Candidates, isUnwanted)
			scope = append(scope, grid)
		}
	}
	return scope, checkPairs(scope.Pairs())
}

// ReadPairs reads the pairs to score. A file without relations has the only one of those given.
// It is an error if no row names two nodes.
func (d Domain) ReadPairs(
	ctx context.Context, file string, relations []int32,
) (pairs graph.Triples, unmatched []Unmatched, _ error) {
	relation := int32(-1)
	if len(relations) == 1 {
		relation = relations[0]
	}
	entries, err := readers.ReadPairs(ctx, d.Dataset, file, relation)
	if err != nil {
		return pairs, nil, err
	}
	checked, misfits, turned := map[int32]bool{}, 0, 0
	for _, entry := range entries {
		if !checked[entry.Relation] {
			if _, err := d.Relation(d.Relations[entry.Relation].Name); err != nil {
				return pairs, nil, problem.InFile(file, entry.Head.Line, "%v", err)
			}
			checked[entry.Relation] = true
		}
		pair, miss := d.match(file, entry)
		if miss != nil {
			miss.Row = pairs.Len()
			unmatched = append(unmatched, *miss)
			continue
		}
		pairs.Append(pair)
		if entry.Turned {
			turned++
		} else if !entry.Fits {
			misfits++
		}
	}
	if pairs.Len() == 0 && unmatched != nil {
		return pairs, nil, unmatched[0].Cause
	}
	if turned > 0 {
		d.Notef("%s: turned %s round, since the types show that the tail stands first", file, text.Count(turned, "pair"))
	}
	if misfits > 0 {
		d.Notef("%s has %s of types that the relation never joins", file, text.Count(misfits, "pair"))
	}
	return pairs, unmatched, nil
}

// match gives the pair that a row of a file names, or else says what it lacks.
func (d Domain) match(file string, entry readers.PairEntry) (graph.Triple, *Unmatched) {
	end, lacking, otherEnd, other := Head, entry.Head, Tail, entry.Tail
	if len(lacking.Nodes) == 1 {
		if len(other.Nodes) == 1 {
			return graph.Triple{Head: lacking.Nodes[0], Relation: entry.Relation, Tail: other.Nodes[0]}, nil
		}
		end, lacking, otherEnd, other = otherEnd, other, end, lacking
	}
	u := unmatchedEntry(lacking, end, problem.InFile(file, lacking.Line, "%s", lacking.Fault()))
	u.Relation = d.Relations[entry.Relation].Name
	u.set(otherEnd, record.Entity{ID: other.Text})
	if len(other.Nodes) == 1 {
		u.set(otherEnd, d.Entity(other.Nodes[0]))
	}
	return graph.Triple{}, &u
}
