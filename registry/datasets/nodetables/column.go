package nodetables

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/linklab/linklab/registry/datasets"
	"github.com/linklab/linklab/registry/datasets/internal/advice"
	"github.com/linklab/linklab/registry/datasets/internal/decimal"
	"github.com/linklab/linklab/registry/datasets/matrix"
)

// maxCategories is the most values of a column of categories.
const maxCategories = 4096

// content is what a column of attributes holds.
type content int

const (
	numbers content = iota
	answers
	bitStrings
	vectors
	categories
	unused
)

// column is a column of a file of attributes. It becomes as many columns of the table as it has names.
type column struct {
	title   string
	content content
	// surveyed says that its cells decide its content. stated says that the spec calls it categories.
	surveyed, stated bool
	// names are those of its columns in the table, of which the first is at start.
	names []string
	start int
	// placeOf has its categories.
	placeOf map[string]int
	survey
}

// survey counts a column's cells by their looks.
type survey struct {
	cells, numbers, answers, bitStrings, vectors int
	// quantities are no numbers only because of a sign, a unit or grouped digits.
	quantities int
	// fractions says that a list is surely one of numbers, and not of numbered categories.
	leadingZero, fractions bool
	// first is the first cell, odd the first of another size, and text the first that is no number.
	first, odd, text, quantity example
}

type example struct {
	cell       string
	line, size int
}

func (e *example) keep(cell string, line, size int) {
	if e.line == 0 {
		*e = example{strings.Clone(cell), line, size}
	}
}

// answer reads yes and no. True and false are numbers already.
func answer(cell string) (value float32, ok bool) {
	if strings.EqualFold(cell, "yes") {
		return 1, true
	}
	return 0, strings.EqualFold(cell, "no")
}

// items gives the items of a list such as [0.5, 1] or 0.5|1, or nil if the cell is none.
func items(cell string) []string {
	if len(cell) >= 2 && cell[0] == '[' && cell[len(cell)-1] == ']' {
		return strings.Fields(strings.ReplaceAll(cell[1:len(cell)-1], ",", " "))
	}
	if !strings.ContainsAny(cell, "|; ") {
		return nil
	}
	return strings.FieldsFunc(cell, func(r rune) bool { return r == '|' || r == ';' || r == ' ' })
}

// labels gives the categories of a cell, which are separated by "|".
func labels(cell string) (labels []string) {
	for label := range strings.SplitSeq(cell, "|") {
		if label = strings.TrimSpace(label); label != "" {
			labels = append(labels, label)
		}
	}
	return labels
}

// see takes a cell into the survey.
func (c *column) see(cells *matrix.Cells, cell string, line int) {
	if cells.IsBlank(cell) {
		return
	}
	c.cells++
	size, bits := len(cell), matrix.IsBitString(cell)
	if bits {
		c.bitStrings++
		c.leadingZero = c.leadingZero || cell[0] == '0'
	}
	if list := items(cell); len(list) > 0 && !slices.ContainsFunc(list, cells.IsText) && cells.IsText(cell) {
		c.vectors++
		c.fractions = c.fractions || strings.ContainsAny(cell, ".[")
		size = len(list)
	}
	c.first.keep(cell, line, size)
	if size != c.first.size {
		c.odd.keep(cell, line, size)
	}
	if _, ok := answer(cell); ok {
		c.answers++
	}
	if bits || !cells.IsText(cell) {
		c.numbers++
	} else {
		c.text.keep(cell, line, size)
		if decimal.IsQuantity(cell) {
			c.quantities++
			c.quantity.keep(cell, line, size)
		}
	}
	if len(c.placeOf) > maxCategories {
		return
	}
	for _, label := range labels(cell) {
		if _, known := c.placeOf[label]; !known {
			c.placeOf[strings.Clone(label)] = 0
		}
	}
}

// describesNode matches the titles of columns that say which node a row is about, and nothing of its kind.
var describesNode = regexp.MustCompile(`(?i)(^|[^a-z])(name|symbol|title|description|smiles|inchi|inchikey|sequence)$`)

// settle decides what the column holds, from all its cells.
func (c *column) settle(f *file) error {
	const surelyBits, surelyNoNumber, enoughRows = 8, 16, 20
	allBits := c.bitStrings == c.cells && c.cells > 0
	allVectors := c.vectors == c.cells && c.quantities < c.cells // 1 234 could be either
	tooMany := len(c.placeOf) > maxCategories
	switch {
	case c.stated && tooMany:
		return f.Problem(0, "the column %.60q has more categories than the limit of %d", c.title, maxCategories)
	case c.stated:
		c.content = categories
	case c.odd.line > 0 && (allVectors && c.fractions || allBits && max(c.first.size, c.odd.size) >= surelyNoNumber):
		return f.unevenLists(c, c.odd.line, c.odd.size)
	case allBits && c.odd.line == 0 && (c.first.size >= surelyBits || c.first.size > 1 && c.leadingZero):
		c.content = bitStrings
	case allVectors && c.odd.line == 0:
		c.content = vectors
	case c.numbers == c.cells:
		c.content = numbers
	case c.answers == c.cells:
		c.content = answers
	case 2*c.numbers >= c.cells:
		return f.cellProblem(c, c.text.cell, c.text.line, decimal.ErrNoNumber)
	case 2*(c.numbers+c.quantities) >= c.cells:
		return f.askAboutQuantities(c)
	case tooMany:
		c.content = unused
		f.notef(0, "the column %.60q is left out, as it has more values than the limit of %d categories", c.title,
			maxCategories)
	case len(c.placeOf) == c.cells && c.cells >= enoughRows,
		describesNode.MatchString(c.title) && 2*len(c.placeOf) > c.cells:
		c.content = unused
		f.notef(0, "%s", f.Advise(fmt.Sprintf("the column %.60q is left out as names or free text", c.title),
			advice.If("its texts are categories").Set("categories", withTitle(f.input.Categories, c.title))))
	default:
		c.content = categories
	}
	return nil
}

