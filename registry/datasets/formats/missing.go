package formats

import (
	"fmt"
	"slices"
	"strings"

	"github.com/linklab/linklab/registry/datasets/internal/advice"
	"github.com/linklab/linklab/registry/datasets/table"
)

// The usual marks of a missing value. The words can also be names, as of the gene NA.
var (
	markSigns = []string{"-", "--", "?", ".", "N/A", "n/a", "#N/A", "#NA", "<NA>", `\N`, "(null)"}
	markWords = []string{"NA", "NaN", "nan", "NaT", "NULL", "null", "None", "none"}
	// markStarts spares most identifiers the search.
	markStarts = func() (starts [256]bool) {
		for _, mark := range slices.Concat(markSigns, markWords) {
			starts[mark[0]] = true
		}
		return starts
	}()
)

func mayBeMark(cell string) bool {
	return cell != "" && markStarts[cell[0]] && len(cell) <= len("(null)")
}

// IsMark reports whether a cell is one of the usual marks of a missing value.
func IsMark(cell string) bool {
	return mayBeMark(cell) && (slices.Contains(markSigns, cell) || slices.Contains(markWords, cell))
}

// isNoValue reports whether a cell that should hold a number or a date has none. No mark can mean anything else there.
func isNoValue(cell string) bool { return cell == "" || IsMark(cell) }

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

// markUse is how a usual mark stands at the ends of a table's rows.
type markUse struct {
	mark string
	// node is the mark with what qualifies it.
	node     Node
	line     int
	isTail   bool
	relation string
	// atBothEnds says that it is a head and a tail of the relation with which it came first.
	atBothEnds bool
}

func (s *survey) observeMarks(e *Edge) {
	for end, node := range [...]Node{e.Head, e.Tail} {
		id := node.ID
		if !IsMark(id) {
			continue
		}
		at := slices.IndexFunc(s.marks, func(use *markUse) bool { return use.mark == id })
		if at < 0 {
			node = Node{ID: strings.Clone(id), Types: strings.Clone(node.Types), Source: strings.Clone(node.Source)}
			s.marks = append(s.marks,
				&markUse{mark: node.ID, node: node, line: e.Line, isTail: end == 1, relation: strings.Clone(e.Relation)})
		} else if use := s.marks[at]; use.relation == e.Relation && use.isTail != (end == 1) {
			use.atBothEnds = true
		}
	}
}

// AskMissing doubts the marks of a missing value that have become nodes.
func (f *File) AskMissing(graph Census) error {
	stated := f.layout().Missing
	if f.survey == nil || f.survey.Typed || stated != nil && len(stated) == 0 {
		return nil
	}
	marks := slices.Clone(stated)
	line, first := 0, ""
	for _, use := range f.survey.marks {
		cause := f.whyMissing(use, graph)
		if cause == "" {
			continue
		}
		if first == "" {
			line, first = use.line, fmt.Sprintf("%q would become a node, but %s", use.mark, cause)
		}
		marks = append(marks, Label(use.mark))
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

// whyMissing gives the evidence that a mark is no name, if there is some.
func (f *File) whyMissing(use *markUse, graph Census) string {
	const fewest, topShare = 3, 100
	s := f.survey
	column := s.of[head]
	if use.isTail {
		column = s.of[tail]
	}
	others := slices.DeleteFunc(s.rows.column(column), IsMark).sorted()
	degree := graph.Degree(f.qualified(use.node).ID, use.isTail)
	switch {
	case degree == 0:
		return ""
	case slices.Contains(markSigns, use.mark):
		return "it usually marks a missing value"
	case degree >= fewest && graph.Nodes(degree) <= 1+graph.Nodes(1)/topShare:
		return "it would be among the largest hubs"
	case len(others) >= fewest && others.shapes().distinct() == 1:
		return fmt.Sprintf("the other identifiers of its column are like %.40q", others[0])
	case use.atBothEnds && s.keepsEndsApart(use.relation):
		return "it alone would be both a head and a tail"
	case s.marksNumbers(use.mark):
		return "it also stands for missing numbers in this file"
	}
	return ""
}

// keepsEndsApart reports whether the first rows of a relation, marks aside, have no head that is also a tail.
func (c *columns) keepsEndsApart(name string) bool {
	const fewest = 4
	rows := sample(slices.DeleteFunc(slices.Clone(c.rows), func(row table.Row) bool {
		return row.Cell(c.of[relation]) != name
	}))
	heads := slices.DeleteFunc(rows.column(c.of[head]), IsMark)
	return len(heads) >= fewest && !heads.meets(rows.column(c.of[tail]))
}

// marksNumbers reports whether a mark stands in the column of weights or of times.
func (c *columns) marksNumbers(mark string) bool {
	return slices.Contains(c.rows.column(c.of[weight]), mark) || slices.Contains(c.rows.column(c.of[when]), mark)
}
