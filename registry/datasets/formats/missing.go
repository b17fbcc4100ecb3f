package formats

import (
	"fmt"
	"slices"
	"strings"

	"github.com/linklab/linklab/registry/datasets/internal/advice"
	"github.com/linklab/linklab/registry/datasets/table"
)

// isNoValue reports whether a cell has no value, in a column in which no mark can be a name.
func isNoValue(cell string) bool { return cell == "" || table.IsMark(cell) }

// blank empties the cells that are marks, in a copy if there are any.
func (m Marks) blank(row table.Row) table.Row {
	cloned := false
	for i, cell := range row.Cells {
		if cell == "" || !slices.Contains(m, Label(cell)) {
			continue
		}
		if !cloned {
			row.Cells, cloned = slices.Clone(row.Cells), true
		}
		row.Cells[i] = ""
	}
	return row
}

// markUse is where a usual mark first stands at an end of a table's rows.
type markUse struct {
	// Node is the mark with what qualifies it.
	Node
	isTail bool
}

func (s *survey) observeMarks(e *Edge) {
	for end, node := range [...]Node{e.Head, e.Tail} {
		isSeen := func(use markUse) bool { return use.ID == node.ID }
		if !table.CouldMarkNode(node.ID) || slices.ContainsFunc(s.marks, isSeen) {
			continue
		}
		own := Node{ID: strings.Clone(node.ID), Types: strings.Clone(node.Types), Source: strings.Clone(node.Source)}
		own.Line = e.Line
		s.marks = append(s.marks, markUse{own, end == 1})
	}
}

// AskMissing doubts the marks of a missing value that have become nodes. PyKEEN's format has none.
func (f *File) AskMissing(graph GraphStats) error {
	stated := f.layout().Missing
	if f.survey == nil || f.survey.Typed || f.layout().Format == "pykeen" || stated != nil && len(stated) == 0 {
		return nil
	}
	marks := slices.Clone(stated)
	line, first := 0, ""
	for _, use := range f.survey.marks {
		if !f.isNamelessNode(use, graph) || f.survey.isAmongOddNames(use) {
			continue
		}
		if first == "" {
			line, first = use.Line, fmt.Sprintf("%q would become a node, but it usually marks a missing value", use.ID)
		}
		marks = append(marks, Label(use.ID))
	}
	isMissing := f.forAllSplits(advice.If("it means no value, so that such rows are left out").Set("missing", marks))
	switch {
	case first == "":
		return nil
	case slices.ContainsFunc(stated, func(mark Label) bool { return mark != "" }): // the user has chosen among the marks
		f.advisef(isMissing, "line %d: %s", line, strings.Replace(first, "would become", "is", 1))
		return nil
	}
	return f.Ask(line, first, isMissing, advice.If("it is the name of a node").Set("missing", []string{}))
}

// isNamelessNode reports whether a mark has become a node that no file gives a name, as one would the gene NA.
func (f *File) isNamelessNode(use markUse, graph GraphStats) bool {
	id := f.qualified(use.Node).ID
	name := graph.Name(id, use.isTail)
	return graph.Degree(id, use.isTail) > 0 && (name == "" || table.CouldMarkNode(name))
}

// isAmongOddNames reports whether a word is one of three or more, such as NA, nan and null, that make up a third of
// their column's identifiers. No program marks missing values in so many ways.
func (c *columns) isAmongOddNames(use markUse) bool {
	const fewest = 3
	column := c.of[head]
	if use.isTail {
		column = c.of[tail]
	}
	isWord := func(id string) bool { return slices.Contains(table.MarkWords, id) }
	ids := c.rows.column(column).sorted()
	words := ids.count(isWord)
	return isWord(use.ID) && words >= fewest && 3*words >= len(ids)
}
