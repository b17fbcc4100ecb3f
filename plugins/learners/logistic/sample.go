package logistic

import (
	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/sdk"
)

// sample gives a few of the rows of a long, dense problem, or else nil. Their minimum is a start
// that saves most passes over all rows.
func (o *objective) sample() (sdk.Features, []uint8) {
	const share, leastPerColumn = 32, 16
	count := len(o.labels) / share
	if count < max(leastPerColumn*o.width, minSegment) || !o.isDense() {
		return nil, nil
	}
	table, labels := sdk.NewMatrix(count, o.width-1), make([]uint8, count)
	random := parallel.Stream(0)
	for i := range count {
		row := i*share + random.IntN(share)
		o.features.Row(row, table.Row(i))
		labels[i] = o.labels[row]
	}
	return sdk.Features{{Dense: &table}}, labels
}
