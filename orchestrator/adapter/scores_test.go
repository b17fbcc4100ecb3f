package adapter

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/plugins/sdk/npy"
	"github.com/linklab/linklab/registry/datasets/table"
)

func triple(head, relation, tail int32) graph.Triple {
	return graph.Triple{Head: head, Relation: relation, Tail: tail}
}

var small = &graph.Graph{
	Schema: &graph.Schema{
		IDs: npy.StringsOf("007", "NA", "a b"), TypeSetOf: make([]int32, 3),
		Relations: []graph.Relation{{Name: "r"}, {Name: "s", Symmetric: true}},
	},
	Edges: graph.TriplesOf(triple(2, 0, 0)),
}

func read(t *testing.T, text string, asked Asked) (*sheet, error) {
	t.Helper()
	return readScores(t.Context(), table.File{Path: "f", Data: []byte(text)}, small, asked, true)
}

func wantScores(t *testing.T, text string, asked Asked, pairs graph.Pairs, want ...float32) {
	t.Helper()
	s, err := read(t, text, asked)
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	if got, err := s.lookUp(small.Schema, pairs); err != nil || !slices.Equal(got, want) {
		t.Errorf("%q gives %v, want %v (%v)", text, got, want, err)
	}
}

func wantRefusal(t *testing.T, text string, asked Asked, want string) {
	t.Helper()
	if _, err := read(t, text, asked); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%q gives %v, want %q", text, err, want)
	}
}

const header = "head,relation,tail,score\n"

var rows = Asked{Pairs: graph.TriplesOf(triple(0, 0, 1), triple(1, 1, 2))}

func TestScoresAreReadByTheirPairs(t *testing.T) {
	for _, text := range []string{
		header + "007,r,NA,1.5\nNA,s,a b,-2\n",
		"a b\ts\tNA\t-2e0\r\n007\tr\tNA\t1.5\r\n",
		"Results\n\n,Score,Tail,Relation,Head\n0,1.5,NA,r,007\n1,-2,a b,s,NA\n",
	} {
		wantScores(t, text, rows, graph.Pairs{List: rows.Pairs}, 1.5, -2)
	}
}

func TestAFaultyFileNamesItsFirstPair(t *testing.T) {
	for text, want := range map[string]string{
		"007,r,NA,1\n":                         "f: has no score for (NA, s, a b) (1 missing in all)",
		"NA,s,a b,1\n007,r,NA,1\na b,s,NA,1\n": "f:4: (NA, s, a b) already has a score on line 2",
		"007,r,NA,nan\n":                       `f:2: the score of (007, r, NA) is "nan", which is not a finite`,
		"007,r,NA,-inf\n":                      "not a finite",
		"007,r,NA,\n":                          "not a finite",
		"007,r,NA,1e300\n":                     "too large",
		"007,r,NA,0,5\n":                       "5 cells for 4 columns",
		"7,r,NA,1\n":                           `f:2: the dataset has no node "7"`,
		"NA,r,007,1\n":                         "f:2: (NA, r, 007) is not among the pairs",
		"a b,r,007,1\n":                        "is an edge of this repeat's graph",
	} {
		wantRefusal(t, header+text, rows, want)
	}
	wantRefusal(t, "head,relation,tail,distance\n007,r,NA,1\n", rows, "no column `score`")
	wantRefusal(t, "head,tail,score\n007,NA,1\n", rows, "needs a column `relation`")
}

func TestScoresThatWouldTieAreRefused(t *testing.T) {
	var saturated, rounded []scoreRow
	for i := range 50 {
		saturated = append(saturated, scoreRow{score: 1 - float64(i)*1e-11})
		rounded = append(rounded, scoreRow{score: 1 - float64(i)*2e-16})
	}
	if checkPrecision(table.File{}, saturated) == nil || checkPrecision(table.File{}, rounded) != nil {
		t.Error("only scores that are meant to differ should be refused")
	}
}

func TestEachQueryIsRankedByItsOwnList(t *testing.T) {
	queries := graph.TriplesOf(triple(Open, 0, 1), triple(0, 0, Open), triple(Open, 1, 2))
	asked := Asked{Pairs: queries, Needed: queries, Ranked: true, Queries: true}
	const sided = "head,relation,tail,side,score\n"
	lists := sided + "007,r,NA,tail,3\na b,r,NA,head,-5\n%s"
	grid := func(relation, anchor int32, seeksHead bool) graph.Pairs {
		return graph.Pairs{Grid: &graph.Grid{
			Relation: relation, AnchorsAreTails: seeksHead, Anchors: []int32{anchor}, Candidates: []int32{0, 1, 2},
		}}
	}
	const floor = -11
	whole := fmt.Sprintf(lists, "NA,s,a b,head,2\n")
	wantScores(t, whole, asked, grid(0, 0, false), floor, 3, floor)
	wantScores(t, whole, asked, grid(0, 1, true), floor, floor, -5) // the other list shows nothing here
	wantScores(t, whole, asked, grid(1, 2, true), floor, 2, floor)
	wantRefusal(t, fmt.Sprintf(lists, ""), asked, "has no score for (?, s, a b)")
	wantRefusal(t, whole+"NA,r,007,tail,1\n", asked, "is not among the pairs")
	wantRefusal(t, header+"007,r,NA,3\n", asked, "needs a column `side`")
}

func TestARankingWithoutSidesMustScoreEachPairOnce(t *testing.T) {
	asked := Asked{Pairs: graph.TriplesOf(triple(0, 0, 1), triple(0, 0, 2)), Ranked: true, Whole: true}
	wantScores(t, header+"007,r,NA,3\n007,r,a b,1\n", asked, graph.Pairs{List: asked.Pairs}, 3, 1)
	wantRefusal(t, header+"007,r,NA,3\n", asked, "(007, r, a b) (1 missing in all); top-K lists need a column `side`")
	wantRefusal(t, header+"007,r,NA,3\n007,r,NA,3\n", asked, "on line 2; top-K lists need a column `side`")
}

func TestANameIsFoundWithoutItsBlanksIfThatIsClear(t *testing.T) {
	n := namesOf(&graph.Schema{IDs: npy.StringsOf("a ", " b", "b", " c", "c "), TypeSetOf: make([]int32, 5)})
	if want := map[string]int32{"a ": 0, "a": 0, " b": 1, "b": 2, " c": 3, "c ": 4}; !maps.Equal(n.nodes, want) {
		t.Errorf("the names are %v, want %v", n.nodes, want)
	}
}
