package formats

import (
	"fmt"
	"regexp"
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
		if !table.IsMark(id) {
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
	others := slices.DeleteFunc(s.rows.column(column), table.IsMark).sorted()
	degree := graph.Degree(f.qualified(use.node).ID, use.isTail)
	isGene := use.mark == "NA" || use.mark == "nan"
	switch {
	case degree == 0:
		return ""
	case slices.Contains(table.MarkSigns, use.mark):
		return "it usually marks a missing value"
	case degree >= fewest && graph.Nodes(degree) <= 1+graph.Nodes(1)/topShare:
		return "it would be among the largest hubs"
	case len(others) >= fewest && others.shapes().distinct() == 1 && (!isGene || others.mostly(isAccession)):
		return fmt.Sprintf("the other identifiers of its column are like %.40q", others[0])
	case use.atBothEnds && s.keepsEndsApart(use.relation):
		return "it alone would be both a head and a tail"
	case s.marksNumbers(use.mark):
		return "it also stands for missing numbers in this file"
	}
	return ""
}

// isAccession tells identifiers such as 7157, P04637 and DOID:14 from symbols such as CD4.
func isAccession(id string) bool { return accession.MatchString(id) }

var accession = regexp.MustCompile(`^\d+$|\d{4}|:\d`)

// keepsEndsApart reports whether the first rows of a relation, marks aside, have no head that is also a tail.
func (c *columns) keepsEndsApart(name string) bool {
	const fewest = 4
	rows := slices.DeleteFunc(slices.Clone(c.rows), func(row table.Row) bool { return row.Cell(c.of[relation]) != name })
	heads := slices.DeleteFunc(rows.column(c.of[head]), table.IsMark)
	return len(heads) >= fewest && !heads.meets(rows.column(c.of[tail]))
}

// marksNumbers reports whether a mark stands in the column of weights or of times.
func (c *columns) marksNumbers(mark string) bool {
	return slices.Contains(c.rows.column(c.of[weight]), mark) || slices.Contains(c.rows.column(c.of[when]), mark)
}
