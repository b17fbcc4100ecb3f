package formats

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/linklab/linklab/registry/datasets/internal/advice"
)

// AskFirstLine doubts a first line that was read as a row although it is unlike the rest.
func (f *File) AskFirstLine(graph GraphStats) error {
	c := f.columns
	if c == nil || c.headed() || f.layout().Header != nil || len(c.rows) < 2 {
		return nil
	}
	line := c.rows[0].Line
	if f.survey != nil && f.survey.countsRest(graph) {
		return f.Ask(line, "this line would become an edge, but it also counts the nodes and the rows below it",
			skipping(line), isPlainRow())
	}
	cause, firm := f.whyHeader(graph)
	isHeader := namesThem()
	if f.Purpose == NodeList && cause != "" {
		isHeader = f.namingNodeColumns(isHeader)
	}
	if firm {
		return f.Ask(line, "this line would be read as a row, but "+cause, isHeader, isPlainRow())
	}
	if cause != "" {
		f.advisef(isHeader, "line %d is read as a row", line)
	}
	return nil
}

// namingNodeColumns adds the columns that the rows below the first show, since unknown names would not.
func (f *File) namingNodeColumns(answer advice.Answer) advice.Answer {
	below := f.columns.sheet
	below.rows = below.rows[1:]
	c, err := f.statedColumns(below, nodeRoles)
	if err != nil || guessNodeColumns(c) != nil {
		return answer
	}
	for _, r := range nodeRoles {
		if c.has(r) {
			answer = answer.Set("columns."+r.String(), c.of[r]+1)
		}
	}
	return answer
}

func namesThem() advice.Answer  { return advice.If("it names the columns").Set("header", true) }
func isPlainRow() advice.Answer { return advice.If("it is a row like the others").Set("header", false) }

func skipping(line int) advice.Answer {
	return advice.If("it is neither a row nor the header").Set("skip", line)
}

// countsRest reports whether the first row is the size of the graph, as in "6 7" or "4 5 7".
func (s *survey) countsRest(graph GraphStats) bool {
	const fewest = 4
	first, below := s.rows[0], s.count-1
	cells := values(first.Cells[:first.Width()])
	// An undirected edge may have a row for each direction.
	at := slices.IndexFunc(cells, func(cell string) bool { return atoi(cell) == below || 2*atoi(cell) == below })
	if below < fewest || at < 0 || !cells.all(isInteger) {
		return false
	}
	sizes, nodes := -atoi(cells[at]), graph.Nodes(1)
	for _, cell := range cells {
		sizes += atoi(cell)
	}
	ends := values{first.Cell(s.of[head]), first.Cell(s.of[tail])}.sorted()
	for _, end := range ends {
		if graph.Degree(end, false)*len(ends) == 2 { // the line alone has this node
			nodes--
		}
	}
	return sizes >= nodes && sizes <= 2*(nodes+below)
}

