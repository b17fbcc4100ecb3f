package report

import (
	"strings"
	"testing"

	"github.com/linklab/linklab/internal/testkit"
	"github.com/linklab/linklab/orchestrator/compare"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/orchestrator/record/recordtest"
	"github.com/linklab/linklab/registry/datasets"
)

func methodsText(t *testing.T, r *record.Record) string {
	sections, err := compare.Sections(r)
	testkit.Must(t, err)
	return strings.Join(describeRun(r, sections), "\n")
}

func usedStep(plugin string, params map[string]any) record.UsedStep {
	return record.UsedStep{Step: record.Step{Name: plugin, Plugin: plugin, Params: params}}
}

func TestTheHeadingAndTheMethodsSayWhatWasAsked(t *testing.T) {
	r := completed(t, recordtest.Run{
		Task: protocol.Rank, Repeats: 3, Methods: []recordtest.Method{{Name: "degree"}, {Name: "a", Skill: 2}},
	})
	for i := range r.Results {
		result := &r.Results[i]
		result.Learner = &record.Step{Plugin: "logistic"}
		result.Protocol.Side, result.Protocol.Candidates = protocol.TailSide, protocol.TypedCandidates
		for k := range result.Repeats {
			repeat := &result.Repeats[k]
			repeat.Audit.Untestable, repeat.Audit.Unit = 17, protocol.DocumentUnit
			repeat.Audit.Graph, repeat.Audit.Parts = protocol.Rotate, 5
			repeat.Winner = &record.Winner{
				Extractors: []record.UsedStep{usedStep("degree", map[string]any{"relations": "all"})},
				Learner:    new(usedStep("logistic", nil)), TunedBlend: true, LearnerPerPart: true,
			}
		}
	}
	both := []string{
		"tails ranked among the nodes of a fitting type", "17 positives, each a node's only link",
		"3 random splits by document",
	}
	page, _, _ := strings.Cut(render(t, r), `id="methods"`)
	wantPhrases(t, page, both...)
	wantPhrases(t, methodsText(t, r), append(both, "in 5 parts", "the query's own node", "in every relation",
		"weight chosen on validation data", "each part had a learner", "!AUROC", "!threshold")...)
}

func TestTheMethodsFollowTheProtocol(t *testing.T) {
	split := func(kind protocol.SplitKind) func(*record.Result) {
		return func(r *record.Result) { r.Protocol.Split.Kind = kind }
	}
	for name, c := range map[string]struct {
		change func(*record.Result)
		want   []string
	}{
		"random": {split(protocol.Random), []string{
			"3 random splits", "no validation set", "!in training", "!compared", "!maximised",
		}},
		"kfold": {split(protocol.KFold), []string{"3 folds", "removed from the graph"}},
		"cold":  {split(protocol.ColdTail), []string{"held-out tail were held out together"}},
		"both":  {split(protocol.ColdBoth), []string{"Both ends of a test pair"}},
		"time":  {split(protocol.Time), []string{"1 time split with 3 seeds", "The latest", "all other relations"}},
		"given": {split(protocol.Given), []string{"used as given", "!positives were removed"}},
		"new":   {split(protocol.Inductive), []string{"had no edge in the graph that methods were fitted on"}},
		"unmatched": {
			func(r *record.Result) { delete(r.Metrics, metrics.MatchedAUROC) }, []string{"!Matched", "AUPRC is"},
		},
		"too few negatives": {
			func(r *record.Result) { r.Protocol.Imbalance.Test = "1:10" }, []string{"as 1:3 in the test", "!1:10"},
		},
		"denoised folds": {func(r *record.Result) {
			r.Protocol.Task, r.Protocol.Split.Kind, r.Protocol.Annotation = protocol.Denoise, protocol.KFold, "1:1"
		}, []string{"true edges from its false ones", "!divided", "!removed from the graph"}},
	} {
		t.Run(name, func(t *testing.T) {
			r := completed(t, recordtest.Run{Repeats: 3, Positives: 20, Methods: []recordtest.Method{{Name: "a"}}})
			c.change(&r.Results[0])
			wantPhrases(t, methodsText(t, r), c.want...)
		})
	}
}

