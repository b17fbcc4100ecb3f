package protocol

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/linklab/linklab/internal/text"

	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/registry/datasets"
)

// restatement is a relation, read in one direction, that says again what a target says.
type restatement struct {
	relation int32
	reversed bool
	// implies says that nearly all its pairs are the target's too.
	implies bool
}

// of is the triple that would restate t.
func (r restatement) of(schema *graph.Schema, t graph.Triple) graph.Triple {
	if r.reversed {
		t = reverse(t)
	}
	t.Relation = r.relation
	return schema.Canonical(t)
}

// pairsOf is [restatement.of] for both directions of an edge that has none.
func (r restatement) pairsOf(schema *graph.Schema, edge graph.Triple) []graph.Triple {
	if schema.Relations[edge.Relation].Symmetric {
		return []graph.Triple{r.of(schema, edge), r.of(schema, reverse(edge))}
	}
	return []graph.Triple{r.of(schema, edge)}
}

func reverse(t graph.Triple) graph.Triple {
	return graph.Triple{Head: t.Tail, Relation: t.Relation, Tail: t.Head}
}

// linksOf ties together what a generated split must hold out together: all twins and restatements but those of
// the relations in `evidence`.
func linksOf(d *datasets.Dataset, c Config) links {
	l, _ := remembered(d, fmt.Sprintf("links %q %q", c.Relations, c.Evidence), func() (links, error) {
		return findLinks(d, c), nil
	})
	return l
}

func findLinks(d *datasets.Dataset, c Config) links {
	l := twinsOf(d)
	l.inverses, l.mirrors = slices.Clone(d.Inverse), make([]bool, len(d.Relations))
	copy(l.mirrors, d.Mirrored)
	for r, relation := range d.Relations {
		if !slices.Contains(c.Evidence, relation.Name) {
			continue
		}
		l.mirrors[r] = false
		if inverse := l.inverse(int32(r)); inverse >= 0 {
			l.inverses[r], l.inverses[inverse] = -1, -1
		}
	}
	overlaps, _ := overlapsOf(d, c)
	for _, o := range overlaps {
		if o.relation == o.target {
			l.mirrors[o.target] = true
		}
	}
	l.restating = restatingOf(d, c, filter(overlaps, func(o overlap) bool { return o.relation != o.target }))
	l.restated = map[int32][]restatement{}
	for _, target := range c.Targets(d.Schema) {
		for _, r := range l.restating[target] {
			l.restated[r.relation] = append(l.restated[r.relation], restatement{target, r.reversed, r.implies})
		}
	}
	return l
}

// overlapsOf lists the restatements of the targets: those that are held out, and those that `evidence` keeps.
func overlapsOf(d *datasets.Dataset, c Config) (held, kept []overlap) {
	targets := c.Targets(d.Schema)
	found, _ := remembered(d, fmt.Sprint("overlaps", targets), func() ([]overlap, error) {
		return findOverlaps(d, targets), nil
	})
	isEvidence := func(relation int32) bool { return slices.Contains(c.Evidence, d.Relations[relation].Name) }
	for _, o := range found {
		// Two targets share their pairs' fate, so keeping either unties both.
		if isEvidence(o.relation) || isEvidence(o.target) && slices.Contains(targets, o.relation) {
			kept = append(kept, o)
		} else {
			held = append(held, o)
		}
	}
	return held, kept
}

// restatingOf sorts overlaps by target. One between two targets holds both ways.
func restatingOf(d *datasets.Dataset, c Config, overlaps []overlap) map[int32][]restatement {
	restating := map[int32][]restatement{}
	add := func(target int32, r restatement) {
		// A relation without a direction restates both directions of another, and has but one itself.
		directions := []bool{r.reversed}
		if d.Relations[r.relation].Symmetric {
			directions = []bool{false}
		} else if d.Relations[target].Symmetric {
			directions = []bool{false, true}
		}
		for _, r.reversed = range directions {
			same := func(other restatement) bool { return other.relation == r.relation && other.reversed == r.reversed }
			if i := slices.IndexFunc(restating[target], same); i >= 0 {
				restating[target][i].implies = restating[target][i].implies || r.implies
			} else {
				restating[target] = append(restating[target], r)
			}
		}
	}
	targets := c.Targets(d.Schema)
	for _, o := range overlaps {
		add(o.target, o.restatement)
		if slices.Contains(targets, o.relation) {
			add(o.relation, restatement{relation: o.target, reversed: o.reversed})
		}
	}
	for _, list := range restating {
		slices.SortStableFunc(list, func(a, b restatement) int { return cmp.Compare(a.relation, b.relation) })
	}
	return restating
}

// noteOverlaps says what was found, the largest first.
func (s *source) noteOverlaps(held, kept []overlap) {
	const mostNamed = 5
	note := func(overlaps []overlap, fate func(overlap) string) (relations []string) {
		slices.SortStableFunc(overlaps, func(a, b overlap) int { return cmp.Compare(b.share, a.share) })
		for i, o := range overlaps {
			relations = append(relations, s.Relations[o.relation].Name)
			if i < mostNamed {
				s.notef("%s, %s", s.describe(o), fate(o))
			}
		}
		if more := len(overlaps) - mostNamed; more > 0 {
			s.notef("the same holds for %s", text.Count(more, "smaller restatement"))
		}
		return slices.Compact(slices.Sorted(slices.Values(relations)))
	}
	s.restatementsHeld = note(held, func(o overlap) string {
		return fmt.Sprintf("so those edges are held out together; protocol.evidence: [%s] keeps them",
			s.Relations[o.relation].Name)
	})
	s.restatementsKept = note(kept, func(overlap) string { return "and protocol.evidence keeps those edges in the graph" })
}

func (s *source) describe(o overlap) string {
	name, target := s.Relations[o.relation].Display(), s.Relations[o.target].Display()
	all := PositivesIn(s.Dataset, o.target)
	shared := countIn(all, func(t graph.Triple) bool { return s.isEdge(o.of(s.Schema, t)) })
	if o.relation == o.target {
		return fmt.Sprintf("%d of the %d edges of %q stand in both directions", shared, all.Len(), target)
	}
	subject, implies := fmt.Sprintf("%q", name), ""
	if o.reversed {
		subject += ", reversed,"
	}
	if o.implies {
		implies = " and nearly implies it"
	}
	return fmt.Sprintf("%s restates %d of the %d pairs of %q%s", subject, shared, all.Len(), target, implies)
}

func countIn(list graph.Triples, test func(graph.Triple) bool) (n int) {
	for i := range list.Len() {
		if test(list.At(i)) {
			n++
		}
	}
	return n
}
