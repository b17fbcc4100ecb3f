package readers

import (
	"fmt"
	"path/filepath"

	"github.com/linklab/linklab/registry/datasets/formats"
	"github.com/linklab/linklab/registry/datasets/internal/advice"
	"github.com/linklab/linklab/registry/datasets/internal/bulk"
)

// checkTimeKind refuses times of two kinds in one graph, as a year that stays a number is earlier than any date.
func (b *builder) checkTimeKind(in *input, e *formats.Edge) error {
	if e.Dated {
		b.withDates = in
	} else {
		b.withNumbers = in
	}
	if b.withDates == nil || b.withNumbers == nil || b.EarlierRules {
		return nil
	}
	message := fmt.Sprintf("%s has dates as its times and %s has numbers, which cannot be put in one order; "+
		"write both as dates such as 2020-01-01", filepath.Base(b.withDates.Path), filepath.Base(b.withNumbers.Path))
	return in.Ask(e.Line, message, advice.If("this file's edges need no times").Set("columns.time", "none"))
}

// times is the edges' times, if any has one.
func (d *draft) times() []float64 {
	missing := bulk.Count(d.graph.times, undated)
	if missing == len(d.graph.times) {
		return nil
	}
	d.noteCount(missing, "edges without a time")
	return d.graph.times
}
