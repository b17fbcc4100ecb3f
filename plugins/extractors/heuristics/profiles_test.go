package heuristics

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/linklab/linklab/plugins/sdk"
)

// bruteProfile adds the features of a node in a role, by name, from a count over all edges.
func bruteProfile(g *sdk.Graph, node int32, role string, own int32, features map[string]float64) {
	degrees := map[string]float64{}
	for _, edge := range g.Edges.Unpack() {
		relation := g.Relations[edge.Relation]
		for side, end := range []int32{edge.Head, edge.Tail} {
			if end != node {
				continue
			}
			arrives := side == 1 && !relation.Symmetric
			degrees[map[bool]string{false: "out", true: "in"}[arrives]+"-degree in "+relation.Name]++
			degrees["degree in all relations"]++
			if edge.Relation == own && arrives == (role == "tail") {
				degrees["degree"]++
			}
		}
	}
	for what, degree := range degrees {
		features[role+": log "+what] += math.Log1p(degree)
		for _, step := range steps {
			if degree >= float64(step) && (what == "degree" || what == "degree in all relations") {
				features[fmt.Sprintf("%s: %s of %d or more", role, what, step)]++
			}
		}
	}
}

func TestProfilesAreASumOverTheEnds(t *testing.T) {
	g := sample(6)
	for relation := range int32(3) {
		nodes := []int32{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}
		pairs := sdk.Pairs{Grid: &sdk.Grid{Relation: relation, Anchors: nodes, Candidates: nodes}}
		blocks, err := degree{Relations: "all"}.Transform(t.Context(), &sdk.Query{Graph: g, Pairs: pairs})
		if err != nil {
			t.Fatal(err)
		}
		for row := range pairs.Len() {
			want, ends := map[string]float64{}, []string{"head", "tail"}
			if g.Relations[relation].Symmetric {
				ends = []string{"either end", "either end"}
			}
			bruteProfile(g, pairs.At(row).Head, ends[0], relation, want)
			bruteProfile(g, pairs.At(row).Tail, ends[1], relation, want)
			columns, values := blocks[0].Sparse.Row(row)
			if len(columns) != len(want) || !slices.IsSorted(columns) {
				t.Fatalf("%v has the columns %v, want %v", pairs.At(row), columns, want)
			}
			for k, column := range columns {
				if name := blocks[0].ColumnName(int(column)); math.Abs(float64(values[k])-want[name]) > 1e-5 {
					t.Fatalf("%v: %s is %v, want %v", pairs.At(row), name, values[k], want[name])
				}
			}
		}
	}
}

func TestRevisedDegreesEqualNewOnes(t *testing.T) {
	g, all := sample(6), []bool{true, true, true}
	thinned := &sdk.Graph{Schema: g.Schema, Edges: g.Edges.Filter(func(i int) bool {
		return g.Edges.Relation[i] != 1 || i%2 == 0
	})}
	got := countSides(thinned, countSides(g, nil, all), []bool{false, true, false})
	if !reflect.DeepEqual(got, countSides(thinned, nil, all)) {
		t.Errorf("got %+v", got)
	}
}
