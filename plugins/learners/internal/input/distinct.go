package input

import (
	"encoding/binary"
	"math"

	"github.com/linklab/linklab/plugins/sdk"
)

// Distinct gives each distinct row of a sparse table once, and each row's place among those.
// Place 0 is the empty row.
func Distinct(m *sdk.CSR) (distinct *sdk.CSR, places []int32) {
	distinct, places = &sdk.CSR{Cols: m.Cols, Start: []int64{0, 0}}, make([]int32, m.Rows())
	placeOf := map[string]int32{}
	var key []byte
	for row := range places {
		columns, values := m.Row(row)
		if len(columns) == 0 {
			continue
		}
		key = key[:0]
		for k, column := range columns {
			key = binary.LittleEndian.AppendUint64(key, uint64(column)<<32|uint64(math.Float32bits(values[k])))
		}
		places[row] = placeOf[string(key)]
		if places[row] == 0 {
			places[row] = int32(distinct.Rows())
			placeOf[string(key)] = places[row]
			distinct.Index, distinct.Value = append(distinct.Index, columns...), append(distinct.Value, values...)
			distinct.Start = append(distinct.Start, int64(len(distinct.Index)))
		}
	}
	return distinct, places
}
