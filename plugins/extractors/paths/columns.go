package paths

import (
	"bytes"
	"math/bits"
	"slices"

	"github.com/linklab/linklab/plugins/sdk/npy"
)

// lookupBatch is how many patterns wait together for their entries in a table that the cache cannot hold.
const lookupBatch = 32

// columns are the patterns to count.
type columns struct {
	width int
	// entries is a hash table with linear probing. Unlike a map's, its entries can be prefetched.
	entries  []columnEntry
	hashBits int
	// The starts of the patterns, read from either end: a walk goes no further where it leaves these.
	fromHead, fromTail map[pattern]struct{}
}

type columnEntry struct {
	pattern pattern // 0 if the entry is free
	column  int32
}

// columnsOf numbers the patterns. Where a pattern is 0, its column stays empty.
func (a *encoding) columnsOf(patterns []pattern) *columns {
	hashBits := bits.Len(uint(2 * len(patterns)))
	c := &columns{len(patterns), make([]columnEntry, 1<<hashBits), hashBits, map[pattern]struct{}{}, map[pattern]struct{}{}}
	for column, p := range patterns {
		if p != 0 {
			*c.entry(p) = columnEntry{p, int32(column)}
			a.addStarts(c.fromHead, p)
			a.addStarts(c.fromTail, a.flip(p))
		}
	}
	return c
}

// entry is the pattern's entry, or the free one where it would go.
func (c *columns) entry(p pattern) *columnEntry {
	for i := p.hash(c.hashBits); ; i = (i + 1) & (len(c.entries) - 1) {
		if e := &c.entries[i]; e.pattern == p || e.pattern == 0 {
			return e
		}
	}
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
	if last := c.named.Load(); last != nil && slices.Equal(last.names.Ends, names.Ends) && bytes.Equal(last.names.Bytes, names.Bytes) {
		return last.columns
	}
	patterns := make([]pattern, names.Len())
	for i := range patterns {
		patterns[i] = c.parse(names.At(i), c.MaxLength)
	}
	parsed := &namedColumns{c.columnsOf(patterns), npy.Strings{Ends: slices.Clone(names.Ends), Bytes: slices.Clone(names.Bytes)}}
	c.named.Store(parsed)
	return parsed.columns
}
