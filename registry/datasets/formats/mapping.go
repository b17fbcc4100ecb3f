package formats

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/invopop/jsonschema"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/registry/datasets/internal/advice"
	"github.com/linklab/linklab/registry/datasets/internal/jsonform"
	"github.com/linklab/linklab/registry/datasets/table"
)

// Mapping is a table that turns identifiers into others. In JSON it is a map, or the path alone.
type Mapping struct {
	File      string `json:"file" jsonschema_description:"The path, relative to the spec."`
	From      Column `json:"from,omitzero" jsonschema_description:"The column of the identifiers as they are. Default: the first of two."`
	To        Column `json:"to,omitzero" jsonschema_description:"The column of those that they become. Default: the second of two."`
	Several   string `json:"several,omitempty" jsonschema:"enum=all,enum=none" jsonschema_description:"For an identifier with several targets: take all of them, or none."`
	Delimiter string `json:"delimiter,omitempty" jsonschema:"enum=tab,enum=comma,enum=semicolon,enum=pipe,enum=blanks" jsonschema_description:"What separates the columns of a text table."`
	Sheet     string `json:"sheet,omitempty" jsonschema_description:"The sheet of a workbook."`
	Encoding  string `json:"encoding,omitempty" jsonschema_description:"That of a text file. Default: UTF-8."`
}

// Mappings are the tables of one end. In JSON they are a list, or one alone.
type Mappings = jsonform.OneOrMore[Mapping]

// UnmarshalJSON takes a map or a path.
func (m *Mapping) UnmarshalJSON(data []byte) error {
	*m = Mapping{}
	if json.Unmarshal(data, &m.File) == nil {
		return nil
	}
	type fields Mapping
	return jsonform.Decode(data, (*fields)(m))
}

// JSONSchemaExtend admits a path beside the map.
func (Mapping) JSONSchemaExtend(schema *jsonschema.Schema) {
	jsonform.Admit(schema, "string", "object")
}

// target is an identifier that another becomes, and the place that says so.
type target struct {
	id    string
	table *mappingTable
	line  int
}

// mappingTable is a mapping and its file.
type mappingTable struct {
	Mapping
	file table.File
}

// read adds the table's rows to targets. A header needs no finding: it maps an identifier that no row has.
func (m *mappingTable) read(ctx context.Context, targets map[string][]target) error {
	layout := Layout{Delimiter: m.Delimiter, Sheet: m.Sheet, Encoding: m.Encoding}
	f := &File{File: m.file, Settings: Input{Layout: layout}, Role: "map", Purpose: Examples}
	if err := f.Detect(ctx); err != nil {
		return err
	}
	if err := f.Enter(ctx); err != nil {
		return err
	}
	t, err := f.openTable(ctx)
	if err != nil {
		return err
	}
	from, to, err := m.columns(t)
	if err != nil {
		return err
	}
	cells, _ := sample(t.Sample).shape()
	floats := areWholeFloats(sample(t.Sample).column(to))
	return t.Rows(ctx, func(row table.Row) error {
		if row.Width() > cells {
			return f.Problem(row.Line, "has %d columns where the table has %d; give each target a row of its own",
				row.Width(), cells)
		}
		source := row.Cell(from)
		for id := range strings.FieldsFuncSeq(row.Cell(to), func(r rune) bool { return r == '|' || r == ';' }) {
			id = strings.TrimSpace(id)
			if floats && isWholeFloat(id) {
				id = strings.TrimSuffix(id, ".0")
			}
			isKnown := slices.ContainsFunc(targets[source], func(t target) bool { return t.id == id })
			if len(targets[source]) == maxTargets {
				return f.Problem(row.Line, "%.60q has more targets than the limit of %d", source, maxTargets)
			}
			if source != "" && !isKnown && !isNoValue(id) {
				targets[strings.Clone(source)] = append(targets[source], target{strings.Clone(id), m, row.Line})
			}
		}
		return nil
	})
}

// areWholeFloats reports whether all numbers of a column end in ".0", as pandas writes identifiers such as 7157 when
// some are missing. A few might be codes, as 250.0 is in ICD-9.
func areWholeFloats(column values) bool {
	const fewest = 5
	numbers := slices.DeleteFunc(column, func(cell string) bool { return isNoValue(cell) || !isNumber(cell) })
	return numbers.distinct() >= fewest && numbers.all(isWholeFloat)
}

func isWholeFloat(text string) bool {
	whole, found := strings.CutSuffix(text, ".0")
	return found && isInteger(whole)
}

// maxTargets is the most targets of one identifier.
const maxTargets = 1000

func (m *Mapping) columns(t *table.Table) (from, to int, err error) {
	_, width := sample(t.Sample).shape()
	stated := m.From != Column{} && m.To != Column{}
	if width < 2 || width > 2 && !stated {
		return 0, 0, t.Ask(t.Sample[0].Line, fmt.Sprint("a mapping needs two columns, and this has ", width),
			advice.If("two of its columns are the mapping").Set("from", advice.Open("COLUMN")).Set("to", advice.Open("COLUMN")))
	}
	from, fromErr := mappingColumn(t, "from", m.From, width)
	to, toErr := mappingColumn(t, "to", m.To, width)
	switch {
	case fromErr != nil || toErr != nil:
		return 0, 0, cmp.Or(fromErr, toErr)
	case from == absent && to == absent:
		return 0, 1, nil
	case from == absent:
		return 1 - to, to, nil
	case to == absent:
		return from, 1 - from, nil
	}
	return from, to, nil
}

// mappingColumn finds a column by its number, or by its name in one of the first rows.
func mappingColumn(t *table.Table, key string, column Column, width int) (int, error) {
	const mostTitles = 30
	if column.Number > width {
		return 0, t.Problem(0, "`%s` is %d, but the file has %d columns", key, column.Number, width)
	}
	if column.Name == "" {
		return column.Number - 1, nil
	}
	for _, row := range append(slices.Clone(t.Sample[:min(len(t.Sample), mostTitles)]), t.Caption) {
		if at := findColumn(row.Cells, column.Name); at >= 0 && row.Filled() > 1 {
			return at, nil
		}
	}
	return 0, t.Problem(t.Sample[0].Line, "%s: %s", key, problem.Unknown("column", column.Name, t.Sample[0].Cells))
}