func TestASentenceStandsUnderTheConditionsForWhichItHolds(t *testing.T) {
	run := recordtest.Run{Repeats: 3, Positives: 20}
	for _, label := range []string{"A", "B", "C"} {
		for _, noise := range []string{"1:1", "1:9"} {
			condition := map[string]any{compare.ByDataset: label, "protocol.noise": noise}
			run.Methods = append(run.Methods, recordtest.Method{Name: "a", Condition: condition})
		}
	}
	r := completed(t, run)
	for i := range r.Results {
		result := &r.Results[i]
		result.Protocol.Noise = protocol.Ratio(result.Condition["protocol.noise"].(string))
		result.Trials = trialsOf(4, "margin")
		result.Search = &record.Search{Trials: 30, Once: i < 2, Axes: []record.Axis{{Key: "lr", Max: 1}}}
	}
	r.Results[5].Protocol.Connected = 2
	wantPhrases(t, methodsText(t, r), "We used 3 datasets: A, B and C.", "search tried 4 settings of lr (0 to 1)",
		"\nOn A: The settings of a were chosen by validation AUPRC in the first repeat",
		"\nOn C: The settings of a were chosen by validation AUPRC, anew in each repeat.\n",
		"\nWhere protocol.noise = 1:9: False edges were added to the graph at 1:9",
		"\nWhere dataset = C and protocol.noise = 1:9: Only pairs that a path")
}

func TestTheMethodsCountTheRowsOfEachSource(t *testing.T) {
	r := completed(t, recordtest.Run{Repeats: 2, Positives: 20, Methods: []recordtest.Method{{Name: "m"}}})
	r.Datasets[0].Sources = []datasets.SourceCounts{{Name: "a", Kept: 9}, {Name: "b", Kept: 5, Filtered: 2, Unmapped: 1}}
	wantPhrases(t, methodsText(t, r), "all 9 rows of a.", "5 of the 8 rows of b,")
}

func TestEachRepeatsWinnerIsDescribed(t *testing.T) {
	r := completed(t, recordtest.Run{Repeats: 3, Positives: 20, Methods: []recordtest.Method{{Name: "m"}}})
	for i, plugin := range []string{"x", "y", "x"} {
		step := usedStep(plugin, map[string]any{"file": "/home/me/table.tsv"})
		step.Automatic = map[string][]any{"epochs": {float64(10 + i)}}
		r.Results[0].Repeats[i].Winner = &record.Winner{Extractors: []record.UsedStep{step}}
	}
	wantPhrases(t, methodsText(t, r), "In 2 of 3 repeats, the method m scored pairs with x (file = table.tsv).",
		"For x in m, these values were set automatically: epochs = 10 or 12.", "In 1 of 3 repeats", "!/home")
}

func TestAValueThatSomeRepeatsKeptIsOneOfTheAutomaticOnes(t *testing.T) {
	r := completed(t, recordtest.Run{Repeats: 2, Positives: 20, Methods: []recordtest.Method{{Name: "m"}}})
	kept, changed := usedStep("x", map[string]any{"smoothing": 5.0}), usedStep("x", nil)
	changed.Automatic = map[string][]any{"smoothing": {2.0}}
	for i, step := range []record.UsedStep{kept, changed} {
		r.Results[0].Repeats[i].Winner = &record.Winner{Extractors: []record.UsedStep{step}}
	}
	wantPhrases(t, methodsText(t, r), "set automatically: smoothing = 2 or 5.", "!smoothing = 5")
}

func TestAnOldRunIsDescribedAsItWas(t *testing.T) {
	for folder, phrases := range map[string][]string{
		"format1": {
			"product of its ends' degrees", "had been removed from the graph", "bootstrap of the test rows",
			"any positive that is a node's only link", "does not say which params had an effect", "!controls for",
		},
		"format1-given": {"heads and tails ranked among all nodes"},
	} {
		r, err := record.Open("../record/testdata/" + folder)
		testkit.Must(t, err)
		wantPhrases(t, render(t, r), phrases...)
	}
}
