package conformance

import (
	"maps"
	"strings"

	"github.com/linklab/linklab/plugins/sdk"
)

// namesItsRelations checks that a graph without a relation gives the columns that do not name it, and no others.
func (h *harness) namesItsRelations() error {
	if !h.plugin.Patterns {
		return nil
	}
	whole, ablated := h.problem.graph, *h
	from, to := whole.Edges.Span(target)
	ablated.problem, ablated.graph = new(*h.problem), nil
	ablated.problem.graph = &sdk.Graph{
		Schema: whole.Schema, Edges: whole.Edges.Slice(from, to), Times: whole.Times[from:to],
	}
	model, err := ablated.fit(ablated.fitRequest())
	if err != nil {
		return err
	}
	answer, err := ablated.ask(model, h.testPairs())
	if err != nil {
		return err
	}
	want := newTable(len(h.first))
	for i, row := range h.first {
		maps.Copy(want[i], row)
		maps.DeleteFunc(want[i], func(column string, _ float64) bool {
			return column == scoreColumn || strings.Contains(column, "-"+whole.Relations[other].Name+"-")
		})
		delete(answer[i], scoreColumn)
	}
	return want.compare(answer, rounding, "on the graph without the relation "+whole.Relations[other].Name)
}
