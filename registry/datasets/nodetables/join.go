package nodetables

import (
	"cmp"
	"slices"
	"strings"

	"github.com/linklab/linklab/plugins/sdk/graph"
)

func union(lists ...[]int32) []int32 {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}

// joinAttributes makes one table of several files, which may add nodes or columns. Columns of one title are one.
func joinAttributes(files []*file, parts []attributes, schema *graph.Schema) (whole attributes, err error) {
	byTitle := map[string]*column{}
	for i, part := range parts {
		whole.nodes = union(whole.nodes, part.nodes)
		for _, c := range part.columns {
			joined := byTitle[c.title]
			switch {
			case !c.hasValues():
				continue
			case joined == nil:
				joined = &column{title: c.title, content: c.content, stated: c.stated, survey: c.survey}
				joined.placeOf = map[string]int{}
				byTitle[c.title] = joined
				whole.columns = append(whole.columns, joined)
			case joined.content != c.content, c.isList() && joined.first.size != c.first.size:
				return whole, files[i].Problem(0, "the column %.60q holds another kind of value than in the table's other "+
					"files; give it another name", c.title)
			}
			for label := range c.placeOf {
				joined.placeOf[label] = 0
			}
		}
	}
	width := layOut(whole.columns)
	if err := files[0].checkSize(len(whole.nodes), width); err != nil {
		return whole, err
	}
	whole.values = newMatrix(len(whole.nodes), width)
	setMissing(whole.values.Data)
	for i, part := range parts {
		if node, c := whole.take(part, byTitle); c != nil {
			return whole, files[i].Problem(0, "gives %.60q another value of %.60q than another file of the table does; "+
				"keep one of them", schema.IDs.At(int(node)), c.title)
		}
	}
	whole.missing = countMissing(whole.values.Data)
	return whole, nil
}

// take copies a part's values. It stops at a node and column that already have others.
func (whole *attributes) take(part attributes, byTitle map[string]*column) (node int32, conflict *column) {
	rows := placesAmong(part.nodes, whole.nodes)
	for _, c := range part.columns {
		if !c.hasValues() {
			continue
		}
		joined := byTitle[c.title]
		places, spread := make([]int, len(c.names)), make([]float32, len(joined.names))
		for i, name := range c.names {
			places[i] = i
			if c.content == categories {
				places[i] = joined.placeOf[strings.TrimPrefix(name, c.title+"=")]
			}
		}
		for row, node := range part.nodes {
			clear(spread)
			for i, value := range c.in(part.values.Row(row)) {
				spread[places[i]] = cmp.Or(value, spread[places[i]]) // two spellings may have one place
			}
			switch dst := joined.in(whole.values.Row(int(rows[row]))); {
			case countMissing(spread) == len(c.names):
			case countMissing(dst) == len(dst):
				copy(dst, spread)
			case !slices.Equal(dst, spread):
				return node, c
			}
		}
	}
	return 0, nil
}

// placesAmong gives the places of some nodes in a sorted list that has them all.
func placesAmong(nodes, all []int32) []int32 {
	places := make([]int32, len(nodes))
	for i, node := range nodes {
		place, _ := slices.BinarySearch(all, node)
		places[i] = int32(place)
	}
	return places
}

// hasValues is false for a column that is left out, or whose content is unknown as all its cells are empty.
func (c *column) hasValues() bool { return c.content != unused && (!c.surveyed || c.cells > 0) }

func (c *column) isList() bool { return c.content == bitStrings || c.content == vectors }
