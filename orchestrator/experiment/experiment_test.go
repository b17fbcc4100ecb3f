package experiment

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/linklab/linklab/internal/testkit"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/plugins/sdk/block"
	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/plugins/sdk/npy"
)

const oneRepeat = "protocol: {baseline: false, split: {repeats: 1, valid: 0.2, test: 0.2, cover: false}}\n"

func TestEachRowGetsItsFeaturesFromItsOwnGraph(t *testing.T) {
	e, _ := prepare(t, oneRepeat+"extractor: probe\nlearner: rote")
	trial := e.Studies[0].Trials[0][0]
	extracted, err := e.Runner.Get(t.Context(), trial.Method.Extractors[0].Features)
	testkit.Must(t, err)
	// expect finds some rows in a list, and compares their features with those on the edited graph.
	expect := func(dir string, list, rows graph.Triples, edits protocol.Edits) {
		d := npy.At(extracted.Path(dir))
		defer d.Close()
		table, edges := block.ReadBlocks(d)[0].Dense, edits.Apply(e.Data[0].Graph).Edges
		for _, pair := range rows.Unpack() {
			at, _ := list.Search(pair)
			if want := features(pair, edges); !slices.Equal(table.Row(at), want) || edges.Contains(pair) {
				t.Fatalf("%s: %v has %v, want %v from a graph without it", dir, pair, table.Row(at), want)
			}
		}
	}
	testkit.Must(t, e.WithFold(t.Context(), trial.Fold, func(fold *protocol.Fold) error {
		rows := 0
		for _, part := range fold.Parts {
			expect("train", fold.Train.Triples, part.Rows.Triples, part.Edits)
			rows += part.Rows.Len()
		}
		expect("valid", fold.Valid.Triples, fold.Valid.Triples, fold.Edits)
		expect("test", graph.Union(fold.Test.Triples, fold.Matched), fold.Test.Triples, fold.Edits)
		if len(fold.Parts) != 5 || rows != fold.Train.Len() || fold.Train.Positives().Len() != 120 {
			t.Errorf("%d parts hold %d rows, of %+v", len(fold.Parts), rows, fold.Audit.Train)
		}
		return nil
	}))
}

// knowAnswers makes the probe perfect on the rows that its param names, and constant on all others.
func knowAnswers(t *testing.T, e *Experiment, fake *fakePlugins) (test graph.Triples) {
	var valid graph.Triples
	testkit.Must(t, e.WithFold(t.Context(), e.Studies[0].Trials[0][0].Fold, func(fold *protocol.Fold) error {
		valid = graph.SortedSet(fold.Valid.Positives().Unpack())
		test = graph.SortedSet(fold.Test.Positives().Unpack())
		return nil
	}))
	fake.score = func(params string, pair graph.Triple) float32 {
		if strings.Contains(params, "valid") && valid.Contains(pair) ||
			strings.Contains(params, "test") && test.Contains(pair) {
			return 1
		}
		return 0
	}
	return test
}

func TestACandidateIsChosenOnValidationRowsAndAloneTested(t *testing.T) {
	e, fake := prepare(t, oneRepeat+"extractor: probe\nsweep: {grid: {extractor.params.knows: [test, valid, valid2]}}")
	test := knowAnswers(t, e, fake)
	r := e.NewRecord(time.Now(), "test")
	testkit.Must(t, e.Run(t.Context(), r, RunOptions{RunsDir: t.TempDir()}))
	result := r.Results[0]
	if got := result.Chosen[0]["extractor.params.knows"]; got != "valid" {
		t.Errorf("%v won, and not the first of the best on validation rows", got)
	}
	if got := result.Metrics.Get(metrics.AUROC).Mean; got != 0.5 {
		t.Errorf("the winner knows no test row, and has the AUROC %v", got)
	}
	var tested []string
	for _, c := range fake.calls {
		if slices.ContainsFunc(c.pairs, test.Contains) {
			tested = append(tested, c.params)
		}
	}
	if !slices.Equal(tested, []string{`{"knows":"valid"}`}) {
		t.Errorf("the test rows went to %v", tested)
	}
	if dryRun := e.DryRun(t.Context()); dryRun.Trials != 3 || dryRun.Cached != dryRun.Stages {
		t.Errorf("after the run, a dry run gives %+v", dryRun)
	}
}

func TestTheBestMethodIsChosenOnValidationRows(t *testing.T) {
	e, fake := prepare(t, oneRepeat+`methods:
- {name: a, extractor: {plugin: probe, params: {knows: test}}}
- {name: b, extractor: {plugin: probe, params: {knows: valid}}}`)
	knowAnswers(t, e, fake)
	best, err := e.Best(t.Context(), e.Studies)
	testkit.Must(t, err)
	if best.Method != "b" {
		t.Errorf("%s is the best", best.Method)
	}
}

