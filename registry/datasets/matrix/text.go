package matrix

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/linklab/linklab/registry/datasets/internal/decimal"
	"github.com/linklab/linklab/registry/datasets/table"
)

// OfText reads a matrix from delimited text.
func OfText(ctx context.Context, file table.File, settings Settings) (*Matrix, error) {
	lines, err := sampleLines(ctx, file, settings.Skip)
	if err != nil {
		return nil, err
	}
	m := newMatrix(file, "", settings)
	m.dialect.Delimiter = m.numericDelimiter(lines)
	if m.dialect.Delimiter == 0 {
		// Cells of text may hold delimiters and line breaks, which only a table's reader follows.
		t, err := table.Text(ctx, file, table.Dialect{Delimiter: settings.Delimiter})
		if err != nil {
			return nil, err
		}
		return OfTable(ctx, t, settings)
	}
	m.Kind, m.source = m.dialect.Kind(), m.scanLines
	if m.isWord2Vec(lines) {
		return m, m.identify(ctx)
	}
	var rows []table.Row
	var caption table.Row
	for _, line := range lines {
		row := table.Row{Line: line.number, Cells: m.dialect.Split(nil, line.text)}
		switch comment := m.isComment(line.text); {
		case comment && len(rows) == 0:
			caption = table.Row{Line: line.number, Cells: m.dialect.Split(nil, strings.TrimLeft(line.text, "#% "))}
		case !comment && row.Width() > 0:
			rows = append(rows, row)
		}
	}
	if err := m.findLayout(rows, caption); err != nil {
		return nil, err
	}
	return m, m.identify(ctx)
}

type line struct {
	number int
	text   string
}

// sampleLines gives the first lines that are not blank.
func sampleLines(ctx context.Context, file table.File, skip int) (lines []line, err error) {
	const least, most, mostBytes = 8, 200, 256 << 10
	size, rows := 0, 0
	err = file.Lines(ctx, func(number int, text string) error {
		switch {
		case number <= skip || strings.Trim(text, " \t,;\"") == "":
			return nil
		case table.IsRemark(text) && len(lines) > 0 && table.IsRemark(lines[len(lines)-1].text):
			lines = lines[:len(lines)-1] // only the last of several comments may be a header
		default:
			size, rows = size+len(text), rows+1
		}
		lines = append(lines, line{number, text})
		if rows == most || rows >= least && size > mostBytes {
			return table.Stop
		}
		return nil
	})
	return lines, err
}

// numericDelimiter is the delimiter under which most of the last lines are numbers after their first cell, or 0.
// Those that cannot be part of a number are tried first, as 0,5;0,25 has semicolons.
func (m *Matrix) numericDelimiter(lines []line) byte {
	const enough = 3
	delimiters := []byte{'\t', ';', ',', table.Blanks}
	if m.settings.Delimiter != 0 {
		delimiters = []byte{m.settings.Delimiter}
	}
	lines = lines[max(0, len(lines)-enough):]
	for i, delimiter := range delimiters {
		numeric := 0
		for _, line := range lines {
			cells := table.Dialect{Delimiter: delimiter}.Split(nil, line.text)
			// In "d1,type 2" the blank is part of a cell.
			isCut := line.text[0] != '"' && strings.ContainsAny(cells[0], string(delimiters[:i])) ||
				delimiter == table.Blanks && hasGroupedNumber(line.text)
			if !isCut && m.Cells.areNumbers(cells[1:]) {
				numeric++
			}
		}
		if numeric > 0 && numeric >= len(lines)-1 {
			return delimiter
		}
	}
	return 0
}

// hasGroupedNumber reports whether a cell after a tab may be one number with blanks in it, such as 1 234.
func hasGroupedNumber(line string) bool {
	return slices.ContainsFunc(strings.Split(line, "\t")[1:], func(cell string) bool {
		return len(strings.Fields(cell)) > 1 && decimal.IsQuantity(strings.TrimSpace(cell))
	})
}

