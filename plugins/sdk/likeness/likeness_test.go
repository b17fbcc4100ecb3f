package likeness_test

import (
	"math"
	"slices"
	"testing"

	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/likeness"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
)

var nan = float32(math.NaN())

// Of the nodes a to e, only a, b and c have an edge.
func small() *sdk.Graph { return sdktest.Graph("a b\nb c\nd\ne") }

func between(t *testing.T, m *likeness.Measure, rows, columns []int32) sdk.Matrix {
	t.Helper()
	got, err := m.Between(t.Context(), 2, rows, columns)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

func wantClose(t *testing.T, got []float32, want ...float64) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(a float32, b float64) bool { return math.Abs(float64(a)-b) < 1e-6 }) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestBitsAreComparedByTanimoto(t *testing.T) {
	g := small()
	table := sdktest.Attributes(g, "bits", map[string][]float32{
		"a": {1, 1, 1, 0}, "b": {0, 1, 1, 1}, "c": {1, nan, 0, 0}, "d": {0, 0, 0, 0},
	})
	got := between(t, likeness.Of(table, likeness.Linked(g)), []int32{0, 3}, []int32{0, 1, 2, 3, 4})
	wantClose(t, got.Data, 1, 0.5, 1.0/3, 0, 0, 0, 0, 0, 0, 0)
}

func TestNumbersAreScaledOnTrainingNodes(t *testing.T) {
	g := small()
	table := sdktest.Attributes(g, "numbers", map[string][]float32{
		"a": {1e6 + 1, 7, 4}, "b": {1e6 + 2, 7, nan}, "c": {1e6 + 3, 7, 8}, "d": {1e6 + 4, 9, 3e38},
	})
	m := likeness.Of(table, likeness.Linked(g))
	row := make([]float32, 3)
	m.Scaling.Apply(row, table.Attributes.Row(0))
	wantClose(t, row, -math.Sqrt(1.5), 0, -1)
	if !slices.Equal(m.Scaling.Gaps, []int{2}) {
		t.Errorf("gaps in %v", m.Scaling.Gaps)
	}
	got := between(t, m, []int32{0, 4}, []int32{0, 1, 2, 3, 4})
	wantClose(t, got.Data, 1, math.Exp(-2.5/2), math.Exp(-10.0/2), 0, 0, 0, 0, 0, 0, 0)
}

func TestNeighborsAgreeWithSorting(t *testing.T) {
	var nodes []int32
	for i := range int32(130) {
		nodes = append(nodes, 2*i)
	}
	coarse := sdktest.RandomSimilarity(1, "coarse", nodes)
	for i, value := range coarse.Similarity.Dense.Data {
		coarse.Similarity.Dense.Data[i] = float32(int(value*value*value*20)) / 20 // ties and zeros
	}
	for _, table := range []*sdk.Table{coarse, sdktest.Sparse(coarse), sdktest.RandomAttributes(1, "x", nodes, 9)} {
		m := likeness.Of(table, nil)
		got, err := m.Neighbors(t.Context(), 2, 7)
		if err != nil {
			t.Fatal(err)
		}
		for row, node := range nodes {
			var want []likeness.Neighbor
			for j, value := range between(t, m, []int32{node}, nodes).Data {
				if table.Similarity != nil && value != coarse.Similarity.At(row, j) {
					t.Fatalf("%d to %d is %v", row, j, value)
				}
				if j != row && value > 0 {
					want = append(want, likeness.Neighbor{Node: nodes[j], Likeness: value})
				}
			}
			slices.SortStableFunc(want, func(a, b likeness.Neighbor) int { return int(1e9 * (b.Likeness - a.Likeness)) })
			asLike := func(a, b likeness.Neighbor) bool { return a.Likeness == b.Likeness && slices.Contains(want, a) }
			if !slices.EqualFunc(got[row], want[:7], asLike) {
				t.Fatalf("%s, row %d: got %v, want %v", table.Name, row, got[row], want[:7])
			}
		}
	}
}

func TestTiesFavourNoNode(t *testing.T) {
	nodes := sdktest.Grid(sdktest.Random(1, sdktest.Shape{Nodes: 200}), 0, false).Grid.Anchors
	table := sdktest.RandomSimilarity(1, "equal", nodes)
	table.Similarity.Dense.Data = slices.Repeat([]float32{1}, 200*200)
	found, err := likeness.Of(table, nil).Neighbors(t.Context(), 1, 3)
	chosen := make([]int, len(nodes))
	for _, neighbor := range slices.Concat(found...) {
		chosen[neighbor.Node]++
	}
	if err != nil || len(found[0]) != 3 || slices.Max(chosen) > 12 {
		t.Errorf("nodes are chosen so often: %v (%v)", chosen, err)
	}
}

func TestCoveringPrefersMoreNodesAndThenSimilarities(t *testing.T) {
	tables := sdk.Tables{
		sdktest.RandomAttributes(1, "a", []int32{0, 1, 2}, 2), sdktest.RandomSimilarity(1, "b", []int32{0, 1, 5}),
	}
	for want, nodes := range map[string][]int32{"a": {1, 2}, "b": {0, 1}} {
		if got, err := likeness.Covering(tables, "", nodes); err != nil || got.Name != want {
			t.Errorf("%v: got %v, %v", nodes, got, err)
		}
	}
	for _, name := range []string{"", "a", "c"} {
		if _, err := likeness.Covering(tables, name, []int32{9}); err == nil {
			t.Errorf("%q covers a node without a row", name)
		}
	}
}
