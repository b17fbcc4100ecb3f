package table

import "slices"

// The marks that R, pandas, Excel, databases and people write for "no value". The words can also be names,
// as of the gene NA.
var (
	MarkSigns = []string{"-", "--", "?", ".", "N/A", "n/a", "#N/A", "#NA", "<NA>", `\N`, "(null)"}
	MarkWords = []string{"NA", "NaN", "nan", "NaT", "NULL", "null", "None"}
	// rarerMarks are doubted as nodes, but are a value wherever else they stand, as the category "none" is.
	rarerMarks = []string{
		"na", "n.a.", "N.A.", "none", "NONE", "Null", "unknown", "Unknown", "UNKNOWN", "missing", "Missing", "#REF!",
		"#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!",
	}
	// markEnds has the marks' last bytes. It spares most identifiers the search, as they end in a digit.
	markEnds = func() (ends [256]bool) {
		for _, mark := range slices.Concat(MarkSigns, MarkWords, rarerMarks) {
			ends[mark[len(mark)-1]] = true
		}
		return ends
	}()
)

// MayBeMark is a quick test that every mark passes.
func MayBeMark(cell string) bool {
	return cell != "" && len(cell) <= len("unknown") && markEnds[cell[len(cell)-1]]
}

// IsMark reports whether a cell is one of the usual marks of a missing value.
func IsMark(cell string) bool {
	return MayBeMark(cell) && (slices.Contains(MarkSigns, cell) || slices.Contains(MarkWords, cell))
}

// CouldMarkNode reports whether a cell is a mark by which a missing end of a row is written.
func CouldMarkNode(cell string) bool {
	return IsMark(cell) || MayBeMark(cell) && slices.Contains(rarerMarks, cell)
}
