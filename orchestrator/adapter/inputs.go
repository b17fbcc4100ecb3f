package adapter

import (
	"math"
	"strconv"

	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/plugins/sdk/graph"
)

// WriteGraph writes a graph as TSV, with the weights and the times that it has.
func WriteGraph(path string, g *graph.Graph) error {
	columns := []string{"head", "relation", "tail"}
	if g.Weights != nil {
		columns = append(columns, "weight")
	}
	if g.Times != nil {
		columns = append(columns, "time")
	}
	table, err := record.NewTable(path, columns...)
	if err != nil {
		return err
	}
	for i := range g.Edges.Len() {
		table.TripleRow(g.Schema, g.Edges.At(i), weightAndTime(g, i)...)
	}
	return table.Close()
}

func weightAndTime(g *graph.Graph, edge int) (cells []string) {
	if g.Weights != nil {
		cells = append(cells, strconv.FormatFloat(float64(g.Weights[edge]), 'f', -1, 32))
	}
	switch {
	case g.Times == nil:
	case math.IsInf(g.Times[edge], 0):
		cells = append(cells, "")
	default:
		cells = append(cells, strconv.FormatFloat(g.Times[edge], 'f', -1, 64))
	}
	return cells
}

// WriteTSV writes the list for other programs. A query has an empty cell for the end that its side names.
func (a Asked) WriteTSV(path string, schema *graph.Schema) error {
	columns := []string{"head", "relation", "tail"}
	if a.Queries {
		columns = append(columns, "side")
	}
	table, err := record.NewTable(path, columns...)
	if err != nil {
		return err
	}
	for i := range a.Pairs.Len() {
		switch t := a.Pairs.At(i); {
		case t.Head == Open:
			table.Row("", schema.Relations[t.Relation].Name, schema.IDs.At(int(t.Tail)), "head")
		case t.Tail == Open:
			table.Row(schema.IDs.At(int(t.Head)), schema.Relations[t.Relation].Name, "", "tail")
		default:
			table.TripleRow(schema, t)
		}
	}
	return table.Close()
}
