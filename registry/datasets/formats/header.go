package formats

import (
	"slices"
	"strings"
	"unicode"

	"github.com/linklab/linklab/registry/datasets/table"
)

// sheet is a table whose header, if it has one, has been told from its titles and its rows.
type sheet struct {
	*table.Table
	header table.Row // Line is 0 if there is none
	rows   sample
	// doubtful says that the header has no known name, and was told by its looks alone.
	doubtful bool
	// cells is the usual number of cells of a row, and width that of the columns in use.
	cells, width int
}

// dropTop takes out of a table's sample the lines that `skip` names. Without the key, these are titles over
// groups of columns, or a line that only numbers the columns.
func (f *File) dropTop(t *table.Table, isNamed bool) error {
	layout := f.layout()
	skip := layout.Skip
	if t.Headed {
		return nil
	}
	if first := t.Sample[0]; skip == 0 && layout.Header == nil && !isNamed && !f.EarlierRules {
		skip = groupTitles(t.Sample)
		if numbersColumns(first.Cells, t.Sample[1:]) {
			skip = first.Line
			f.notef("line %d only numbers the columns, and is left out", skip)
		}
	}
	t.Sample = slices.DeleteFunc(t.Sample, func(row table.Row) bool { return row.Line <= skip })
	if t.Caption.Line <= skip {
		t.Caption = table.Row{}
	}
	if len(t.Sample) == 0 {
		return f.Problem(0, "has no row among its first below the %d lines that are skipped", skip)
	}
	return nil
}

// groupTitles gives the last line of the rows with gaps that stand above a header such as drug, disease, or else 0.
func groupTitles(rows sample) (line int) {
	const most = 3
	for i, row := range rows[:min(len(rows), most)] {
		if namesEntities(row) && standsOut(row, rows[i+1:], edgeRoles) {
			return line
		}
		if row.Filled() == len(row.Cells) {
			break
		}
		line = row.Line
	}
	return 0
}

// isHeadedAnyway reports whether a first row is a header for certain: Neo4j's, or the same as that of the edges.
func (f *File) isHeadedAnyway(first table.Row) bool {
	repeats := f.Like != nil && f.Like.columns != nil && slices.Equal(first.Cells, f.Like.columns.header.Cells)
	return !f.EarlierRules && (repeats || slices.ContainsFunc(first.Cells, neo4jEnd.MatchString))
}

// findHeader looks for the header among the first rows. named are the names that the spec gives columns.
func findHeader(t *table.Table, stated *bool, roles []role, named []string) sheet {
	s := sheet{Table: t, rows: t.Sample}
	s.cells, s.width = s.rows.shape()
	// Lone cells above an empty row are a title. Without the empty row, they may be rows that lack a value.
	first := slices.IndexFunc(s.rows, func(row table.Row) bool { return row.Filled() > 1 })
	if first > 0 && s.rows[first].Line > s.rows[first-1].Line+1 {
		s.rows = s.rows[first:]
	}
	if stated != nil && !*stated {
		return s
	}
	at := s.headerPosition(roles, named)
	if at < 0 && namesColumns(t.Caption, roles, named) {
		s.header = t.Caption
		for len(s.rows) > 0 && s.rows[0].Line < s.header.Line { // titles
			s.rows = s.rows[1:]
		}
		return s
	}
	if at < 0 && stated != nil {
		at = max(0, slices.IndexFunc(t.Sample, s.isFull))
	}
	if at < 0 {
		return s
	}
	s.header, s.rows = t.Sample[at], t.Sample[at+1:]
	if len(s.rows) > 0 && isRule(s.rows[0]) {
		s.rows = s.rows[1:]
	}
	s.doubtful = !t.Headed && !slices.ContainsFunc(s.header.Cells, func(cell string) bool {
		return isKnownName(cell, roles) || slices.Contains(named, plain(cell))
	})
	// R leaves the column of row numbers without a cell in the header.
	if len(s.rows) > 0 && len(s.header.Cells) == len(s.rows[0].Cells)-1 && s.rows.column(0).countsRows() &&
		s.rows[0].Width() > s.header.Width() {
		s.header.Cells = append([]string{""}, s.header.Cells...)
	}
	s.width = len(s.header.Cells)
	return s
}

