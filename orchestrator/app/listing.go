package app

import (
	"encoding/csv"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/export"
)

// listing is a command's result in the forms that --out can ask for.
type listing struct {
	// rows calls add with the header, and then with each row.
	rows func(add func(cells ...string)) error
	// network is nil if the result is no graph.
	network export.Network
}

// checkListingName refuses a name that promises a format in which no listing is written.
func checkListingName(path string) error {
	kind := strings.ToLower(filepath.Ext(path))
	if slices.Contains([]string{".xlsx", ".xls", ".json", ".parquet", ".gz", ".zip"}, kind) {
		return problem.InFile(path, 0,
			"--out does not write %s files; end the name in .tsv, .csv or .graphml, or use --json", kind)
	}
	return nil
}

func isGraphML(path string) bool { return strings.EqualFold(filepath.Ext(path), ".graphml") }

// write writes GraphML, CSV or else TSV, as the file's name says. CSV is for spreadsheets, so no cell
// of it starts a formula. TSV is also read back, so its identifiers stay as typed.
func (l listing) write(w io.Writer, path string) error {
	kind := strings.ToLower(filepath.Ext(path))
	if isGraphML(path) {
		if l.network == nil {
			return problem.InFile(path, 0, "this result is a table, not a graph; end the name in .tsv or .csv")
		}
		return l.network.Write(w)
	}
	table := csv.NewWriter(w)
	if kind != ".csv" {
		table.Comma = '\t'
	}
	err := l.rows(func(cells ...string) {
		for i := 0; kind == ".csv" && i < len(cells); i++ {
			cells[i] = text.Cell(cells[i])
		}
		_ = table.Write(cells) // Flush reports it
	})
	table.Flush()
	if err != nil {
		return err
	}
	return table.Error()
}

// exact writes a number for a file; an undefined one leaves the cell empty.
func exact[N ~float64](n N) string {
	if !metrics.Number(n).Defined() {
		return ""
	}
	return strconv.FormatFloat(float64(n), 'g', 7, 64)
}
