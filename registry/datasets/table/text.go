package table

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/linklab/linklab/registry/datasets/internal/advice"
)

// Delimiters are the delimiters by name.
var Delimiters = map[string]byte{"tab": '\t', "comma": ',', "semicolon": ';', "pipe": '|', "blanks": Blanks}

// Text opens a table of delimited text, or of JSON Lines. It finds the delimiter if the dialect has none.
func Text(ctx context.Context, file File, dialect Dialect) (*Table, error) {
	lines, err := file.FirstLines(ctx)
	if err != nil {
		return nil, err
	}
	if len(lines) > 0 && strings.Count(lines[0], "\x00") > 1 {
		return nil, file.Ask(0, "is not text, as its first line has zero bytes",
			advice.If("it is UTF-16 without a byte-order mark").Set("encoding", "utf-16le"))
	}
	if AreJSONLines(lines) {
		return jsonLines(ctx, file)
	}
	if dialect.Delimiter == 0 {
		dialect.Delimiter, err = findDelimiter(file, lines, dialect.Quoting)
		if err != nil {
			return nil, err
		}
	}
	width, _ := usualWidth(lines, dialect)
	t := &Table{File: file, Kind: dialect.Kind()}
	t.rows = func(ctx context.Context, visit func(Row) error) error {
		return t.readText(ctx, splitter{dialect, width}, visit)
	}
	return t.sampled(ctx)
}

// FirstLines gives the first lines that are neither blank nor plainly comments.
func (f File) FirstLines(ctx context.Context) (lines []string, err error) {
	const most, mostBytes = 200, 1 << 20
	size := 0
	err = f.Lines(ctx, func(_ int, line string) error {
		if strings.TrimSpace(line) != "" && !IsRemark(line) {
			lines = append(lines, line)
			size += len(line)
		}
		if len(lines) == most || size > mostBytes {
			return Stop
		}
		return nil
	})
	return lines, err
}

// IsRemark reports whether a line is a comment whatever the table: "#1" may be an identifier, "# 1" is not.
func IsRemark(line string) bool {
	return startsLikeComment(line) && (len(line) == 1 || line[1] == ' ' || line[1] == line[0])
}

func startsLikeComment(line string) bool { return line != "" && (line[0] == '#' || line[0] == '%') }

// Kind describes a file of the dialect, as in "tab-separated text".
func (d Dialect) Kind() string { return delimiterName(d.Delimiter) + "-separated text" }

func delimiterName(delimiter byte) string {
	for name, d := range Delimiters {
		if d == delimiter {
			return name
		}
	}
	return string(delimiter)
}

// findDelimiter picks the delimiter that parts most lines. Names seldom hold a tab and often a blank,
// so a tab wins whenever it fits, and blanks only if nothing else does.
func findDelimiter(file File, lines []string, quoting Quoting) (byte, error) {
	best, bestWidth, bestRows, tie := byte(Blanks), 0, 0, byte(0)
	for _, delimiter := range []byte("\t,;|") {
		dialect := Dialect{delimiter, quoting}
		width, rows := usualWidth(lines, dialect)
		switch {
		case width < 2:
		case delimiter == '\t':
			return delimiter, nil
		case rows > bestRows || rows == bestRows && width > bestWidth:
			best, bestWidth, bestRows, tie = delimiter, width, rows, 0
		case rows == bestRows && width == bestWidth && delimiter == ';':
			tie = delimiter
		}
	}
	if tie != 0 {
		return 0, file.Ask(0, "both commas and semicolons could separate its columns; set `delimiter`",
			advice.If("commas do").Set("delimiter", "comma"), advice.If("semicolons do").Set("delimiter", "semicolon"))
	}
	if width, rows := usualWidth(lines, Dialect{Blanks, quoting}); width > 1 && rows == len(lines) && 4*bestRows < 3*rows {
		return Blanks, nil
	}
	return best, nil
}

