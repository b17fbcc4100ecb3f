package formats

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/linklab/linklab/registry/datasets/internal/advice"
)

// AskRoles doubts the roles that were guessed for a table's columns where its values speak for others.
func (f *File) AskRoles(graph GraphStats) error {
	if f.survey == nil || f.Purpose > Split {
		return nil
	}
	if err := f.askUnusedRelation(); err != nil {
		return err
	}
	if c := f.columns; c.headed() {
		return c.askThirdKind()
	}
	return f.askRelations(graph)
}

// vagueRelationNames are taken for the column of relations, but may as well describe a node or a measurement.
var vagueRelationNames = []string{"type", "interaction", "edge", "pred", "r", "p"}

// askUnusedRelation doubts a guessed column of relations which leaves no row to the relation that the spec names.
func (f *File) askUnusedRelation() error {
	c, named := f.columns, f.Settings.Relation
	if named == "" || !c.has(relation) || f.states(relation) || !c.headed() ||
		!slices.Contains(vagueRelationNames, c.name(c.of[relation])) {
		return nil
	}
	if relations := c.rows.column(c.of[relation]); len(relations) < len(c.rows) || slices.Contains(relations, named) {
		return nil
	}
	return f.Ask(c.header.Line, fmt.Sprintf("%s would be the relation, in place of %q", c.title(c.of[relation]), named),
		advice.If("all rows have the relation that you named").Set("columns.relation", noColumn),
		advice.If("that column has the relations").Set("columns.relation", c.of[relation]+1))
}

// askRelations doubts a middle column that holds nodes, as in an adjacency list, or the names of one end's nodes.
func (f *File) askRelations(graph GraphStats) error {
	const fewest = 5
	c := f.columns
	relations := c.rows.column(c.of[relation]).sorted()
	if len(relations) < fewest || f.states(relation) || f.Format == "pykeen" || f.Format == "drkg" {
		return nil
	}
	line, title := c.rows[0].Line, c.title(c.of[relation])
	areRelations := c.stating(advice.If("they are relations"))
	others := *c
	others.of[relation] = absent
	for _, names := range [][2]role{{head, headName}, {tail, tailName}} {
		end := c.of[names[0]]
		if 2*len(relations) <= len(c.rows) && c.rows.determines(end, c.of[relation]) &&
			c.rows.determines(c.of[relation], end) {
			others.of[names[1]] = c.of[relation]
			return f.Ask(line, fmt.Sprintf("%s would be the relation, but has one value for each %s", title, names[0]),
				others.stating(advice.If("they are the names of these nodes")).Set("columns.relation", noColumn), areRelations)
		}
	}
	// Numbered relations share their numbers with nodes, and an ontology may describe its few relations as nodes.
	isNode := func(value string) bool { return graph.Degree(value, true) > 0 }
	ends := slices.Concat(c.rows.column(c.of[head]), c.rows.column(c.of[tail]))
	if 2*len(relations) < c.rows.column(c.of[tail]).distinct() || relations.mostly(isNumber) ||
		!relations.meets(ends) || !relations.mostly(isNode) {
		return nil
	}
	return f.Ask(line, title+" would be the relation, but holds nodes",
		others.stating(advice.If("a row is a node and its neighbours")).Set("further_tails", c.of[relation]+1), areRelations)
}

// contextStem matches the things that an identifier and a name may describe beside the ends of a row.
var contextStem = regexp.MustCompile(`source|db|database|dataset|study|assay|species|organism|tax|evidence|method|rel`)

// askThirdKind doubts guessed ends beside an unused pair of columns such as hpo_id and hpo_name.
func (c *columns) askThirdKind() error {
	for _, column := range c.free() {
		stem, isID := strings.CutSuffix(c.name(column), "id")
		if !c.guessedEnds || !isID || stem == "" || contextStem.MatchString(stem) ||
			!slices.Contains(c.plainNames, stem+"name") ||
			c.rows.determines(c.of[head], column) || c.rows.determines(c.of[tail], column) {
			continue
		}
		return c.Ask(c.header.Line, fmt.Sprintf("the ends would be %s and %s, but %s holds nodes too",
			c.title(c.of[head]), c.title(c.of[tail]), c.title(column)), namingEnds())
	}
	return nil
}
