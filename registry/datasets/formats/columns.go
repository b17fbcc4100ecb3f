package formats

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/registry/datasets/table"
)

const (
	absent = -1
	// noColumn, as the name of a column in a spec, leaves its role out.
	noColumn = "none"
)

// columns gives each role of a sheet its column.
type columns struct {
	sheet
	// plainNames are the header's cells as they are compared with the usual names.
	plainNames []string
	of         [numRoles]int
	// settled marks the roles that have a column, and those that the spec leaves out.
	settled [numRoles]bool
	// onlyOnes says that the column of weights or labels was guessed from values that were all 1.
	onlyOnes bool
	// guessedDocuments are the columns that may name a row's document, if the spec names none.
	guessedDocuments []int
	// guessedEnds says that an end's column is called after a kind of node, and not after its role.
	guessedEnds bool
	// further has the columns of more heads, and those of more tails.
	further [2][]int
	// These say that the table is of a kind that gives a node several names or types.
	severalNames, severalTypes bool
}

func (c *columns) set(r role, column int) { c.of[r], c.settled[r] = column, true }
func (c *columns) has(r role) bool        { return c.of[r] != absent }
func (c *columns) headed() bool           { return c.header.Line > 0 }
func (c *columns) name(column int) string { return table.Row{Cells: c.plainNames}.Cell(column) }

// free lists the columns that have no role, and a name or a value.
func (c *columns) free() (free []int) {
	width := c.width
	if !c.headed() {
		for _, row := range c.rows {
			width = max(width, min(row.Width(), 3)) // only some rows of an edge list may have a weight
		}
	}
	for i := range width {
		taken := slices.Contains(c.of[:], i) || slices.Contains(c.guessedDocuments, i) ||
			slices.Contains(c.further[0], i) || slices.Contains(c.further[1], i)
		if !taken && (c.name(i) != "" || len(c.rows.column(i)) > 0) {
			free = append(free, i)
		}
	}
	return free
}

// statedColumns starts with the columns that the spec names, and those that the header does.
func (f *File) statedColumns(s sheet, roles []role) (*columns, error) {
	c := &columns{sheet: s}
	for _, cell := range s.header.Cells {
		name := neo4jName(cell)
		if f.EarlierRules {
			name = plain(cell)
		}
		c.plainNames = append(c.plainNames, name)
	}
	for r := range c.of {
		c.of[r] = absent
	}
	for _, r := range roles {
		column, required := f.columnFor(r)
		if err := c.setStated(r, column); err != nil && required {
			return nil, err
		}
	}
	if err := f.findFurtherEnds(c); err != nil {
		return nil, err
	}
	free := c.free()
	for _, r := range roles {
		for _, name := range synonyms[r] {
			at := slices.IndexFunc(free, func(i int) bool { return c.name(i) == name })
			if at >= 0 && !c.settled[r] && c.suits(r, free[at]) && (f.EarlierRules || !c.compares(free[at])) {
				c.set(r, free[at])
				free = slices.Delete(free, at, at+1)
			}
		}
	}
	return c, nil
}

// suits reports whether a column that has one of a role's usual names is meant so. Beside other names,
// y is rather an outcome than the tail, and r and p are statistics.
func (c *columns) suits(r role, column int) bool {
	switch values := c.rows.column(column); {
	case r == relation:
		return !values.mostly(isNumber) || values.count(isNumber) == values.count(isInteger)
	case r > tail || len(c.name(column)) > 1:
		return true
	}
	return slices.ContainsFunc(c.header.Cells, func(cell string) bool {
		return slices.Contains(synonyms[head+tail-r], plain(cell))
	})
}

// compares reports whether a column holds only signs such as = and >, which tables of assays call a value's relation.
func (c *columns) compares(column int) bool {
	signs := slices.DeleteFunc(c.rows.column(column), isNoValue)
	return signs.all(func(value string) bool { return strings.Trim(value, "<=>~≤≥'") == "" }) &&
		slices.ContainsFunc(signs, func(value string) bool { return strings.Contains(value, "=") })
}

