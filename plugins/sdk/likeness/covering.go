package likeness

import (
	"errors"
	"fmt"

	"github.com/linklab/linklab/plugins/sdk"
)

// Covering is the table of that name or, without a name, the one that has rows for most of some nodes. Among equals a
// similarity goes before attributes, and then the first. It is an error if the table has none of the nodes.
func Covering(tables sdk.Tables, name string, nodes []int32) (*sdk.Table, error) {
	if name != "" {
		t := tables.Named(name)
		if t == nil {
			return nil, fmt.Errorf("the dataset has no attributes or similarities named %q", name)
		}
		if Covered(t, nodes) == 0 {
			return nil, fmt.Errorf("the table %q has a row for none of these nodes", name)
		}
		return t, nil
	}
	var best *sdk.Table
	most := 0
	for _, t := range tables {
		n := Covered(t, nodes)
		if n > most || n == most && best != nil && best.Similarity == nil && t.Similarity != nil {
			best, most = t, n
		}
	}
	if best == nil {
		return nil, errors.New("no table under dataset.similarities or dataset.attributes has a row for these nodes")
	}
	return best, nil
}

// Covered counts those of some nodes that have a row in a table.
func Covered(t *sdk.Table, nodes []int32) (count int) {
	for _, node := range nodes {
		if _, found := t.RowOf(node); found {
			count++
		}
	}
	return count
}
