package nearest

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
)

func TestLinksComeNearestFirstWithoutThePairItself(t *testing.T) {
	vectors := sdk.Matrix{Rows: 5, Cols: 2, Data: []float32{1, 0, 0, 1, 0, 2, 3, 0, 0, 0}}
	for symmetric, want := range map[string][]float64{"": {0.5, 0}, "r": {1, 0.5}} {
		g := sdktest.Graph("a r b\n c r d\n a r e\n a other c", symmetric)
		query := &sdk.Query{Graph: g, Pairs: sdktest.List(sdktest.Triple(g, "a", "r", "b")), Limit: 5}
		evidence := Links(query, vectors)[0]
		var weights []float64
		for _, path := range evidence.Paths {
			weights = append(weights, path.Weight)
		}
		if diff := cmp.Diff(want, weights); diff != "" || evidence.Count != 2 {
			t.Errorf("symmetric %q: %d links, %s", symmetric, evidence.Count, diff)
		}
		query.Limit = 1
		if len(Links(query, vectors)[0].Paths) != 1 {
			t.Error("the limit is ignored")
		}
	}
}

func TestOfEqualLinksOneThatSharesAnEndComesFirst(t *testing.T) {
	g := sdktest.Graph("a other c\n d r b\n d r c")
	query := &sdk.Query{Graph: g, Pairs: sdktest.List(sdktest.Triple(g, "a", "r", "c")), Limit: 1}
	alike := []float64{1, 1, 1, 1}
	if got := LinksBy(query, alike, alike)[0].Paths[0].Edges[0]; got != sdktest.Triple(g, "d", "r", "c") {
		t.Errorf("%v is first", got)
	}
}
