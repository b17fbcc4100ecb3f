package report

import (
	"encoding/xml"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/linklab/linklab/internal/testkit"
	"github.com/linklab/linklab/orchestrator/compare"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/orchestrator/record/recordtest"
)

// trialsOf gives trials whose figure peaks in the middle of lr, gains a little from one loss, and ignores dim.
func trialsOf(n int, loss string) (trials []record.Trial) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range n {
		power, second := random.Float64()*4-4, random.IntN(2)
		value := 0.8 - 0.1*(power+2)*(power+2) + 0.08*float64(second)
		trials = append(trials, record.Trial{
			Number: i, State: record.Complete, Budget: 1, Seconds: float64(i + 1), Won: i == 0,
			Params: map[string]any{
				"lr": math.Pow(10, power), "dim": float64(random.IntN(100)), "loss": []string{"plain", loss}[second],
			},
			Valid: map[string]metrics.Number{metrics.AUPRC: metrics.Number(value)},
		})
	}
	return trials
}

func TestImportanceFindsWhatMatters(t *testing.T) {
	params := paramsOf([][]record.Trial{trialsOf(200, "other")}, metrics.AUPRC)
	lr, loss, dim := params[0], params[1], params[2]
	if lr.key != "lr" || lr.importance < 0.6 || loss.key != "loss" || loss.importance < 0.05 || dim.importance > 0.03 {
		t.Errorf("the params are %+v", params)
	}
	// The sums of squares are 4 within the groups and 17.5 in all.
	got := explained(strings.Fields("a a a b b b"), []float64{1, 2, 3, 4, 5, 6})
	if want := 1 - (4.0/4)/(17.5/5); math.Abs(got-want) > 1e-12 {
		t.Errorf("ε² is %v, want %v", got, want)
	}
}

func TestAPrunedTrialCostsBudgetAndIsNeverTheBest(t *testing.T) {
	trial := func(state string, budget float64, value metrics.Number) record.Trial {
		return record.Trial{State: state, Budget: budget, Valid: map[string]metrics.Number{metrics.MR: value}}
	}
	trials := []record.Trial{
		trial(record.Pruned, 0.25, 1), trial(record.Complete, 1, 9),
		trial(record.Complete, 1, 5), trial(record.Complete, 1, 9),
	}
	spent, best := bestSoFar([][]record.Trial{trials}, metrics.MR)
	got := fmt.Sprint(spent, best, trialRanks(trials, metrics.MR))
	if want := "[0.25 1.25 2.25 3.25] [NaN 9 5 5] [0.125 0.5 0.875 0.5]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestFiguresAreFilesWithTheirData(t *testing.T) {
	run := recordtest.Run{Name: "bench", Repeats: 2}
	for _, label := range []string{"../a", markup} {
		condition := map[string]any{compare.ByDataset: label}
		run.Methods = append(run.Methods, recordtest.Method{Name: markup, Skill: 2, Condition: condition},
			recordtest.Method{Name: "degree", Skill: 0.5, Condition: condition})
	}
	r := completed(t, run)
	r.Results[0].Search = &record.Search{Trials: 20, Axes: []record.Axis{{Key: "lr", Min: 1e-4, Max: 1, Log: true}}}
	r.Results[0].Trials = trialsOf(20, markup)
	figures, err := Figures(r)
	testkit.Must(t, err)
	byName := map[string]Figure{}
	for _, f := range figures {
		if _, taken := byName[f.Name]; taken || strings.ContainsAny(f.Name, "/.<") || len(f.Data) < 2 {
			t.Errorf("the figure %q has %d rows", f.Name, len(f.Data))
		}
		testkit.Must(t, xml.Unmarshal([]byte(f.SVG), new(struct{})))
		byName[f.Name] = f
	}
	if got := byName["datasets-mean-rank"].Data; len(got) != 3 || !slices.Equal(got[2], []string{"degree", "2", "", ""}) {
		t.Errorf("the mean ranks are %q", got)
	}
	slice := byName[fileName("params a", markup, "AUPRC by lr")].Data
	if winner := r.Results[0].Trials[0]; len(slice) != 21 || slice[1][1] != exact(winner.Params["lr"].(float64)) {
		t.Errorf("the slice is %q", slice)
	}
	page := render(t, r)
	if strings.Contains(page, "<img src=x") || !strings.Contains(page, "has the best mean rank on 2 datasets") {
		t.Error("the page has markup, or lacks its answer")
	}
	if drawn := strings.Count(page, "<figure>"); drawn != len(figures) {
		t.Errorf("the page has %d figures, and the export %d", drawn, len(figures))
	}
}
