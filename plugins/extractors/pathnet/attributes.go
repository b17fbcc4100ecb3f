package pathnet

import (
	"fmt"
	"math"

	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/likeness"
)

// mostColumns bounds what a table costs each node that a query reaches.
const mostColumns = 64

// tableInput is how a table of attributes enters the nodes' first states.
type tableInput struct {
	Name    string            `json:"name"`
	Scaling *likeness.Scaling `json:"scaling"`
}

// width counts the table's inputs. The last says that a node has a row.
func (t tableInput) width() int { return min(len(t.Scaling.Mean), mostColumns) + 1 }

func tableInputs(g *sdk.Graph, tables sdk.Tables) (inputs []tableInput) {
	for _, t := range tables {
		if t.Attributes != nil {
			inputs = append(inputs, tableInput{t.Name, likeness.Standardize(t, likeness.Linked(g))})
		}
	}
	return inputs
}

// attributeRows has each node's inputs from all tables, numbered from first on. It is nil without tables.
func attributeRows(inputs []tableInput, tables sdk.Tables, nodes, first int) (*sdk.CSR, error) {
	if len(inputs) == 0 {
		return nil, nil
	}
	var hashers []*featureHasher
	for _, input := range inputs {
		t := tables.Named(input.Name)
		if t == nil || t.Attributes == nil || t.Attributes.Cols != len(input.Scaling.Mean) {
			return nil, fmt.Errorf("the table %s is missing, or of another kind or width than in training", input.Name)
		}
		hashers = append(hashers, newFeatureHasher(input, t, first))
		first += input.width()
	}
	rows := &sdk.CSR{Cols: first, Start: make([]int64, nodes+1)}
	for node := range int32(nodes) {
		for _, f := range hashers {
			f.appendTo(rows, node)
		}
		rows.Start[node+1] = int64(len(rows.Index))
	}
	return rows, nil
}

// A featureHasher turns a table's rows into inputs. Columns past mostColumns are added to earlier ones with random
// signs, which keeps the distances between rows about as they were.
type featureHasher struct {
	tableInput
	table          *sdk.Table
	first          int
	factors        []float32 // for each column
	scaled, hashed []float32
}

func newFeatureHasher(input tableInput, t *sdk.Table, first int) *featureHasher {
	f := &featureHasher{
		tableInput: input, table: t, first: first,
		scaled: make([]float32, t.Attributes.Cols), hashed: make([]float32, input.width()),
	}
	// Rows then lie as far apart as the degrees of two nodes do.
	const spread = 2
	signs, factor := parallel.Stream(0), float32(spread/math.Sqrt(float64(input.Scaling.Variance)))
	for range t.Attributes.Cols {
		f.factors = append(f.factors, factor*float32(1-2*signs.IntN(2)))
	}
	return f
}

func (f *featureHasher) appendTo(rows *sdk.CSR, node int32) {
	row, found := f.table.RowOf(node)
	if !found {
		return
	}
	f.Scaling.Apply(f.scaled, f.table.Attributes.Row(row))
	clear(f.hashed)
	for column, value := range f.scaled {
		f.hashed[column%mostColumns] += f.factors[column] * value
	}
	f.hashed[len(f.hashed)-1] = 1
	for i, value := range f.hashed {
		if value != 0 {
			const outlier = 10
			rows.Index = append(rows.Index, int32(f.first+i))
			rows.Value = append(rows.Value, max(-outlier, min(value, outlier)))
		}
	}
}