// whyHeader gives the evidence that the first row is a header, and whether it is firm enough to ask.
// A sparse graph's first row has new nodes too, so that alone is none.
func (f *File) whyHeader(graph GraphStats) (cause string, firm bool) {
	const few, many, enoughRows = 4, 20, 10
	c := f.columns
	first, below := c.rows[0], c.rows[1:]
	ends, ownDegree := bothEnds[:], 1
	if f.Purpose == NodeList {
		ends, ownDegree = []role{nodeID}, 0
	}
	relations := below.column(c.of[relation])
	isUsual := func(end role) bool {
		return slices.Contains(below.column(c.of[end]).shapes(), shape(first.Cell(c.of[end])))
	}
	recurs := func(end role) bool { return graph.Degree(first.Cell(c.of[end]), end == tail) != ownDegree }
	// The graph is asked last, since counting its degrees takes time.
	if slices.Contains(relations, first.Cell(c.of[relation])) || slices.ContainsFunc(ends, isUsual) ||
		slices.ContainsFunc(ends, recurs) {
		return "", false
	}
	unlike := 0
	for _, end := range ends {
		if below.column(c.of[end]).areAllUnlike(first.Cell(c.of[end])) {
			unlike++
		}
	}
	const lone = "its values occur nowhere else"
	areWords := !slices.ContainsFunc(ends, func(end role) bool { return !isWord(first.Cell(c.of[end])) })
	lonely, all := graph.LoneEdges()
	switch {
	case unlike == len(ends) && (len(below) >= few || areWords), unlike > 0 && len(below) >= many:
		return lone + ", and look unlike the others of their columns", true
	case slices.ContainsFunc(first.Cells, hasDigit):
		return "", false
	case f.Purpose == NodeList:
		if below.column(c.of[nodeID]).all(func(id string) bool { return graph.Degree(id, false) > 0 }) {
			return "it is the only node without an edge", len(below) >= enoughRows
		}
	case len(below) >= few && c.has(relation) && few*relations.distinct() <= len(below),
		len(below) >= few-1 && 100*(lonely-1) <= all, areWords && 2*(lonely-1) <= all-1:
		return lone + ", unlike those of the other rows", true
	case areWords && len(below) < few:
		return lone + ", and the rows are too few to tell it from a header", true
	}
	return "", false
}

// isWord reports whether a cell could name a column, as an identifier such as DB01 or a lone letter would not.
func isWord(cell string) bool {
	return utf8.RuneCountInString(cell) > 1 && !hasDigit(cell) && !strings.Contains(cell, ":")
}

// startsUnlike reports whether two cells or more of the first row look unlike all those below them.
// Where no graph could be read, there is nothing else to tell a header by.
func (s sheet) startsUnlike() bool {
	unlike := 0
	for column, cell := range s.rows[0].Cells {
		if below := s.rows[1:].column(column); cell != "" && len(below) > 2 && below.areAllUnlike(cell) {
			unlike++
		}
	}
	return unlike > 1
}

// startsMarked reports whether the first row is a header such as "#ID A", which alone starts with "#".
func (s sheet) startsMarked() bool {
	isMarked := func(cell string) bool { return strings.HasPrefix(cell, "#") }
	return len(s.rows) > 0 && isMarked(s.rows[0].Cell(0)) && s.rows.column(0).count(isMarked) == 1 && s.startsUnlike()
}

// areAllUnlike reports whether all the values have a trait that a cell lacks, or the other way round.
func (v values) areAllUnlike(cell string) bool {
	has := func(is func(rune) bool) func(string) bool {
		return func(text string) bool { return strings.ContainsFunc(text, is) }
	}
	hasColon := func(text string) bool { return strings.Contains(text, ":") }
	for _, trait := range []func(string) bool{hasDigit, isNumber, hasColon, has(unicode.IsLower), has(unicode.IsUpper)} {
		if n := v.count(trait); n == len(v) && !trait(cell) || n == 0 && trait(cell) {
			return true
		}
	}
	return false
}

// numbersColumns reports whether a row is what pandas, R or Spark write for columns without names, such as
// "0 1 2" or "V1 V2", above a column that holds nothing of the kind.
func numbersColumns(cells []string, below sample) bool {
	stem := strings.TrimRight(cells[0], "01")
	from := atoi(cells[0][len(stem):])
	for i, cell := range cells {
		if cell != fmt.Sprint(stem, from+i) || from > 1 {
			return false
		}
	}
	lacksKind := func(column int) bool {
		others := below.column(column)
		return len(others) > 1 && !slices.Contains(others.shapes(), shape(cells[0]))
	}
	if stem == "" {
		return len(cells) > 1 && lacksKind(0) && lacksKind(1) || len(cells) > 2 && lacksKind(1)
	}
	isUsual := slices.Contains([]string{"v", "x", "c", "col", "column", "field", "unnamed"}, plain(stem))
	return isUsual && len(cells) > 1 && lacksKind(0) && lacksKind(1)
}