// isRule reports whether a row only underlines the header, as in Markdown and in what databases print.
func isRule(row table.Row) bool {
	text := strings.Join(row.Cells, "")
	return strings.Contains(text, "---") && strings.Trim(text, "-+: ") == ""
}

func (s sheet) headerPosition(roles []role, named []string) int {
	const mostTitles, mostFullTitles = 30, 2
	if s.Headed {
		return 0
	}
	full := 0
	for i, row := range s.Sample[:min(len(s.Sample), mostTitles)] {
		if namesColumns(row, roles, named) {
			return i
		}
		if s.isFull(row) {
			full++
			if full > mostFullTitles {
				break
			}
		}
	}
	if i := slices.IndexFunc(s.Sample, s.isFull); i >= 0 && standsOut(s.Sample[i], s.Sample[i+1:], roles) {
		return i
	}
	return -1
}

// isFull tells a header or a row from a title.
func (s sheet) isFull(row table.Row) bool {
	return (len(row.Cells) == s.cells || row.Width() == s.width) && row.Filled() >= min(2, s.width)
}

// namesColumns reports whether a row names the columns that matter, beyond doubt.
func namesColumns(row table.Row, roles []role, named []string) bool {
	var has [numRoles]bool
	for _, cell := range row.Cells {
		name := plain(cell)
		if slices.Contains(named, name) && row.Width() > 1 {
			return true
		}
		if r, ok := roleOf(name, roles); ok && len(name) > 1 {
			has[r] = true
		}
	}
	return has[head] && has[tail] || has[nodeID] && (has[nodeName] || has[nodeTypes])
}

// namesEntities reports whether a row calls two columns after the identifiers that they hold, as "Drug ID" does.
func namesEntities(row table.Row) bool {
	return values(row.Cells).count(namesEntity) > 1
}

// standsOut reports whether a row is unlike those below it in the ways in which headers are.
func standsOut(row table.Row, below sample, roles []role) bool {
	shapes := map[string]bool{}
	for _, other := range below {
		for _, cell := range other.Cells {
			shapes[shape(cell)] = true
		}
	}
	if row.Cell(0) == "" && below.column(0).countsRows() {
		return true
	}
	known, unlike := 0, false
	for i, cell := range row.Cells {
		if cell == "" {
			continue
		}
		if shapes[shape(cell)] {
			return false
		}
		if isKnownName(cell, roles) {
			known++
		}
		const enough = 10
		values := below.column(i)
		unlike = unlike || len(values) > 1 && values.all(isNumber) && !isNumber(cell) ||
			len(values) >= enough && values.all(hasDigit) && !slices.ContainsFunc(row.Cells, hasDigit)
	}
	initials := strings.ToLower(strings.Join(slices.Sorted(slices.Values(row.Cells)), ""))
	return unlike || known >= min(2, row.Width()) ||
		len(below) > 0 && slices.Contains([]string{"hrt", "ops", "uv", "uvw"}, initials)
}

func isKnownName(cell string, roles []role) bool {
	_, hasRole := roleOf(plain(cell), roles)
	return hasRole && len(cell) > 1 || namesEntity(cell)
}

// namesEntity tells a header such as "Gene 1" from an identifier such as Gene::1.
func namesEntity(cell string) bool {
	return entityColumn.MatchString(plain(cell)) && !strings.Contains(cell, "::")
}

// shape is a text with each run of digits made the same, so that "drug1" is like "drug23".
func shape(text string) string {
	var b strings.Builder
	inDigits := false
	for _, r := range text {
		switch {
		case !unicode.IsDigit(r):
			b.WriteRune(r)
		case !inDigits:
			b.WriteByte('0')
		}
		inDigits = unicode.IsDigit(r)
	}
	return b.String()
}

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }
