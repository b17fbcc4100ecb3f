package rules

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/linklab/linklab/internal/number"
	"github.com/linklab/linklab/internal/testkit"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
)

// keepAll are params under which every rule is kept, and counted exactly.
const keepAll = `"max_rules": 1000000, "constants": 1000000, "min_confidence": 0, "starts": 1000000`

type fitted struct {
	*sdktest.Extractor
	*Params
}

func fitOn(t *testing.T, g *sdk.Graph, changes string) fitted {
	return fitWith(t, sdk.ExtractorFit{Graph: g}, changes)
}

func fitWith(t *testing.T, fit sdk.ExtractorFit, changes string) fitted {
	p := sdktest.Params(t, Plugin, "{"+changes+"}").(*Params)
	return fitted{sdktest.FitExtractor(t, p, fit), p}
}

func (f fitted) scores(pairs sdk.Pairs) []float32 { return f.Extractor.Score(pairs) }

func (f fitted) features(pairs sdk.Pairs) []float32 {
	return f.Extractor.Transform(pairs)[0].Dense.Data
}

func (f fitted) rules(t *testing.T, relation int32) map[string]counts {
	q := f.Query(sdk.Pairs{})
	q.Limit = math.MaxInt32
	list, err := f.Rules(t.Context(), q, relation)
	testkit.Must(t, err)
	rules := map[string]counts{}
	for i, r := range list {
		rules[r.Text] = counts{float32(r.Correct), float32(r.Predicted)}
		if !near(r.Confidence, r.Correct/(r.Predicted+5)) || i > 0 && r.Confidence > list[i-1].Confidence {
			t.Fatalf("rule %d is %v", i, r)
		}
	}
	return rules
}

func (f fitted) explain(t *testing.T, pair sdk.Triple) []sdk.Evidence {
	q := f.Query(sdktest.List(pair))
	q.Limit = 2
	evidence, err := f.Explain(t.Context(), q)
	testkit.Must(t, err)
	return evidence
}

func near(a, b float64) bool { return math.Abs(a-b) < 1e-6 }

func TestRulesScoresAndEvidenceAreThoseOfBruteForce(t *testing.T) {
	for seed := range 10 {
		length, hub := 1+seed%5, []int{1000, 2}[seed/5]
		t.Run(fmt.Sprintf("length %d, hub %d", length, hub), func(t *testing.T) {
			g := sdktest.Random(uint64(seed), sdktest.Shape{Nodes: 10, Edges: 40 - 4*length, Relations: 2, Symmetric: 1})
			f, o := fitOn(t, g, fmt.Sprintf(`%s, "max_length": %d, "hub": %d`, keepAll, length, hub)), newOracle(g, length, hub)
			for relation := range int32(2) {
				want := o.mine(relation)
				checkRules(t, f.rules(t, relation), want, g.Relations[relation].Symmetric)
				pairs := o.pairs(relation)
				for i, score := range f.scores(sdktest.List(pairs...)) {
					if !near(float64(score), o.score(pairs[i], want)) {
						t.Fatalf("%v has the score %v, not %v", pairs[i], score, o.score(pairs[i], want))
					}
					checkEvidence(t, o, pairs[i], f.explain(t, pairs[i]), want)
				}
			}
		})
	}
}

// checkRules allows for a symmetric relation's closed rules being listed from one end only.
func checkRules(t *testing.T, got, want map[string]counts, symmetric bool) {
	listed := 0
	for text, c := range got {
		if c != want[text] {
			t.Errorf("%s has %v, not %v", text, c, want[text])
		}
		listed += 1 + number.OneIf(symmetric && !strings.Contains(text, "[") && !isPalindrome(text))
	}
	if listed != len(want) || listed == 0 {
		t.Fatalf("there are %d rules, not %d", listed, len(want))
	}
}

func checkEvidence(t *testing.T, o *oracle, pair sdk.Triple, evidence []sdk.Evidence, rules map[string]counts) {
	want, groundings := o.confidences(pair, rules), o.grounded(pair)
	if len(evidence) != min(len(want), mostExplained) {
		t.Fatalf("%d rules explain %v, not %d", len(evidence), pair, len(want))
	}
	for _, e := range evidence {
		count := groundings[e.Column]
		if !near(e.Confidence, want[e.Column]) || int(e.Count) != count || len(e.Paths) != min(count, 2) {
			t.Fatalf("%v has %v, not %d paths at %v", pair, e, count, want[e.Column])
		}
		for _, path := range e.Paths {
			for _, edge := range path.Edges {
				if !o.Edges.Contains(edge) || edge == o.Canonical(pair) {
					t.Fatalf("%v is explained by %v", pair, edge)
				}
			}
		}
	}
}

// tangled has a symmetric relation, a pair of inverse ones, and self-loops.
func tangled(seed uint64) *sdk.Graph {
	g := sdktest.Random(seed, sdktest.Shape{Nodes: 24, Edges: 90, Relations: 3, Symmetric: 1})
	g.Relations[1].Inverse, g.Relations[2].Inverse = "r2", "r1"
	edges := g.Edges.Unpack()
	for i, edge := range edges {
		if edge.Relation == 1 {
			edges = append(edges, sdk.Triple{Head: edge.Tail, Relation: 2, Tail: edge.Head})
		}
		if i%9 == 0 {
			edges = append(edges, sdk.Triple{Head: edge.Head, Relation: edge.Relation, Tail: edge.Head})
		}
	}
	g.Edges = sdk.SortedSet(edges)
	return g
}

func TestGridsOfEitherSideHaveTheBitsOfLists(t *testing.T) {
	for seed := range 5 {
		g := tangled(uint64(seed))
		f := fitOn(t, g, fmt.Sprintf(`"max_length": %d, "hub": %d, "max_rules": 300`, 1+seed, 3+seed%2*100))
		for relation := range int32(3) {
			for _, anchorsAreTails := range []bool{false, true} {
				grid := sdktest.Grid(g, relation, anchorsAreTails)
				grid.Grid.Candidates = grid.Grid.Candidates[2:]
				if !slices.Equal(f.scores(grid), f.scores(grid.AsList())) ||
					!slices.Equal(f.features(grid), f.features(grid.AsList())) {
					t.Errorf("seed %d: the grid %v differs from its list", seed, grid.Grid)
				}
			}
		}
	}
}

func TestASampledFitHasTheSameBitsOnAnyThreads(t *testing.T) {
	g := sdktest.Random(1, sdktest.Shape{Nodes: 200, Edges: 1500, Relations: 3, Symmetric: 1})
	run := func(threads int, seed uint64) []float32 {
		fit := sdk.ExtractorFit{Call: sdk.Call{Threads: threads}, Graph: g, Seed: seed}
		f := fitWith(t, fit, `"samples": 600, "starts": 10, "max_rules": 50, "constants": 3`)
		return f.scores(sdktest.Grid(g, 1, true))
	}
	if one := run(1, 1); !slices.Equal(one, run(3, 1)) || slices.Equal(one, run(1, 2)) {
		t.Error("the scores depend on the threads, or not on the seed")
	}
}

func TestSampledConfidencesAreNearTheExactOnes(t *testing.T) {
	g := sdktest.Random(1, sdktest.Shape{Nodes: 500, Edges: 12000, Relations: 2})
	exact := fitOn(t, g, `"max_length": 2, "constants": 0, "starts": 1000000`).rules(t, 0)
	sampled := fitOn(t, g, `"max_length": 2, "constants": 0, "starts": 100, "samples": 6000`).rules(t, 0)
	compared := 0
	for text, c := range exact {
		if kindOfText(text) == closed {
			compared++
			if ratio := sampled[text].confidence(0) / c.confidence(0); math.Abs(float64(ratio)-1) > 0.15 || sampled[text] == c {
				t.Errorf("%s has %v from a sample, and %v in all", text, sampled[text], c)
			}
		}
	}
	if compared != 16 {
		t.Errorf("%d bodies of two edges were found", compared)
	}
}

func TestAnEdgeIsScoredAsIfItAndItsTwinWereAbsent(t *testing.T) {
	g := tangled(1)
	f := fitOn(t, g, `"max_length": 2`)
	twins := 0
	for _, edge := range g.Edges.Slice(g.Edges.Span(1)).Unpack() {
		for _, e := range f.explain(t, edge) {
			takesInverse := strings.Contains(e.Column, "X <-r2-") || strings.Contains(e.Column, "Y -r2->")
			if kindOfText(e.Column) == direct && takesInverse {
				t.Errorf("%v is explained by its twin: %s", edge, e.Column)
			}
		}
	}
	// Where a given split leaves the twin of a test pair in the graph, it is evidence.
	for _, twin := range g.Edges.Slice(g.Edges.Span(2)).Unpack() {
		pair := sdk.Triple{Head: twin.Tail, Relation: 1, Tail: twin.Head}
		if !g.Edges.Contains(pair) && pair.Head != pair.Tail {
			twins += number.OneIf(f.explain(t, pair)[0].Column == "X -r1-> Y if X <-r2- Y")
		}
	}
	if twins == 0 {
		t.Error("no pair is explained by its twin")
	}
}

// families has people whose grandparents are known, and who speak French if they live in Paris.
func families(prefix, city string, count int) string {
	var text strings.Builder
	for i := range count {
		p := fmt.Sprint(prefix, i)
		fmt.Fprintf(&text, "%[1]sa parent %[1]sb\n%[1]sb parent %[1]sc\n%[1]sa lives %[2]s\n", p, city)
		if i > 0 {
			fmt.Fprintf(&text, "%[1]sa grandparent %[1]sc\n%[1]sa speaks French\n", p)
		}
	}
	return text.String()
}

func TestOnAnotherGraphClosedRulesHoldAndConstantsGoByIdentifier(t *testing.T) {
	f := fitOn(t, sdktest.Graph(families("old", "Paris", 10)), `"max_length": 2`)
	other := sdktest.Graph(families("A", "Paris", 2) + families("B", "Lyon", 1))
	best := func(head, relation, tail string) string {
		q := f.Query(sdktest.List(sdktest.Triple(other, head, relation, tail)))
		q.Graph = other
		evidence, err := f.Explain(t.Context(), q)
		testkit.Must(t, err)
		return fmt.Sprintf("%s %.1f", evidence[0].Column, evidence[0].Confidence)
	}
	got := []string{best("B0a", "grandparent", "B0c"), best("A0a", "speaks", "French"), best("B0a", "speaks", "French")}
	want := []string{
		"X -grandparent-> Y if X -parent-> A -parent-> Y 0.6",
		"X -speaks-> [French] if X -lives-> [Paris] 0.6",
		"X -speaks-> [French] if X -lives-> A 0.6",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestValidationLinksWeighDownAKindOfRuleThatMisleads(t *testing.T) {
	// In the graph, most who cite someone also thank them. No held-out link lies beside another edge.
	var text strings.Builder
	for i := range 100 {
		fmt.Fprintf(&text, "a%[1]d cites b%[1]d\na%[1]d knows c%[1]d\nc%[1]d knows d%[1]d\n", i)
		if i >= 30 {
			fmt.Fprintf(&text, "a%[1]d thanks b%[1]d\n", i)
		}
		if i >= 70 {
			fmt.Fprintf(&text, "a%[1]d thanks d%[1]d\n", i)
		}
	}
	g := sdktest.Graph(text.String())
	var valid []sdk.Triple
	for i := range 25 {
		valid = append(valid, sdktest.Triple(g, fmt.Sprint("a", i), "thanks", fmt.Sprint("d", i)))
	}
	pairs := sdktest.List(sdktest.Triple(g, "a27", "thanks", "b27"), sdktest.Triple(g, "a27", "thanks", "d27"))
	for aggregation, wantsPath := range map[string]bool{chosen: true, noisyOr: false, maximum: false} {
		fit := sdk.ExtractorFit{Graph: g, Valid: sdk.Labelled(valid, nil)}
		params := `"aggregation": "` + aggregation + `"`
		validated := fitWith(t, fit, params)
		final := fitWith(t, sdk.ExtractorFit{Graph: g, Pilot: validated.Call.Model.Dir}, params)
		scores := validated.scores(pairs)
		if scores[1] > scores[0] != wantsPath || !slices.Equal(scores, final.scores(pairs)) {
			t.Errorf("%s gives %v, and with that as its pilot %v", aggregation, scores, final.scores(pairs))
		}
	}
}

func TestOnlyThePredictedRelationsGetRules(t *testing.T) {
	g := sdktest.Graph(families("p", "Paris", 5))
	row := sdktest.Triple(g, "p1a", "speaks", "French")
	f := fitWith(t, sdk.ExtractorFit{Graph: g, Train: sdk.Labelled([]sdk.Triple{row}, nil)}, "")
	for relation := range int32(len(g.Relations)) {
		if rules := f.rules(t, relation); len(rules) > 0 != (relation == row.Relation) {
			t.Errorf("%s has %d rules", g.Relations[relation].Name, len(rules))
		}
	}
}

func TestKeepBestKeepsTheMostUsefulAndTheFirstOfEqualOnes(t *testing.T) {
	rules := []closedRule{
		{1, counts{2, 5}}, {2, counts{9, 1e5}}, {3, counts{2, 5}}, {4, counts{50, 100}}, {5, counts{2, 5}},
	}
	kept := keepBest(Plugin.New().(*Params), rules, 3, func(r closedRule) counts { return r.counts })
	if len(kept) != 3 || kept[0].body != 1 || kept[1].body != 3 || kept[2].body != 4 {
		t.Errorf("it keeps %v", kept)
	}
}

func TestEitherFamilyOfRulesCanBeTurnedOff(t *testing.T) {
	for changes, hasConstant := range map[string]bool{`"max_rules": 0`: true, `"constants": 0`: false} {
		rules := fitOn(t, tangled(1), changes).rules(t, 1)
		for text := range rules {
			if strings.Contains(text, "[") != hasConstant {
				t.Errorf("%s leaves %s", changes, text)
			}
		}
		if len(rules) == 0 {
			t.Errorf("%s leaves no rule", changes)
		}
	}
}
