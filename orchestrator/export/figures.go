package export

import (
	"os"

	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/orchestrator/report"
)

// WriteFigures writes each plot of a run's report as NAME.svg, with its data in NAME.tsv.
func (f *Folder) WriteFigures(run *record.Record) error {
	figures, err := report.Figures(run)
	if err != nil {
		return err
	}
	for _, figure := range figures {
		path, err := f.reserve(figure.Name + ".svg")
		if err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(figure.SVG), 0o666); err != nil {
			return err
		}
		if err := f.writeRows(figure.Name+".tsv", figure.Data); err != nil {
			return err
		}
	}
	return nil
}
