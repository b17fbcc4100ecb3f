package formats

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/linklab/linklab/registry/datasets/table"
)

// insertion matches the start of a statement that adds predications, and the names of its columns if it has them.
var insertion = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("^(?i:(?:INSERT|REPLACE)(?: +IGNORE)? +INTO +(?:`?\\w+`?\\.)?`?PREDICATION\\b`? *" +
		`(?:\(([^)]*)\))? *(?:VALUES)?)`)
})

func isDump(lines []string) bool { return slices.ContainsFunc(lines, insertion().MatchString) }

// dump reads the tuples of the INSERT statements that MySQL and MariaDB write, on one line or on many.
type dump struct {
	visit func(table.Row) error
	row   table.Row
	// inStatement says that the last statement has not ended, and rest has the start of a tuple that has not.
	inStatement bool
	rest        string
}

func (f *File) dumpRows(ctx context.Context, visit func(table.Row) error) error {
	d := dump{visit: visit}
	err := f.Lines(ctx, func(number int, line string) error {
		if match := insertion().FindStringSubmatch(line); match != nil && d.rest == "" {
			if match[1] != "" && d.row.Line == 0 {
				if err := visit(table.Row{Line: number, Cells: strings.Split(match[1], ",")}); err != nil {
					return err
				}
			}
			line, d.inStatement = line[len(match[0]):], true
		}
		if !d.inStatement || line == "" && d.row.Line > 0 {
			return nil
		}
		d.row.Line = number
		err := d.read(d.rest + line)
		if f.EarlierRules {
			d.inStatement, d.rest = false, ""
		}
		const longestTuple = 64 << 10
		if len(d.rest) > longestTuple {
			return f.Problem(number, "has a row that does not end within %d KiB; is a quote missing?", longestTuple>>10)
		}
		return err
	})
	if err == nil && d.inStatement {
		return f.Problem(d.row.Line, "ends within an INSERT statement, and so is cut short; copy or download it again")
	}
	return err
}

// read visits the tuples that end in a text.
func (d *dump) read(text string) error {
	tuple, value, quoted := -1, 0, false
	for i := 0; i < len(text) && d.inStatement; i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '\'':
			quoted = !quoted
		case quoted:
		case c == '(':
			d.row.Cells, tuple, value = d.row.Cells[:0], i, i+1
		case tuple < 0:
			d.inStatement = c != ';'
		case c == ',' || c == ')':
			d.row.Cells, value = append(d.row.Cells, sqlValue(text[value:i])), i+1
			if c == ')' {
				tuple = -1
				if err := d.visit(d.row); err != nil {
					return err
				}
			}
		}
	}
	d.rest = ""
	if tuple >= 0 {
		d.rest = text[tuple:] + "\n"
	}
	return nil
}

func sqlValue(text string) string {
	text = strings.TrimSpace(text)
	if text == "NULL" {
		return ""
	}
	text = strings.TrimSuffix(strings.TrimPrefix(text, "'"), "'")
	if !strings.Contains(text, `\`) {
		return strings.ReplaceAll(text, "''", "'")
	}
	return table.Dialect{Quoting: table.Backslashed}.Unescape(text)
}
