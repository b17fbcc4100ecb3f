package conformance

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/linklab/linklab/plugins/sdk"
)

const scoreColumn = "the score"

// table holds for each pair its values by name. A value that is missing is 0.
type table []map[string]float64

func newTable(rows int) table {
	t := make(table, rows)
	for i := range t {
		t[i] = map[string]float64{}
	}
	return t
}

func (t table) addBlocks(blocks []sdk.Block) {
	for position, b := range blocks {
		names, values := make([]string, b.Width()), make([]float32, b.Width())
		for column := range names {
			names[column] = fmt.Sprintf("column %q of block %d", b.ColumnName(column), position)
		}
		for i, row := range t {
			b.Row(i, values)
			for column, value := range values {
				if value != 0 {
					row[names[column]] = float64(value)
				}
			}
		}
	}
}

func (t table) addScores(scores []float32) {
	for i, score := range scores {
		t[i][scoreColumn] = float64(score)
	}
}

func (t table) columns() []string {
	all := map[string]float64{}
	for _, row := range t {
		maps.Copy(all, row)
	}
	return slices.Sorted(maps.Keys(all))
}

func (t table) column(name string) []float64 {
	values := make([]float64, len(t))
	for i, row := range t {
		values[i] = row[name]
	}
	return values
}

// compare names the first value that differs by more than a share of the largest in its column.
func (t table) compare(other table, tolerance float64, how string) error {
	for _, name := range slices.Concat(t, other).columns() {
		want, got := t.column(name), other.column(name)
		allowed := tolerance * max(floats.Norm(want, math.Inf(1)), smallestScale)
		for i := range want {
			if math.Abs(want[i]-got[i]) > allowed {
				return fmt.Errorf("%s of a pair was %v, and %s it is %v", name, float32(want[i]), how, float32(got[i]))
			}
		}
	}
	return nil
}

// smallestScale keeps a column that is zero but for rounding from failing a comparison.
const smallestScale = 0.01

// voteOfNeighbors scores each row by the labels of the rows with the nearest features.
func (t table) voteOfNeighbors(labels []uint8) []float64 {
	const voters = 7
	points := make([][]float64, len(t))
	for _, name := range t.columns() {
		values := t.column(name)
		if spread := stat.StdDev(values, nil); spread > 0 && name != scoreColumn {
			for i, value := range values {
				points[i] = append(points[i], value/spread)
			}
		}
	}
	votes, distances, order := make([]float64, len(t)), make([]float64, len(t)), make([]int, len(t))
	for i := range t {
		for j := range t {
			order[j], distances[j] = j, floats.Distance(points[i], points[j], 2)
		}
		distances[i] = math.Inf(1)
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(distances[a], distances[b]) })
		for _, j := range order[:voters] {
			votes[i] += float64(labels[j])
		}
	}
	return votes
}
