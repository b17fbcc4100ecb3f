package table

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/buger/jsonparser"
)

// AreJSONLines reports whether a file that starts with some lines has a JSON value on each. A lone line that holds
// further objects or lists of them is rather a whole document.
func AreJSONLines(lines []string) bool {
	if len(lines) == 0 || !isJSONRow(lines[0]) {
		return false
	}
	if len(lines) > 1 {
		return true
	}
	cells, _ := newJSONColumns().cells(lines[0], nil)
	return !slices.ContainsFunc(cells, func(cell string) bool { return strings.ContainsAny(cell, "{[") })
}

func isJSONRow(line string) bool {
	line = strings.TrimSpace(line)
	return line != "" && (line[0] == '{' || line[0] == '[') && json.Valid([]byte(line))
}

// JSONKeys lists the keys of an object on a line.
func JSONKeys(line string) []string {
	columns := newJSONColumns()
	_, _ = columns.cells(line, nil) // what is no object has no keys
	return columns.keys
}

// jsonColumns has a column for each key that has come so far.
type jsonColumns struct {
	keys []string
	of   map[string]int
	// lists are the columns that have held a list.
	lists []int
}

func newJSONColumns() *jsonColumns { return &jsonColumns{of: map[string]int{}} }

// jsonLines opens a table that has an object or a list on each line. Its columns are the keys of all objects, since
// one such as `negated` may first come late. Its header is in the sample only, and counts as line 1.
func jsonLines(ctx context.Context, file File) (*Table, error) {
	t := &Table{File: file, Kind: "JSON Lines", Typed: true}
	columns := newJSONColumns()
	const malformed = "is no JSON object on one line, as the first is; correct or delete it"
	t.rows = func(ctx context.Context, visit func(Row) error) error {
		var cells []string
		return file.Lines(ctx, func(number int, line string) (err error) {
			if strings.TrimSpace(line) == "" || IsRemark(line) {
				return nil
			}
			cells, err = columns.cells(line, cells)
			switch row := (Row{number, cells}); {
			case err != nil || !t.Headed && !isJSONRow(line):
				return file.Problem(number, malformed)
			case len(columns.keys) > maxColumns:
				return file.Problem(number, "has more keys than the limit of %d", maxColumns)
			case row.Width() > 0:
				return visit(row)
			}
			return nil
		})
	}
	// The first reading finds the keys, and checks the lines.
	if err := t.Rows(ctx, func(Row) error { return nil }); err != nil {
		return nil, err
	}
	t.Headed, t.Lists = len(columns.keys) > 0, columns.lists
	t, err := t.sampled(ctx)
	if t.Headed {
		t.Sample = slices.Insert(t.Sample, 0, Row{1, columns.keys})
	}
	return t, err
}

// cells spells the values of an object or a list in the memory of cells. A new key gets the next column.
func (c *jsonColumns) cells(line string, cells []string) ([]string, error) {
	data := []byte(strings.TrimSpace(line))
	if len(data) > 0 && data[0] == '[' && len(c.keys) == 0 {
		return jsonItems(data, cells[:0])
	}
	cells = append(cells[:0], make([]string, len(c.keys))...)
	err := jsonparser.ObjectEach(data, func(key, value []byte, kind jsonparser.ValueType, _ int) (err error) {
		column, known := c.of[string(key)]
		if !known {
			column = len(c.keys)
			c.of[string(key)], c.keys = column, append(c.keys, string(key))
			cells = append(cells, "")
		}
		if kind == jsonparser.Array && !slices.Contains(c.lists, column) {
			c.lists = append(c.lists, column)
		}
		cells[column], err = spellJSON(value, kind)
		return err
	})
	return cells, err
}

func jsonItems(list []byte, items []string) (_ []string, itemErr error) {
	_, err := jsonparser.ArrayEach(list, func(value []byte, kind jsonparser.ValueType, _ int, _ error) {
		item := string(value)
		if kind != jsonparser.Array && itemErr == nil {
			item, itemErr = spellJSON(value, kind)
		}
		items = append(items, item)
	})
	if err != nil {
		return nil, err
	}
	return items, itemErr
}

// spellJSON writes a value as a text file would have it. A list's items are joined by "|".
func spellJSON(value []byte, kind jsonparser.ValueType) (string, error) {
	switch kind {
	case jsonparser.Null:
		return "", nil
	case jsonparser.String:
		text, err := jsonparser.ParseString(value)
		return strings.Trim(text, " "), err
	case jsonparser.Array:
		items, err := jsonItems(value, nil)
		return strings.Join(items, "|"), err
	default:
		return string(value), nil
	}
}