// isWord2Vec reports whether the first line counts the rows and their values, and takes that layout if so.
func (m *Matrix) isWord2Vec(lines []line) bool {
	dialect := table.Dialect{Delimiter: m.dialect.Delimiter, Quoting: table.Unquoted}
	counts := strings.Fields(lines[0].text)
	if len(counts) != 2 || len(lines) < 2 || m.settings.Header != nil && !*m.settings.Header {
		return false
	}
	rows, err := strconv.Atoi(counts[0])
	values := table.Row{Cells: dialect.Split(nil, lines[1].text)}.Width() - 1
	// With one value a row, the line could be a row itself.
	if err != nil || rows < len(lines)-1 && values == 1 || rows < 1 || counts[1] != strconv.Itoa(values) {
		return false
	}
	m.Kind, m.dialect, m.statedRows, m.firstLine = "word2vec text", dialect, rows, lines[1].number
	m.id, m.first, m.width = 0, 1, values+1
	return true
}

// isComment reports whether a line is a comment. In word2vec text, # is a word.
func (m *Matrix) isComment(line string) bool { return m.statedRows == 0 && table.IsRemark(line) }

// blockSize leaves a block in the processor's cache between its reading and its parsing.
const blockSize = 512 << 10

// lineScan is a scan of a text. Its threads take turns to read and place a block of lines, and then fill side by side.
type lineScan struct {
	*scan
	m *Matrix

	mu     sync.Mutex
	blocks *table.Blocks
	number int // of the last line that was read
	// err is that of the earliest line so far, errLine.
	err     error
	errLine int
}

func (m *Matrix) scanLines(ctx context.Context, s *scan) error {
	return m.ReadBlocks(func(blocks *table.Blocks) error {
		l := &lineScan{scan: s, m: m, blocks: blocks, errLine: math.MaxInt}
		var group sync.WaitGroup
		for range s.threads {
			group.Go(func() { l.work(ctx) })
		}
		group.Wait()
		return l.err
	})
}

func (l *lineScan) work(ctx context.Context) {
	var buffer []byte
	var rows []Row
	own := l.m.newScratch()
	for more := true; more; {
		rows, more = l.next(ctx, &buffer, rows[:0], own)
		for i := range rows {
			if err := l.fill(&rows[i]); err != nil {
				l.mu.Lock()
				l.fail(rows[i].Line, err)
				l.mu.Unlock()
				return
			}
		}
	}
}

func (l *lineScan) fail(line int, err error) {
	if line < l.errLine {
		l.errLine, l.err = line, err
	}
}

// next reads a block into buffer, and appends its rows that are to be filled.
func (l *lineScan) next(ctx context.Context, buffer *[]byte, rows []Row, own *scratch) (_ []Row, more bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.err != nil {
		return rows, false
	}
	block, err := l.blocks.Next(buffer, blockSize)
	if errors.Is(err, table.ErrLongLine) {
		err = l.m.LongLine(l.number + 1)
	}
	err = cmp.Or(err, ctx.Err())
	if err != nil {
		if !errors.Is(err, io.EOF) {
			l.fail(l.number+1, err)
		}
		return rows, false
	}
	blank := " \t\"" + string(l.m.dialect.Delimiter)
	for text := range strings.Lines(block) {
		text = text[:len(text)-1]
		l.number++
		if l.number < l.m.firstLine || l.m.isComment(text) || strings.TrimLeft(text, blank) == "" {
			continue
		}
		rows = append(rows, Row{Line: l.number, m: l.m, line: text, scratch: own})
		row := &rows[len(rows)-1]
		row.cutID()
		err := l.admit(row)
		if err != nil || l.fill == nil || row.Place < 0 {
			rows = rows[:len(rows)-1]
		}
		if err != nil {
			l.fail(l.number, err)
			return rows, false
		}
	}
	return rows, true
}

// cutID finds a line's identifier and, where the line is plain, the start of its values.
func (r *Row) cutID() {
	m := r.m
	if m.id < 0 && m.first == 0 {
		r.rest = r.line
		return
	}
	cell, rest, _ := strings.Cut(strings.TrimLeft(r.line, " "), string(m.dialect.Delimiter))
	quotes := strings.Count(cell, `"`)
	whole := quotes == 0 || quotes == 2 && cell[0] == '"' && cell[len(cell)-1] == '"'
	if m.id == 0 && whole && !strings.Contains(cell, "\t") {
		r.rest = rest
	} else {
		cell = r.line
	}
	r.split = m.dialect.Split(r.split[:0], cell)
	r.ID = table.Row{Cells: r.split}.Cell(m.id)
}
