package table

import "strings"

// Blanks, as a delimiter, stands for any run of spaces and tabs.
const Blanks = ' '

// Quoting is how a cell holds a delimiter.
type Quoting int

// The kinds of quoting.
const (
	// Doubled is the spreadsheets' way: "a ""b""". A quote that encloses no whole cell is plain text.
	Doubled Quoting = iota
	// Backslashed is MySQL's way: "a \"b\"", and \N for an empty cell.
	Backslashed
	// Unquoted takes every quote as plain text.
	Unquoted
)

// Dialect is how a line falls into cells.
type Dialect struct {
	Delimiter byte
	Quoting   Quoting
}

// mostCells is past the limits of tables and matrices. The rest of a wider line is one cell, so that refusing it takes
// little memory.
const mostCells = 1<<20 + 1<<10

// Split appends the cells of a line. Spaces around a cell are dropped, unless quotes enclose them.
func (d Dialect) Split(cells []string, line string) []string {
	cells, _ = d.split(cells, line)
	return cells
}

// split also reports whether a cell opens a quote that the line does not close.
func (d Dialect) split(cells []string, line string) (_ []string, open bool) {
	if d.Delimiter == Blanks {
		line = strings.Trim(line, " \t")
	}
	most := len(cells) + mostCells
	// Most cells have no quote and no space around them, and skip splitAny, as in BenchmarkSplit.
	for d.Delimiter != Blanks && line != "" && line[0] > '"' && line[0] != '\\' && len(cells) < most {
		end := strings.IndexByte(line, d.Delimiter)
		if end < 0 && line[len(line)-1] != ' ' {
			return append(cells, line), false
		}
		if end <= 0 || line[end-1] == ' ' {
			break
		}
		cells = append(cells, line[:end])
		line = line[end+1:]
	}
	return d.splitAny(cells, line, most)
}

func (d Dialect) splitAny(cells []string, line string, most int) (_ []string, open bool) {
	for more := true; more; {
		if len(cells) >= most {
			return append(cells, line), false
		}
		for line != "" && (line[0] == ' ' || line[0] == '\t' && d.Delimiter == Blanks) {
			line = line[1:]
		}
		if line != "" && line[0] == '"' && d.Quoting != Unquoted && !open {
			end := d.closingQuote(line)
			open = end < 0
			if !open {
				if gap, rest, found := d.cut(line[end+1:]); gap == "" {
					cells = append(cells, d.Unescape(line[1:end]))
					line = rest
					more = found
					continue
				}
			}
		}
		var cell string
		cell, line, more = d.cut(line)
		if d.Quoting == Backslashed && cell == `\N` {
			cell = ""
		}
		cells = append(cells, cell)
	}
	return cells, open
}

// cut parts a line at its first delimiter.
func (d Dialect) cut(line string) (cell, rest string, found bool) {
	for i := range len(line) {
		if line[i] == d.Delimiter || line[i] == '\t' && d.Delimiter == Blanks {
			return strings.TrimRight(line[:i], " "), line[i+1:], true
		}
	}
	return strings.TrimRight(line, " "), "", false
}

// closingQuote finds the quote that ends the one that text starts with, or gives -1.
func (d Dialect) closingQuote(text string) int {
	for i := 1; i < len(text); i++ {
		switch {
		case text[i] == '\\' && d.Quoting == Backslashed, strings.HasPrefix(text[i:], `""`):
			i++
		case text[i] == '"':
			return i
		}
	}
	return -1
}

var backslashes = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `""`, `"`, `\'`, `'`, `\n`, "\n", `\r`, "\r", `\t`, "\t",
	`\0`, "")

// Unescape gives the text that stands between a cell's quotes.
func (d Dialect) Unescape(cell string) string {
	if d.Quoting == Backslashed && strings.IndexByte(cell, '\\') >= 0 {
		return backslashes.Replace(cell)
	}
	return strings.ReplaceAll(cell, `""`, `"`)
}

// splitter cuts the lines of a table whose rows have a known width.
type splitter struct {
	Dialect
	width int // 0 if unknown
}

// row appends the cells of the row that starts with line, and takes its further lines from s.
func (p splitter) row(cells []string, line string, s *scanner) []string {
	start := len(cells)
	cells, open := p.split(cells, line)
	if open && p.width > 0 {
		if joined, lines := p.join(line, s); lines > 0 {
			for range lines {
				s.next()
			}
			return append(cells[:start], joined...)
		}
	}
	if len(cells)-start < p.width && p.Quoting == Doubled && p.isPlainRow(line) {
		// Two lone quotes in different cells only looked like a pair.
		return Dialect{p.Delimiter, Unquoted}.Split(cells[:start], line)
	}
	return cells
}

func (p splitter) isPlainRow(line string) bool {
	return strings.Contains(line, `"`) && len(Dialect{p.Delimiter, Unquoted}.Split(nil, line)) == p.width
}

// join reads a quoted cell across line breaks, and gives the row and the number of further lines.
// Lines that are rows by themselves are never joined, so a lone quote swallows nothing.
func (p splitter) join(line string, s *scanner) (cells []string, lines int) {
	const mostBytes, mostLines = 32 << 10, 100
	fullRows := 0
	if len(p.Split(nil, line)) >= p.width {
		fullRows++
	}
	for next := range strings.Lines(s.ahead(mostBytes)) {
		next = strings.TrimSuffix(next, "\n")
		lines++
		if lines > mostLines || len(line)+len(next) > mostBytes {
			break
		}
		if len(p.Split(nil, next)) == p.width {
			fullRows++
			if fullRows > 1 {
				break
			}
		}
		line += "\n" + next
		if !strings.Contains(next, `"`) {
			continue
		}
		if cells, open := p.split(nil, line); !open && len(cells) == p.width {
			return cells, lines
		}
	}
	return nil, 0
}