// columnFor is the column that the spec gives a role in this file, and whether the file must have it.
// The dataset's own `columns` are those of its edges and its nodes; other files use the names that they have.
func (f *File) columnFor(r role) (_ Column, required bool) {
	if own := f.Settings.Columns.of(r); own != (Column{}) {
		return own, true
	}
	shared := f.Shared.Columns.of(r)
	switch {
	case r == label && !f.OptionalLabel, r != label && (f.Purpose <= Split || f.Purpose == NodeList):
		return shared, true
	case r == label && f.Purpose <= Split:
		return Column{}, false
	}
	return Column{Name: shared.Name}, false
}

// states reports whether the spec gives a role its column.
func (f *File) states(r role) bool {
	column, _ := f.columnFor(r)
	return column != Column{}
}

func (f *File) statedNames(roles []role) (names []string) {
	for _, r := range roles {
		if column, _ := f.columnFor(r); plain(column.Name) != "" && column.Name != noColumn {
			names = append(names, plain(column.Name))
		}
	}
	return names
}

// find gives the position of a column that a key of the spec names.
func (c *columns) find(key string, column Column) (int, error) {
	if column.Name == "" {
		if column.Number < 1 || column.Number > max(c.width, len(c.Sample[0].Cells)) {
			return 0, c.Problem(0, "%s is %d, but the file has %d columns, which count from 1", key, column.Number, c.width)
		}
		return column.Number - 1, nil
	}
	if at := findColumn(c.header.Cells, column.Name); at >= 0 {
		return at, nil
	}
	first := c.header
	if !c.headed() {
		first = c.Sample[0]
	}
	return 0, c.Problem(first.Line, "%s: %s", key, problem.Unknown("column", column.Name, first.Cells))
}

func (c *columns) setStated(r role, column Column) error {
	switch {
	case column == Column{}:
		return nil
	case column.Name == noColumn:
		c.set(r, absent)
		return nil
	}
	at, err := c.find("columns."+r.String(), column)
	if err != nil {
		return err
	}
	if other := role(slices.Index(c.of[:], at)); other >= 0 && other <= tail {
		return c.Problem(0, "columns.%s and columns.%s are the same column; give each its own", other, r)
	}
	c.set(r, at)
	return nil
}

// title is what messages call a column.
func (c *columns) title(column int) string {
	if name := c.header.Cell(column); name != "" {
		return strconv.Quote(name)
	}
	return fmt.Sprint("column ", column+1)
}

func (c *columns) titles(list []int) string {
	const most = 12
	var titles []string
	for _, column := range list[:min(len(list), most)] {
		titles = append(titles, c.title(column))
	}
	if len(list) > most {
		titles = append(titles, "…")
	}
	return strings.Join(titles, ", ")
}

// describe says how the table was understood.
func (c *columns) describe() string {
	text := c.Kind + " without a header"
	if c.headed() {
		text = fmt.Sprintf("%s with a header on line %d", c.Kind, c.header.Line)
	}
	var parts []string
	for r, column := range c.of {
		if column != absent {
			parts = append(parts, fmt.Sprintf("%s is %s", role(r), c.title(column)))
		}
	}
	for end, list := range c.further {
		if len(list) > 0 {
			parts = append(parts, fmt.Sprintf("further %ss are %s", bothEnds[end], c.titles(list)))
		}
	}
	if len(c.guessedDocuments) > 0 {
		parts = append(parts, "document may be "+c.titles(c.guessedDocuments))
	}
	text += ": " + strings.Join(parts, ", ")
	if len(c.free()) > 0 {
		text += "; not used: " + c.titles(c.free())
	}
	return text
}

// names gives each column a name: its own, or else its role's, or else its number.
func (c *columns) names() []string {
	names := make([]string, max(c.width, slices.Max(c.of[:])+1))
	for i := range names {
		switch r := role(slices.Index(c.of[:], i)); {
		case c.header.Cell(i) != "":
			names[i] = c.header.Cell(i)
		case r >= 0:
			names[i] = r.String()
		default:
			names[i] = fmt.Sprint("column", i+1)
		}
	}
	return names
}
