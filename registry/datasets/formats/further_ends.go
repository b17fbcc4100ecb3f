package formats

import (
	"fmt"
	"slices"
	"strings"

	"github.com/linklab/linklab/registry/datasets/internal/advice"
)

// noSeparator, as `list_separator`, keeps each cell one identifier.
const noSeparator = "none"

// findFurtherEnds finds the columns of `further_heads` and `further_tails`.
func (f *File) findFurtherEnds(c *columns) error {
	layout := f.layout()
	if f.Purpose > Examples {
		return nil
	}
	for end, list := range [...]ColumnList{layout.FurtherHeads, layout.FurtherTails} {
		for _, column := range list {
			if column.Name == noColumn {
				continue
			}
			at, err := c.find("further_"+bothEnds[end].String()+"s", column)
			if err != nil {
				return err
			}
			c.further[end] = append(c.further[end], at)
		}
	}
	return nil
}

// eachPair makes a visitor get an edge for each head and each tail of a row, where a row may have several.
func (f *File) eachPair(c *columns, visit func(*Edge) error) func(*Edge) error {
	separatorOf := func(column int) string {
		switch stated := f.layout().ListSeparator; {
		case stated == noSeparator:
			return ""
		case slices.Contains(c.Lists, column) && !f.EarlierRules:
			return "|"
		default:
			return stated
		}
	}
	separators, lists := map[int]string{}, false
	for _, column := range slices.Concat(c.further[0], c.further[1], []int{c.of[head], c.of[tail]}) {
		separators[column] = separatorOf(column)
		lists = lists || separators[column] != ""
	}
	if len(c.further[0])+len(c.further[1]) == 0 && !lists {
		return visit
	}
	return func(e *Edge) error {
		var nodes [2][]Node
		for end, own := range [...]Node{e.Head, e.Tail} {
			nodes[end] = appendItems(nil, own, separators[c.of[bothEnds[end]]])
			for _, column := range c.further[end] {
				nodes[end] = appendItems(nodes[end], Node{ID: e.Cell(column), Types: own.Types}, separators[column])
			}
		}
		pair := *e
		for _, from := range nodes[0] {
			for _, to := range nodes[1] {
				pair.Head, pair.Tail = from, to
				if err := visit(&pair); err != nil {
					return err
				}
			}
		}
		return nil
	}
}

// appendItems adds the nodes of a cell. Names go with them if they are a list as long.
func appendItems(nodes []Node, cell Node, separator string) []Node {
	ids, names := []string{cell.ID}, []string{cell.Name}
	if separator != "" && strings.Contains(cell.ID, separator) {
		ids, names = strings.Split(cell.ID, separator), strings.Split(cell.Name, separator)
	}
	for i, id := range ids {
		cell.ID, cell.Name = strings.TrimSpace(id), ""
		if len(names) == len(ids) {
			cell.Name = strings.TrimSpace(names[i])
		}
		if cell.ID != "" {
			nodes = append(nodes, cell)
		}
	}
	return nodes
}

// AskFurtherEnds doubts a table whose rows seem to have more ends than were read: in lists, or in unused columns.
func (f *File) AskFurtherEnds(graph GraphStats) error {
	c, layout := f.columns, f.layout()
	if f.survey == nil || f.Purpose > Split {
		return nil
	}
	if layout.ListSeparator == "" && !c.Typed {
		if err := f.askLists(graph); err != nil {
			return err
		}
	}
	if layout.FurtherHeads != nil || layout.FurtherTails != nil {
		return nil
	}
	for _, end := range []role{tail, head} {
		var numbers []int
		found := slices.DeleteFunc(c.free(), func(i int) bool { return !f.holdsEnds(i, end, graph) })
		for _, column := range found {
			numbers = append(numbers, column+1)
		}
		if key := "further_" + end.String() + "s"; numbers != nil {
			return f.Ask(c.header.Line, fmt.Sprintf("%s would not be read, but may hold further %ss", c.titles(found), end),
				advice.If("each of them makes an edge").Set(key, numbers),
				advice.If("they make no edges").Set(key, noColumn))
		}
	}
	return nil
}

// holdsEnds reports whether an unused column is called like an end's, or holds other nodes of that end's kind.
func (f *File) holdsEnds(column int, end role, graph GraphStats) bool {
	c := f.columns
	stem := func(i int) string { return strings.TrimRight(c.name(i), "0123456789") }
	own, ends := c.rows.column(column), c.rows.column(c.of[end])
	if len(own) == 0 {
		return false
	}
	if stem(column) != c.name(column) && stem(column) == stem(c.of[end]) {
		return true
	}
	// In a file that was read by position, nothing but looks tells what a column is for.
	byLooks := !c.headed() && !f.states(end) && column > c.of[end] && end == tail
	shapes, others := ends.shapes().sorted(), 0
	for _, row := range c.rows {
		cell := row.Cell(column)
		if isNoValue(cell) || isNumber(cell) || cell == row.Cell(c.of[head]) || cell == row.Cell(c.of[tail]) {
			continue
		}
		if _, alike := slices.BinarySearch(shapes, shape(cell)); alike && (byLooks || graph.Degree(cell, end == tail) > 0) {
			others++
		}
	}
	return 2*others > len(own)
}

// askLists doubts an end such as "G1|G2" whose parts are nodes too, or look like the other ends.
func (f *File) askLists(graph GraphStats) error {
	c := f.columns
	ends := slices.Concat(c.rows.column(c.of[head]), c.rows.column(c.of[tail]))
	candidates := slices.DeleteFunc(slices.Concat(ends, graph.Joined()), func(cell string) bool {
		return !strings.ContainsAny(cell, "|;,")
	})
	if len(candidates) == 0 {
		return nil
	}
	shapes := ends.shapes().sorted()
	isAlike := func(part string) bool {
		_, alike := slices.BinarySearch(shapes, shape(part))
		return alike && hasDigit(part)
	}
	isNode := func(part string) bool { return graph.Degree(part, false)+graph.Degree(part, true) > 0 }
	hasPrefix := func(part string) bool { return strings.Contains(part, ":") }
	places := map[string]int{}
	for _, cell := range candidates {
		separator := cell[strings.IndexAny(cell, "|;,"):][:1]
		parts, moves := values(strings.Split(cell, separator)), false
		for i, part := range parts {
			parts[i] = strings.TrimSpace(part)
			moves = moves || separator == "|" && places[parts[i]] > 0 && places[parts[i]] != i+1
			places[parts[i]] = i + 1
		}
		// The parts of Gene::7;8 are no identifiers. Names hold commas, as "Fever, Scarlet" does.
		if slices.ContainsFunc(parts, hasPrefix) && !parts.all(hasPrefix) || slices.Contains(parts, "") {
			continue
		}
		if moves || parts.all(isAlike) || separator != "," && slices.ContainsFunc(parts, isNode) {
			return f.Ask(c.lineOf(cell), fmt.Sprintf("%.60q would become one node, but looks like a list", cell),
				f.forAllSplits(advice.If("each item is a node").Set("list_separator", separator)),
				advice.If("the whole cell is one node").Set("list_separator", noSeparator))
		}
	}
	return nil
}

// lineOf finds a cell among the first rows, or gives 0.
func (s sheet) lineOf(cell string) int {
	for _, row := range s.rows {
		if slices.Contains(row.Cells, cell) {
			return row.Line
		}
	}
	return 0
}
