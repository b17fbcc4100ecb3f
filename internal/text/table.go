package text

import (
	"io"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/mattn/go-runewidth"
)

// Columns writes rows for a terminal, with each cell escaped and the columns lined up.
// Align has an 'r' at the position of each column that is set flush right.
func Columns(w io.Writer, align string, rows [][]string) error {
	var widths []int
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], runewidth.StringWidth(Line(cell)))
		}
	}
	var out strings.Builder
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			fill := runewidth.FillRight
			if i < len(align) && align[i] == 'r' {
				fill = runewidth.FillLeft
			}
			cells[i] = fill(Line(cell), widths[i])
		}
		out.WriteString(strings.TrimRight(strings.Join(cells, "  "), " ") + "\n")
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// Count puts a number before a noun: "1 node", "2,000 nodes".
func Count(n int, noun string) string {
	return humanize.Comma(int64(n)) + " " + english.PluralWord(n, noun, "")
}
