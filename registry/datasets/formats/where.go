package formats

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/invopop/jsonschema"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/registry/datasets/internal/decimal"
	"github.com/linklab/linklab/registry/datasets/internal/jsonform"
	"github.com/linklab/linklab/registry/datasets/table"
)

// Condition is what a row's cell must be for the row to stay. In JSON it is a map, or the values of Is alone.
type Condition struct {
	Is  jsonform.OneOrMore[Label] `json:"is,omitempty" jsonschema_description:"The values to keep."`
	Not jsonform.OneOrMore[Label] `json:"not,omitempty" jsonschema_description:"The values to leave out."`
	Min *float64                  `json:"min,omitempty" jsonschema_description:"The least number to keep."`
	Max *float64                  `json:"max,omitempty" jsonschema_description:"The greatest number to keep."`
}

// UnmarshalJSON takes a map, a list or a value.
func (c *Condition) UnmarshalJSON(data []byte) error {
	*c = Condition{}
	if data[0] != '{' {
		return json.Unmarshal(data, &c.Is)
	}
	type fields Condition
	return jsonform.Decode(data, (*fields)(c))
}

// MarshalJSON writes the values alone if there is nothing else.
func (c Condition) MarshalJSON() ([]byte, error) {
	if c.Is != nil && c.Not == nil && !c.isRange() {
		return json.Marshal(c.Is)
	}
	type fields Condition
	return json.Marshal(fields(c))
}

// JSONSchemaExtend admits the values beside the map.
func (Condition) JSONSchemaExtend(schema *jsonschema.Schema) {
	values := schema.Properties.Value("is")
	schema.Items, schema.MinItems = values.Items, values.MinItems
	jsonform.Admit(schema, slices.Concat(values.Extras["type"].([]string), []string{"object"})...)
}

func (c Condition) isRange() bool { return c.Min != nil || c.Max != nil }

// matches reports whether a cell is the label, whatever its letter case, and also if a whole number ends in ".0".
func (l Label) matches(cell string) bool {
	whole, hasPoint := strings.CutSuffix(cell, ".0")
	return strings.EqualFold(string(l), cell) || hasPoint && whole == string(l) && isInteger(whole)
}

// rowFilter applies a file's `where`. A nil one keeps all rows.
type rowFilter struct {
	file  *File
	tests []*columnTest
	kept  int
}

// columnTest is a condition on one column, and what it has met.
type columnTest struct {
	Condition
	key    string
	column int
	// unmet has the values of the condition that no row has had.
	unmet []Label
	// examples are some values of the column, and firstLine is that of its first.
	examples  []string
	firstLine int
	passed    int
	// texts counts the cells that a range cannot judge.
	texts, firstText int
	// hasCommas says that some number has a decimal comma, and groupedLine is that of one such as 10.000.
	hasCommas   bool
	groupedLine int
}

// newRowFilter finds the columns of `where` among the names in a header, by their numbers, or by their roles.
func (f *File) newRowFilter(header table.Row, roles map[string]int) (*rowFilter, error) {
	where := f.layout().Where
	if len(where) == 0 {
		return nil, nil
	}
	filter := &rowFilter{file: f}
	for _, key := range slices.Sorted(maps.Keys(where)) {
		column := findColumn(header.Cells, key)
		if number, err := strconv.Atoi(key); column == absent && err == nil && number <= len(header.Cells) {
			column = number - 1
		}
		if ofRole, isRole := roles[key]; column < 0 && isRole {
			column = ofRole
		}
		if column < 0 {
			return nil, f.Problem(header.Line, "where: %s", problem.Unknown("column", key, header.Cells))
		}
		test := &columnTest{Condition: where[key], key: key, column: column}
		test.unmet = slices.Concat(test.Is, test.Not)
		filter.tests = append(filter.tests, test)
	}
	f.filtersRows = true
	return filter, nil
}

// rowFilter is the filter of a table's rows.
func (c *columns) rowFilter(f *File) (*rowFilter, error) {
	roles := map[string]int{}
	for r, column := range c.of {
		roles[role(r).String()] = column
	}
	return f.newRowFilter(table.Row{Line: c.header.Line, Cells: c.names()}, roles)
}

// filtersBy reports whether `where` has a condition on a table's column.
func (f *File) filtersBy(c *columns, column int) bool {
	for key := range f.layout().Where {
		if column == findColumn(c.names(), key) || key == fmt.Sprint(column+1) || key == "weight" && column == c.of[weight] {
			return true
		}
	}
	return false
}

// findColumn gives the position of a name, or else of one that differs only in letter case and punctuation.
func findColumn(header []string, name string) int {
	if at := slices.Index(header, name); at >= 0 {
		return at
	}
	return slices.IndexFunc(header, func(cell string) bool { return plain(cell) == plain(name) })
}

// keeps judges a row by all conditions, so that each knows what the whole file has.
func (r *rowFilter) keeps(row table.Row) bool {
	if r == nil {
		return true
	}
	kept := true
	for _, test := range r.tests {
		kept = test.passes(row.Cell(test.column), row.Line) && kept
	}
	if kept {
		r.kept++
	} else {
		r.file.Filtered++
	}
	return kept
}

func (t *columnTest) passes(cell string, line int) bool {
	const mostExamples = 8
	if len(t.examples) < mostExamples && !slices.Contains(t.examples, cell) {
		t.examples, t.firstLine = append(t.examples, strings.Clone(cell)), cmp.Or(t.firstLine, line)
	}
	isCell := func(value Label) bool { return value.matches(cell) }
	t.unmet = slices.DeleteFunc(t.unmet, isCell)
	listed := t.Is == nil || slices.ContainsFunc(t.Is, isCell)
	if !listed || slices.ContainsFunc(t.Not, isCell) || t.isRange() && !t.isInRange(cell, line) {
		return false
	}
	t.passed++
	return true
}

func (t *columnTest) isInRange(cell string, line int) bool {
	// A bound such as "<1" is in a range that is open on its side.
	text := cell
	switch {
	case t.Min == nil:
		text = strings.TrimLeft(cell, "<≤= ")
	case t.Max == nil:
		text = strings.TrimLeft(cell, ">≥= ")
	}
	number, err := decimal.Parse(text)
	if err != nil || math.IsNaN(number) {
		if cell != "" {
			t.texts, t.firstText = t.texts+1, cmp.Or(t.firstText, line)
		}
		return false
	}
	t.hasCommas = t.hasCommas || strings.LastIndex(text, ",") > strings.LastIndex(text, ".")
	if t.groupedLine == 0 && decimal.MayBeGrouped(text) {
		t.groupedLine = line
	}
	return (t.Min == nil || number >= *t.Min) && (t.Max == nil || number <= *t.Max)
}

// finish says what was left out, and refuses a `where` that leaves nothing.
func (r *rowFilter) finish() error {
	if r == nil {
		return nil
	}
	f := r.file
	for _, t := range r.tests {
		if t.passed == 0 && f.Filtered > 0 {
			condition, _ := json.Marshal(t.Condition) // plain data
			return f.Problem(t.firstLine, "`where` leaves no row: none has %s in the column %q, whose values start %.60q",
				condition, t.key, t.examples)
		}
		if t.hasCommas && t.groupedLine > 0 {
			return f.Problem(t.groupedLine, "where: the column %q has decimal commas, so the point in this row may mark "+
				"thousands; write its numbers without such marks", t.key)
		}
		if len(t.unmet) > 0 {
			const mostShown = 10
			f.notef("where: no row has %q in the column %q", t.unmet[:min(len(t.unmet), mostShown)], t.key)
		}
		f.noteCount(t.texts, fmt.Sprintf("where: rows left out as %q is no number, the first on line %d", t.key, t.firstText))
	}
	if r.kept == 0 && f.Filtered > 0 {
		return f.Problem(r.tests[0].firstLine,
			"`where` leaves no row: each of its conditions keeps some, but no row meets all of them")
	}
	f.noteCount(f.Filtered, "rows left out by `where`")
	return nil
}

// filterEdges applies `where` to a format whose reader does not. It knows the format's own columns, if it has
// any, and head, relation, tail and weight.
func (f *File) filterEdges(read edgeSource) edgeSource {
	if len(f.layout().Where) == 0 {
		return read
	}
	return func(visit func(*Edge) error) error {
		var filter *rowFilter
		var cells []string
		err := read(func(e *Edge) (err error) {
			if filter == nil && !f.filtersRows {
				header := slices.Concat(f.Header, []string{"head", "relation", "tail", "weight"})
				filter, err = f.newRowFilter(table.Row{Cells: header}, nil)
			}
			if filter == nil && err == nil {
				return visit(e)
			}
			cells = cells[:0]
			for column := range f.Header {
				cells = append(cells, e.Cell(column))
			}
			cells = append(cells, e.Head.ID, e.Relation, e.Tail.ID, strconv.FormatFloat(float64(e.Weight), 'f', -1, 32))
			if err != nil || !filter.keeps(table.Row{Line: e.Line, Cells: cells}) {
				return err
			}
			return visit(e)
		})
		if err != nil {
			return err
		}
		return filter.finish()
	}
}
