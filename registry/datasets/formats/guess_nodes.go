package formats

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/linklab/linklab/registry/datasets/internal/advice"
	"github.com/linklab/linklab/registry/datasets/table"
)

// guessNodeColumns finds the columns of a node table that has not named them.
func guessNodeColumns(c *columns) error {
	if !c.has(nodeID) {
		free := c.free()
		if c.headed() && len(free) > 1 {
			free = slices.DeleteFunc(free, func(i int) bool { return isIndexName(c.name(i)) })
		}
		switch {
		case len(free) == 0 && c.has(nodeName):
			c.set(nodeID, c.of[nodeName])
		case len(free) == 1 || len(free) > 0 && !c.headed():
			c.set(nodeID, free[0])
		default:
			return c.Ask(c.header.Line, "cannot tell which column holds the identifiers, of "+c.titles(free), NamingID())
		}
	}
	if c.headed() {
		return nil
	}
	// Types repeat, and names do not.
	free := c.free()
	slices.SortStableFunc(free, func(a, b int) int { return c.rows.column(b).distinct() - c.rows.column(a).distinct() })
	roles := slices.DeleteFunc([]role{nodeName, nodeTypes}, func(r role) bool { return c.settled[r] })
	if len(free) > 2 && len(roles) > 0 {
		return c.Ask(c.rows[0].Line, fmt.Sprintf("has %d columns and no header that names them", c.width),
			advice.If("three of them, by number or none, describe the nodes").Set("columns.id", advice.Open("ID")).
				Set("columns.name", advice.Open("NAME")).Set("columns.types", advice.Open("TYPES")))
	}
	if len(free) == 1 && len(roles) == 2 && 2*c.rows.column(free[0]).distinct() <= len(c.rows) {
		roles = roles[1:]
	}
	for i := range min(len(free), len(roles)) {
		c.set(roles[i], free[i])
	}
	return nil
}

// findNodeColumns guesses the columns, and lets the edges show that of the identifiers where the header does not.
func (f *File) findNodeColumns(ctx context.Context, c *columns) error {
	question := guessNodeColumns(c)
	if question == nil || c.has(nodeID) {
		return question
	}
	if err := f.followEdges(ctx, c); err != nil || c.has(nodeID) {
		return err
	}
	return question
}

// guessTypesUnderLabel takes a column "label" beside that of the names for the types, as graph databases call them.
func (c *columns) guessTypesUnderLabel() {
	for _, column := range c.free() {
		labels := c.rows.column(column)
		if c.name(column) == "label" && !c.settled[nodeTypes] && !labels.mostly(isNumber) &&
			2*labels.distinct() <= len(labels) {
			c.set(nodeTypes, column)
		}
	}
}

// followEdges takes the identifiers from the column that has the nodes of the edges, where that is not the
// one that was guessed. Edges often go by a row's index, beside which a table has the nodes' own codes.
func (f *File) followEdges(ctx context.Context, c *columns) error {
	if f.states(nodeID) || f.Like == nil || f.EarlierRules || f.Like.translates() || f.translates() {
		return nil
	}
	ends := f.Like.firstEnds(ctx)
	shapes := ends.shapes()
	found := map[int]map[string]bool{c.of[nodeID]: {}}
	for column := range c.width {
		if c.rows.column(column).shapes().meets(shapes) && column != c.of[nodeTypes] {
			found[column] = map[string]bool{}
		}
	}
	if len(found) == 1 {
		return nil
	}
	err := c.Rows(ctx, func(row table.Row) error {
		for column, set := range found {
			if at, isEnd := slices.BinarySearch(ends, row.Cell(column)); isEnd {
				set[ends[at]] = true
			}
		}
		return nil
	})
	guessed := c.of[nodeID]
	for _, column := range slices.Sorted(maps.Keys(found)) {
		// An index of 0 to n has any small numbers, so it counts only where the guess lacks many of them.
		if has := len(found[column]); has == len(ends) && 4*len(found[c.of[nodeID]]) < 3*has {
			c.set(nodeID, column)
		}
	}
	if c.of[nodeID] == guessed {
		return err
	}
	f.notef("the edges' nodes are in %s, which is therefore taken for the identifiers", c.title(c.of[nodeID]))
	if !c.has(nodeName) || c.of[nodeName] == c.of[nodeID] {
		c.set(nodeName, guessed)
	}
	return err
}

// firstEnds lists, sorted, the ends of a table's first rows. It is empty for other files, and for a
// table with a mistake, which its own reading reports.
func (f *File) firstEnds(ctx context.Context) values {
	if r, _ := f.reader(); r.nodes == nil || f.Format == "npz" || f.Format == "ntriples" {
		return nil
	}
	own := *f
	c, err := own.openColumns(ctx, edgeRoles, own.guessEdgeColumns)
	if err != nil {
		return nil
	}
	return slices.Concat(c.rows.column(c.of[head]), c.rows.column(c.of[tail])).sorted()
}
