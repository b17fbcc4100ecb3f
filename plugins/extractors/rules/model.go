package rules

import (
	"errors"
	"slices"

	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/npy"
)

// model is what a fit has mined and chosen.
type model struct {
	MaxLength   int         `json:"max_length"`
	Aggregation aggregation `json:"aggregation"`
	// closed has each relation's rules, sorted by body.
	closed [][]closedRule
	// constants has each label's rules, sorted by constant.
	constants [][]constantRule
	// ids are those of the nodes of the graph that was mined.
	ids npy.Strings
}

func (m *model) write(d *npy.Dir) {
	d.WriteJSON("rules", m)
	npy.WriteStrings(d, "ids", m.ids)
	writeLists(d, "closed", m.closed, func(r closedRule) ([3]int32, counts) {
		return [...]int32{int32(r.body >> 32), int32(r.body), 0}, r.counts
	})
	writeLists(d, "constants", m.constants, func(r constantRule) ([3]int32, counts) {
		return [...]int32{r.constant, int32(r.step), r.end}, r.counts
	})
}

func readModel(d *npy.Dir) (*model, error) {
	m := &model{ids: npy.ReadStrings(d, "ids")}
	d.ReadJSON("rules", m)
	m.closed = readLists(d, "closed", func(key [3]int32, c counts) closedRule {
		return closedRule{body(uint32(key[0]))<<32 | body(uint32(key[1])), c}
	})
	m.constants = readLists(d, "constants", func(key [3]int32, c counts) constantRule {
		return constantRule{key[0], label(key[1]), key[2], c}
	})
	return m, d.Err()
}

func readAggregation(d *npy.Dir) (aggregation, error) {
	var m model
	d.ReadJSON("rules", &m)
	return m.Aggregation, d.Err()
}

// writeLists stores lists of rules one after another, each rule as three numbers and its counts.
func writeLists[Rule any](d *npy.Dir, name string, lists [][]Rule, split func(Rule) ([3]int32, counts)) {
	var ends []int64
	var keys []int32
	var values []float32
	for _, list := range lists {
		for _, rule := range list {
			key, c := split(rule)
			keys, values = append(keys, key[:]...), append(values, c.correct, c.predicted)
		}
		ends = append(ends, int64(len(values)/2))
	}
	npy.Write(d, name+".ends", ends)
	npy.Write(d, name+".keys", keys)
	npy.Write(d, name+".counts", values)
}

func readLists[Rule any](d *npy.Dir, name string, join func([3]int32, counts) Rule) [][]Rule {
	ends := npy.Read[int64](d, name+".ends")
	keys, values := npy.Read[int32](d, name+".keys"), npy.Read[float32](d, name+".counts")
	lists, at := make([][]Rule, len(ends)), int64(0)
	for i, end := range ends {
		if end < at || 3*end > int64(len(keys)) || 2*end > int64(len(values)) {
			d.Fail(errors.New("the model's lists of rules are cut short"))
			return nil
		}
		lists[i] = make([]Rule, 0, end-at)
		for ; at < end; at++ {
			lists[i] = append(lists[i], join([3]int32(keys[3*at:]), counts{values[2*at], values[2*at+1]}))
		}
	}
	return lists
}

// on is the model for a graph whose nodes may be others. A rule with constants holds if the graph has their
// identifiers.
func (m *model) on(schema *sdk.Schema) *model {
	if m.ids.Equal(schema.IDs) {
		return m
	}
	numbers := make(map[string]int32, schema.NumNodes())
	for node := range schema.NumNodes() {
		numbers[schema.IDs.At(node)] = int32(node)
	}
	renumber := func(node *int32) (found bool) {
		*node, found = numbers[string(m.ids.View(int(*node)))]
		return found
	}
	moved := *m
	moved.ids, moved.constants = schema.IDs, make([][]constantRule, len(m.constants))
	for l, rules := range m.constants {
		for _, rule := range rules {
			if renumber(&rule.constant) && (rule.end == none || renumber(&rule.end)) {
				moved.constants[l] = append(moved.constants[l], rule)
			}
		}
		slices.SortStableFunc(moved.constants[l], func(a, b constantRule) int { return int(a.constant - b.constant) })
	}
	return &moved
}
