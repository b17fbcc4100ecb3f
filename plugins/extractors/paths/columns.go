package paths

import (
	"slices"

	"github.com/linklab/linklab/plugins/sdk/npy"
)

// columns are the patterns to count.
type columns struct {
	width    int
	columnOf map[pattern]int32
	// The starts of the patterns, read from either end: a walk goes no further where it leaves these.
	fromHead, fromTail map[pattern]struct{}
}

// columnsOf numbers the patterns. Where a pattern is 0, its column stays empty.
func (a *encoding) columnsOf(patterns []pattern) *columns {
	c := &columns{len(patterns), make(map[pattern]int32, len(patterns)), map[pattern]struct{}{}, map[pattern]struct{}{}}
	for column, p := range patterns {
		if p != 0 {
			c.columnOf[p] = int32(column)
			a.addStarts(c.fromHead, p)
			a.addStarts(c.fromTail, a.flip(p))
		}
	}
	return c
}

func (a *encoding) addStarts(starts map[pattern]struct{}, p pattern) {
	for p, _ = a.cutLabel(p); p != 0; p, _ = a.cutLabel(p) {
		starts[p] = struct{}{}
		p, _ = a.cutClass(p)
		starts[p] = struct{}{}
	}
}

func (c *columns) wants(start pattern, fromTail bool) bool {
	starts := c.fromHead
	if fromTail {
		starts = c.fromTail
	}
	_, ok := starts[start]
	return ok
}

// namedColumns are columns together with the names that they were parsed from.
type namedColumns struct {
	*columns
	names npy.Strings
}

// columnsNamed parses the names, unless they are those of the last call.
func (c *counter) columnsNamed(names npy.Strings) *columns {
	last := c.named.Load()
	if last != nil && last.names.Equal(names) {
		return last.columns
	}
	parsed := &namedColumns{
		c.parseColumns(names), npy.Strings{Ends: slices.Clone(names.Ends), Bytes: slices.Clone(names.Bytes)},
	}
	c.named.Store(parsed)
	return parsed.columns
}

func (c *counter) parseColumns(names npy.Strings) *columns {
	patterns := make([]pattern, names.Len())
	for i := range patterns {
		patterns[i] = c.parse(names.At(i), c.MaxLength)
	}
	return c.columnsOf(patterns)
}