func TestTheFinalModelIsCalibratedOnRowsThatItHasNotSeen(t *testing.T) {
	const reranker = "protocol: {baseline: false, task: rank}\nextractor: probe\nlearner: rote\nrerank: 30\nblend: 0"
	for name, c := range map[string]struct {
		spec, scorer        string
		members, leastLinks int
	}{
		"an extractor alone": {oneRepeat + "extractor: probe", "probe", 1, 180},
		"a learner":          {oneRepeat + "extractor: probe\nlearner: rote", "rote", 5, 180},
		"a learner per part": {
			oneRepeat + "extractor: {plugin: probe, features: per-fit}\nlearner: rote", "rote", 5, 30,
		},
		"a reranker": {reranker, "rote", 5, 180},
	} {
		t.Run(name, func(t *testing.T) {
			e, fake := prepare(t, c.spec)
			ensemble, err := e.Final(t.Context(), e.Studies[0])
			testkit.Must(t, err)
			links, calibratedOn := e.Data[0].Edges, map[graph.Triple]bool{}
			for _, call := range fake.calls {
				if call.plugin != c.scorer {
					continue
				}
				for _, pair := range call.pairs {
					if call.seen.Contains(pair) {
						t.Fatalf("%s was asked about %v, which it has seen", call.plugin, pair)
					}
					if links.Contains(pair) {
						calibratedOn[pair] = true
					}
				}
			}
			// A node's last edge is in no part, and a part's own learner leaves out only a share of it.
			if len(calibratedOn) < c.leastLinks || len(ensemble.Members) != c.members {
				t.Errorf("%d members scored %d links", len(ensemble.Members), len(calibratedOn))
			}
			for i, m := range ensemble.Members {
				if m.Learner == nil {
					continue
				}
				if rows := readTriples(m.Model.Parts[0].Learner); !slices.Equal(rows.Unpack(), m.Learned.Unpack()) {
					t.Errorf("member %d learned from %d rows, and lists %d others", i, rows.Len(), m.Learned.Len())
				}
			}
		})
	}
}

func TestAddedNodesAreCalibratedOnNodesThatNoStepHasSeen(t *testing.T) {
	for _, method := range []string{"extractor: probe", "extractor: probe\nlearner: rote"} {
		const dataset = "{edges: edges.tsv, attributes: {a: {file: drugs.csv, add_nodes: true}}}"
		e, fake := prepareOn(t, dataset, "", oneRepeat+method)
		ensemble, err := e.Final(t.Context(), e.Studies[0])
		testkit.Must(t, err)
		data, coldLinks := e.Data[0], 0
		for _, call := range fake.calls {
			if call.plugin == "probe" && ensemble.Members[0].Learner != nil {
				continue
			}
			if !slices.ContainsFunc(call.pairs, func(t graph.Triple) bool { return slices.Contains(call.seen.Head, t.Head) }) {
				coldLinks += graph.TriplesOf(call.pairs...).Filter(func(i int) bool {
					return data.Edges.Contains(call.pairs[i])
				}).Len()
			}
		}
		// A link is no row if its disease has no other outside its part.
		if coldLinks > data.Edges.Len() || coldLinks < data.Edges.Len()*9/10 || len(ensemble.Cold) != 1 {
			t.Fatalf("%s: %d links were scored for new drugs, and give %d ensembles", method, coldLinks, len(ensemble.Cold))
		}
		// The scores say nothing, so the new drug's probabilities add up to the links of an average drug.
		_, diseases := data.Sides(0)
		pairs := graph.Pairs{Grid: &graph.Grid{Anchors: data.Added, Candidates: diseases}}
		verdicts, err := ensemble.Cold[0].Verdicts(t.Context(), data.Schema, pairs)
		testkit.Must(t, err)
		sum := 0.0
		for i := range pairs.Len() {
			sum += float64(verdicts.At(i).Probability)
		}
		if sum < 2.9 || sum > 4 {
			t.Errorf("%s: the new drug is expected to have %.2f links, where others have 3.4", method, sum)
		}
	}
}

func TestHidingTheTargetTakesNoTrainingRowFromAnExtractor(t *testing.T) {
	links := func(more string) []int {
		const spec = "protocol: {baseline: false, relations: [treats], split: {repeats: 1}}\nextractor: pupil\nlearner: rote"
		e, fake := prepareOn(t, "edges.tsv", "drug1\tbinds\tgene1\n", spec+more)
		_, err := e.Members(t.Context(), e.Studies[0])
		testkit.Must(t, err)
		return slices.Sorted(slices.Values(fake.pupilLinks))
	}
	if want, got := links(""), links("\nhide: [treats]"); len(want) != 6 || !slices.Equal(got, want) {
		t.Errorf("the fits got %v positives, and %v without `hide`", got, want)
	}
}
