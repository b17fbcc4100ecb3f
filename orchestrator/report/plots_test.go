package report

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/plot/vg"

	"github.com/linklab/linklab/internal/testkit"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/orchestrator/record/recordtest"
)

func figuresByName(t *testing.T, r *record.Record) map[string]Figure {
	figures, err := Figures(r)
	testkit.Must(t, err)
	byName := map[string]Figure{}
	for _, f := range figures {
		byName[f.Name] = f
	}
	return byName
}

func TestRatiosAreInOrderAndAUPRCHasItsChance(t *testing.T) {
	run := recordtest.Run{Repeats: 2, Positives: 20}
	for _, ratio := range []string{"1:10", "all", "4:1", "1:2"} {
		run.Methods = append(run.Methods, recordtest.Method{Name: "a", Condition: map[string]any{"r": ratio}})
	}
	figures := figuresByName(t, completed(t, run))
	var chances []string
	for _, row := range figures["conditions-r-auprc"].Data {
		if row[0] == "chance" {
			chances = append(chances, row[1]+"="+row[2])
		}
	}
	if got, want := strings.Join(chances, " "), "4:1=0.25 1:2=0.25 1:10=0.25 all=0.25"; got != want {
		t.Errorf("chance is at %s, want %s", got, want)
	}
	wantPhrases(t, figures["comparison-r-1-2-auprc"].SVG, ">chance<", ">Comparison: AUPRC (r = 1:2)</text>")
	wantPhrases(t, figures["curves-r-1-2-precision-and-recall"].SVG, ">chance<")
	wantPhrases(t, figures["comparison-r-1-2-auroc"].SVG, "!chance")
}

func TestOneBadCellDoesNotWashAMapOut(t *testing.T) {
	axis := sweepAxis{levels: []string{"a", "b"}}
	h := heatMap{x: axis, y: axis, cells: [][]metrics.Number{{0.91, 0.02}, {0.93, 0.92}}}
	for metric, want := range map[string]string{
		metrics.AUPRC: "0.33 false 0.00 false 1.00 true 0.67 false ",
		metrics.MR:    "0.67 false 1.00 true 0.00 false 0.33 false ",
	} {
		h.metric = metric
		got := ""
		for cell := range 4 {
			merit, isBest := h.merit(cell%2, cell/2)
			got += fmt.Sprintf("%.2f %v ", merit, isBest)
		}
		if frames := strings.Count(h.figure("").body, "#FFB000"); got != want || frames != 1 {
			t.Errorf("%s: the cells are %s, with %d frames; want %s", metric, got, frames, want)
		}
	}
}

func TestDrawnCandidatesGetSlicesAndNoMap(t *testing.T) {
	r := completed(t, recordtest.Run{Repeats: 1, Positives: 20, Methods: []recordtest.Method{{Name: "a"}}})
	r.Results[0].Candidates = nil
	for _, trial := range trialsOf(12, "other") {
		valid := metrics.CombineValues([]metrics.Values{trial.Valid}, 0)
		r.Results[0].Candidates = append(r.Results[0].Candidates, record.Candidate{Params: trial.Params, Valid: valid})
	}
	figures := figuresByName(t, r)
	if _, mapped := figures["sweeps-a-validation-auprc"]; mapped || len(figures["params-a-auprc-by-lr"].Data) != 13 {
		t.Errorf("mapped is %v, and the slice %q", mapped, figures["params-a-auprc-by-lr"].Data)
	}
	r.Results[0].Candidates = grid("b", 20)
	if _, mapped := figuresByName(t, r)["sweeps-a-validation-auprc"]; !mapped {
		t.Error("a grid has no map")
	}
}

func TestNoTwoNamesShareALabel(t *testing.T) {
	style := lettering(ink, textSize)
	genes := []string{"solute carrier family 6 member 4 isoform", "solute carrier family 7 member 4 isoform"}
	for i, want := range []string{"6", "7"} {
		if label := newLabeller(genes).fit(genes[i], style, 90); !strings.Contains(label, want) || style.Width(label) > 90 {
			t.Errorf("%q is cut to %q", genes[i], label)
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 40 {
		var names, labels []string
		for range 8 {
			name := []byte(strings.Repeat("a", 20+random.IntN(3)))
			name[random.IntN(len(name))] = 'b'
			names = appendNew(names, string(name))
		}
		l := newLabeller(names)
		for _, name := range names {
			labels = append(labels, l.fit(name, style, vg.Length(20+random.IntN(90))))
		}
		if len(slices.Compact(slices.Sorted(slices.Values(labels)))) < len(names) {
			t.Fatalf("%q are cut to %q", names, labels)
		}
	}
}