// usualWidth is the commonest number of cells and the number of lines that have it. A single cell, as
// a title has, is the usual width only if most lines have no more.
func usualWidth(lines []string, dialect Dialect) (width, rows int) {
	counts := map[int]int{}
	var cells []string
	for _, line := range lines {
		cells = dialect.Split(cells[:0], line)
		n := len(cells)
		counts[n]++
		if n > 1 && (counts[n] > rows || counts[n] == rows && n > width) {
			width, rows = n, counts[n]
		}
	}
	if 2*counts[1] > len(lines) {
		return 1, counts[1]
	}
	return width, rows
}

// batch is a run of rows on its way from the goroutine that splits them to the one that uses them.
type batch struct {
	cells       []string
	lines, ends []int
	// started says that this or an earlier run has a row that is too full for a title.
	started bool
}

const batchRows = 1024

func (t *Table) readText(ctx context.Context, p splitter, visit func(Row) error) error {
	const inFlight = 8
	splitting, stop := context.WithCancel(ctx)
	defer stop()
	full, empty := make(chan *batch, inFlight), make(chan *batch, inFlight)
	for range inFlight {
		empty <- &batch{}
	}
	var splitErr, err error
	go func() {
		defer close(full)
		splitErr = t.scan(splitting, func(s *scanner) error {
			t.Comments = 0
			// Rows are split in memory that this core owns. Small writes to what the other has read would each wait for it.
			var own batch
			for more := true; more; {
				more = t.fill(&own, p, s) && splitting.Err() == nil
				b := <-empty
				b.cells = append(b.cells[:0], own.cells...)
				b.lines, b.ends = append(b.lines[:0], own.lines...), append(b.ends[:0], own.ends...)
				full <- b
			}
			return splitting.Err()
		})
	}()
	for b := range full {
		for i, start := 0, 0; i < len(b.ends) && err == nil; i++ {
			err = visit(Row{b.lines[i], b.cells[start:b.ends[i]]})
			if err != nil {
				stop()
			}
			start = b.ends[i]
		}
		empty <- b
	}
	return cmp.Or(err, splitErr)
}

// fill splits the next rows into b, and reports whether more may come.
func (t *Table) fill(b *batch, p splitter, s *scanner) bool {
	b.cells, b.lines, b.ends = b.cells[:0], b.lines[:0], b.ends[:0]
	for len(b.ends) < batchRows && len(b.cells) < 64*batchRows {
		line, ok := s.next()
		if !ok {
			return false
		}
		if line == "" {
			continue
		}
		number, start := s.number, len(b.cells)
		if startsLikeComment(line) && t.skipComment(p, Row{number, p.Split(nil, line)}, line, b.started) {
			continue
		}
		b.cells = p.row(b.cells, line, s)
		if (Row{Cells: b.cells[start:]}).Width() == 0 {
			b.cells = b.cells[:start]
			continue
		}
		if !b.started {
			b.started = Row{Cells: b.cells[start:]}.Filled() >= max(min(2, p.width), p.width/2)
		}
		b.lines = append(b.lines, number)
		b.ends = append(b.ends, len(b.cells))
	}
	return true
}

// skipComment reports whether a line that starts like a comment is one, and keeps track of it.
func (t *Table) skipComment(p splitter, row Row, line string, amongRows bool) bool {
	if !IsRemark(line) && len(row.Cells) == p.width {
		return false
	}
	if amongRows {
		t.Comments++
		return true
	}
	row.Cells = p.Split(nil, strings.TrimLeft(line, "#%"))
	if len(row.Cells) == p.width {
		t.Caption = row
	}
	return true
}

// Columns reads some columns of a small, tab-separated table whose first row is its header.
func (f File) Columns(ctx context.Context, names ...string) (rows [][]string, _ error) {
	t, err := Text(ctx, f, Dialect{Delimiter: '\t'})
	if err != nil {
		return nil, err
	}
	header := t.Sample[0]
	for _, name := range names {
		if !slices.Contains(header.Cells, name) {
			return nil, f.Problem(header.Line, "has no column %q", name)
		}
	}
	err = t.Rows(ctx, func(row Row) error {
		cells := make([]string, len(names))
		for i, name := range names {
			cells[i] = row.Cell(slices.Index(header.Cells, name))
		}
		rows = append(rows, cells)
		return nil
	})
	return rows[min(1, len(rows)):], err
}
