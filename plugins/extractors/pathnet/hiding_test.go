package pathnet

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/linklab/linklab/internal/testkit"
	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
)

// Nothing may tell a hidden edge from one that the graph never had: no message, no degree, and no use of the budget.
func TestAHiddenEdgeIsAsGoodAsAbsent(t *testing.T) {
	g := sdktest.Random(3, sdktest.Shape{Nodes: 16, Edges: 200, Relations: 3, Symmetric: 1})
	for _, changes := range []string{`{"hide": "pair"}`, `{"hide": "pair", "senders": 3, "messages": 16}`} {
		tr := untrained(t, changes, sdk.ExtractorFit{Graph: g})
		for i := 0; i < len(tr.links); i += 7 {
			l, without := tr.links[i], *tr.network
			without.adjacency = newAdjacency(&sdk.Graph{Schema: g.Schema, Edges: g.Edges.Filter(func(edge int) bool {
				ends := [2]int32{g.Edges.Head[edge], g.Edges.Tail[edge]}
				return ends != [2]int32{l.from, l.to} && ends != [2]int32{l.to, l.from}
			})})
			hiding, lacking := newPass(tr.network, tr.Budget), newPass(&without, tr.Budget)
			hiding.hide(l)
			for _, p := range []*pass{hiding, lacking} {
				p.propagate(l.from, l.label)
				p.normalize(l.to, 0, parallel.Stream(0))
			}
			if !slices.Equal(hiding.nodes, lacking.nodes) || !slices.Equal(hiding.logits, lacking.logits) {
				t.Fatalf("%s, %v: hiding gives %v, and removing %v", changes, l, hiding.logits, lacking.logits)
			}
		}
	}
}

// restated has 200 links of `treats`, of which the first 60 are held out. All have a twin in `treated_by`, half are
// restated by `helps`, and a third are beside an edge of `binds`. kept lists what stays of the held-out ones.
func restated(kept ...string) sdk.ExtractorFit {
	var text strings.Builder
	for i := range 200 {
		fmt.Fprintf(&text, "d%d treats s%d\n", i, (i+1)%200)
		for relation, every := range map[string]int{"treats": 1, "treated_by": 1, "helps": 2, "binds": 3} {
			switch {
			case i%every != 0 || i < 60 && !slices.Contains(kept, relation):
			case relation == "treated_by":
				fmt.Fprintf(&text, "s%d treated_by d%d\n", i, i)
			default:
				fmt.Fprintf(&text, "d%d %s s%d\n", i, relation, i)
			}
		}
	}
	g := sdktest.Graph(text.String())
	var valid []sdk.Triple
	for i := range 60 {
		valid = append(valid, sdktest.Triple(g, fmt.Sprint("d", i), "treats", fmt.Sprint("s", i)))
	}
	train := []sdk.Triple{sdktest.Triple(g, "d99", "treats", "s99")}
	return sdk.ExtractorFit{Graph: g, Train: sdk.Labelled(train, nil), Valid: sdk.Labelled(valid, nil)}
}

func TestATrainingLinkLosesWhatValidationLinksLack(t *testing.T) {
	unvalidated := restated()
	unvalidated.Valid = sdk.Examples{}
	for _, c := range []struct {
		changes string
		fit     sdk.ExtractorFit
		want    string
	}{
		{"", restated(), "binds helps treated_by"},
		{"", restated("binds"), "helps treated_by"},
		{"", restated("binds", "helps", "treated_by"), ""},
		{"", unvalidated, "binds helps treated_by"},
		{`{"hide": "edge"}`, restated(), ""},
		{`{"hide": "pair"}`, restated("binds", "helps", "treated_by"), "binds helps treated_by"},
	} {
		tr := untrained(t, c.changes, c.fit)
		for _, l := range tr.bothWays(c.fit.Train.Triples) {
			var names []string
			for _, hidden := range tr.Hidden[l.label] {
				names = append(names, tr.Relations[hidden/2].Name)
			}
			if got := strings.Join(names, " "); got != c.want {
				t.Errorf("%s: it hides %q, want %q", c.changes, got, c.want)
			}
		}
	}
}

func TestAColdEndLosesAllItsLinksInTraining(t *testing.T) {
	text := "a treats x\na treats y\nb treats x\na like b\n"
	for i := range 6 {
		text += fmt.Sprintf("new%d like a\n", i)
	}
	g := sdktest.Graph(text)
	var valid []sdk.Triple
	for i := range 6 {
		valid = append(valid, sdktest.Triple(g, fmt.Sprint("new", i), "treats", "x"))
	}
	validated := sdk.ExtractorFit{Graph: g, Valid: sdk.Labelled(valid, nil)}
	final := sdk.ExtractorFit{Graph: g, Pilot: sdktest.FitExtractor(t, Plugin.New(), validated).Call.Model.Dir}
	want := sdk.SortedSet([]sdk.Triple{sdktest.Triple(g, "a", "treats", "x"), sdktest.Triple(g, "a", "treats", "y")})
	for _, fit := range []*sdk.ExtractorFit{&validated, &final} {
		tr, err := Plugin.New().(*Params).newTrainer(fit)
		testkit.Must(t, err)
		for _, l := range tr.appendBothWays(nil, want.At(0)) {
			var edges []sdk.Triple
			for _, held := range tr.heldOutWith(l, tr.Cold, false) {
				edges = append(edges, tr.edge(held))
			}
			if got := sdk.SortedSet(edges).Unpack(); !slices.Equal(got, want.Unpack()) {
				t.Errorf("%v takes out %v, want %v", l, got, want.Unpack())
			}
		}
	}
}