func (f *file) unevenLists(c *column, line, size int) error {
	return f.Problem(line, "is ragged: the column %.60q has %d values here, and %d on line %d; give all the same length",
		c.title, size, c.first.size, c.first.line)
}

// cellProblem is the error for a cell that is no number in a column of numbers, if there is a cause.
func (f *file) cellProblem(c *column, cell string, line int, cause error) error {
	if cause == nil {
		return nil
	}
	answers := []advice.Answer{f.MissingAnswer(cell), f.dropAnswer(c)}
	if errors.Is(cause, decimal.ErrNoNumber) {
		answers = append(answers, f.categoriesAnswer(c))
	}
	return f.Ask(line, fmt.Sprintf("%.40q in the column %.60q %v", cell, c.title, cause), answers...)
}

// askAboutQuantities is the error for numbers with signs or units. They are not read without them, as units may
// differ between rows and files, and 1A or 7TM is no amount.
func (f *file) askAboutQuantities(c *column) error {
	cause := "looks like a number with a sign, a unit or grouped digits; save plain numbers, all in one unit"
	if c.vectors == c.cells {
		cause = "could be one number or a list; save a number without blanks, and a list in brackets"
	}
	return f.Ask(c.quantity.line, fmt.Sprintf("%.40q in the column %.60q %s", c.quantity.cell, c.title, cause),
		f.dropAnswer(c), f.categoriesAnswer(c))
}

func (f *file) dropAnswer(c *column) advice.Answer {
	return advice.If("the column is not needed").Set("drop_columns", withTitle(f.input.DropColumns, c.title))
}

func (f *file) categoriesAnswer(c *column) advice.Answer {
	return advice.If("the column holds categories").Set("categories", withTitle(f.input.Categories, c.title))
}

func withTitle[Title ~string](titles []Title, title string) []Title {
	return append(slices.Clip(titles), Title(title))
}

// name gives the column its columns in the table.
func (c *column) name() {
	switch c.content {
	case numbers, answers:
		c.names = []string{c.title}
	case bitStrings, vectors:
		for i := range c.first.size {
			c.names = append(c.names, fmt.Sprintf("%s[%d]", c.title, i))
		}
	case categories:
		placeOf := map[string]int{}
		for _, label := range slices.Sorted(maps.Keys(c.placeOf)) {
			key := label
			if !c.stated {
				key = datasets.PlainCategory(label)
			}
			if _, known := placeOf[key]; !known {
				placeOf[key], c.names = len(c.names), append(c.names, c.title+"="+label)
			}
			c.placeOf[label] = placeOf[key]
		}
	case unused:
	}
}

// noteSpellings says how many spellings of categories were taken for others.
func (f *file) noteSpellings(c *column) {
	if merged := len(c.placeOf) - len(c.names); c.content == categories && merged > 0 {
		note := fmt.Sprintf("categories of %.60q that are taken for others, which differ only in case or form: %d",
			c.title, merged)
		f.notef(0, "%s", f.Advise(note,
			advice.If("each spelling is a category of its own").Set("categories", withTitle(f.input.Categories, c.title))))
	}
}

// in gives the column's part of a row of the table.
func (c *column) in(row []float32) []float32 { return row[c.start:][:len(c.names)] }

// write puts a cell's values into a row of the table, which starts as zeros.
func (c *column) write(cells *matrix.Cells, row []float32, cell string) (err error) {
	dst := c.in(row)
	if cells.IsBlank(cell) {
		setMissing(dst)
		return nil
	}
	switch c.content {
	case numbers:
		dst[0], err = cells.Number(cell)
	case answers:
		dst[0], _ = answer(cell)
	case bitStrings:
		for i := range min(len(cell), len(dst)) {
			dst[i] = float32(cell[i] - '0')
		}
	case vectors:
		list := items(cell)
		for i := 0; i < min(len(list), len(dst)) && err == nil; i++ {
			dst[i], err = cells.Number(list[i])
		}
	case categories:
		for _, label := range labels(cell) {
			dst[c.placeOf[label]] = 1
		}
	case unused:
	}
	return err
}

func setMissing(values []float32) {
	for i := range values {
		values[i] = matrix.Missing
	}
}

func countMissing(values []float32) (n int) {
	for _, value := range values {
		if matrix.IsMissing(value) {
			n++
		}
	}
	return n
}

// describeColumns says which columns hold what.
func describeColumns(columns []*column) string {
	const most = 8
	var parts []string
	single := 0
	for _, c := range columns {
		if c.content == numbers || c.content == answers {
			single++
		} else if c.content != unused {
			what := map[content]string{bitStrings: "bits", vectors: "numbers", categories: "categories"}[c.content]
			parts = append(parts, fmt.Sprintf("%q has %d %s", c.title, len(c.names), what))
		}
	}
	if len(parts) > most {
		parts = append(parts[:most], "…")
	}
	if single > 0 {
		parts = append(parts, fmt.Sprint("columns of numbers: ", single))
	}
	return strings.Join(parts, ", ")
}
