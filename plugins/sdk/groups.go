package sdk

import (
	"fmt"
	"maps"
	"slices"
)

// fewestOfAClass is how many positive rows, and how many negative ones, earn a relation its own model.
const fewestOfAClass = 20

// grouping says which of a learner's models serves a relation.
type grouping struct {
	Own map[int32]int `json:"own"`
	// Other serves the rare relations, and those without a training row.
	Other  int `json:"other"`
	Models int `json:"models"`
}

func (g grouping) modelOf(relation int32) int {
	if model, ok := g.Own[relation]; ok {
		return model
	}
	return g.Other
}

// split lists for each model the rows that it serves.
func (g grouping) split(pairs Pairs) [][]int32 {
	rows := make([][]int32, g.Models)
	if pairs.Grid != nil {
		rows[g.modelOf(pairs.Grid.Relation)] = upTo(pairs.Len())
		return rows
	}
	model := 0
	for i, relation := range pairs.List.Relation {
		if i == 0 || relation != pairs.List.Relation[i-1] {
			model = g.modelOf(relation)
		}
		rows[model] = append(rows[model], int32(i))
	}
	return rows
}

// group plans the models, and lists the training rows of each. The rare relations share a model,
// which learns from all rows if theirs are too few even together.
func group(train Examples) (grouping, [][]int32, error) {
	all := upTo(train.Len())
	if smallerClass(train.Labels, all) == 0 {
		return grouping{}, nil, fmt.Errorf("a learner needs positive and negative training rows, "+
			"and the %d rows lack one of the two", train.Len())
	}
	byRelation := map[int32][]int32{}
	for i, relation := range train.Relation {
		byRelation[relation] = append(byRelation[relation], int32(i))
	}
	g := grouping{Own: map[int32]int{}}
	var rows [][]int32
	var rare []int32
	for _, relation := range slices.Sorted(maps.Keys(byRelation)) {
		own := byRelation[relation]
		if smallerClass(train.Labels, own) < fewestOfAClass {
			rare = append(rare, own...)
			continue
		}
		g.Own[relation] = len(rows)
		rows = append(rows, own)
		if len(own) > len(rows[g.Other]) {
			g.Other = len(rows) - 1
		}
	}
	if len(rare) > 0 {
		slices.Sort(rare)
		if smallerClass(train.Labels, rare) < fewestOfAClass {
			rare = all
		}
		g.Other = len(rows)
		rows = append(rows, rare)
	}
	g.Models = len(rows)
	return g, rows, nil
}

func smallerClass(labels []uint8, rows []int32) int {
	positives := 0
	for _, row := range rows {
		positives += int(labels[row])
	}
	return min(positives, len(rows)-positives)
}

func upTo(n int) []int32 {
	rows := make([]int32, n)
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}
