package formats

import "slices"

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
			return c.Problem(c.header.Line, "cannot tell which column holds the identifiers; name it with `columns: {id: …}`")
		}
	}
	if c.headed() {
		return nil
	}
	// Types repeat, and names do not.
	free := c.free()
	slices.SortStableFunc(free, func(a, b int) int { return c.rows.column(b).distinct() - c.rows.column(a).distinct() })
	roles := slices.DeleteFunc([]role{nodeName, nodeTypes}, func(r role) bool { return c.settled[r] })
	if len(free) > 2 {
		return c.Problem(c.rows[0].Line,
			"has %d columns and no header that names them; set `columns: {id: 1, name: 2, types: 3}`", c.width)
	}
	if len(free) == 1 && len(roles) == 2 && 2*c.rows.column(free[0]).distinct() <= len(c.rows) {
		roles = roles[1:]
	}
	for i := range min(len(free), len(roles)) {
		c.set(roles[i], free[i])
	}
	return nil
}
