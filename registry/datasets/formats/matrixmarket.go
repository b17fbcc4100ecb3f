package formats

import (
	"context"
	"errors"
	"strings"

	"github.com/linklab/linklab/registry/datasets/internal/advice"
	"github.com/linklab/linklab/registry/datasets/table"
)

// askMatrixMarket says how to read a Matrix Market file, which is an edge list below the line with its sizes.
// The file does not say whether row 1 and column 1 are the same node.
func (f *File) askMatrixMarket(ctx context.Context) error {
	var sizes table.Row
	err := f.Lines(ctx, func(number int, line string) error {
		sizes = table.Row{Line: number, Cells: strings.Fields(line)}
		if len(sizes.Cells) == 0 || line[0] == '%' {
			return nil
		}
		return table.Stop
	})
	if err != nil && !errors.Is(err, table.Stop) {
		return err
	}
	if len(sizes.Cells) != 3 {
		return f.Problem(sizes.Line, "is a Matrix Market file without coordinates; save it as a sparse matrix")
	}
	asList := func(a advice.Answer) advice.Answer { return a.Set("format", "edgelist").Set("skip", sizes.Line) }
	answers := []advice.Answer{
		asList(advice.If("rows and columns are different nodes")).Set("prefix.head", "row::").Set("prefix.tail", "column::"),
	}
	if sizes.Cells[0] == sizes.Cells[1] {
		answers = append(answers, asList(advice.If("rows and columns are the same nodes")))
	}
	return f.Ask(sizes.Line, "is a Matrix Market file, which is read as an edge list below this line", answers...)
}
