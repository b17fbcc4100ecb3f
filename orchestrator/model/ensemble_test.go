package model

import (
	"context"
	"math"
	"os"
	"testing"

	"github.com/linklab/linklab/internal/testkit"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/npy"
	"github.com/linklab/linklab/plugins/sdk/wire"
	"github.com/linklab/linklab/registry/plugins"
)

// fakeCaller is an extractor without features, and learners that score a pair with its tail plus their own shift.
type fakeCaller struct {
	Caller
	shifts     map[string]float32
	transforms int
}

func (c *fakeCaller) Transform(context.Context, plugins.Command, *wire.Query, sdk.Reporter) error {
	c.transforms++
	return nil
}

func (c *fakeCaller) Score(
	_ context.Context, _ plugins.Command, q *wire.Query, _ sdk.Reporter, scores []float32,
) error {
	d := npy.At(q.Rows.Pairs)
	pairs := sdk.ReadPairs(d)
	for i := range scores {
		scores[i] = float32(pairs.At(i).Tail) + c.shifts[q.Model]
	}
	return d.Close()
}

func TestAProbabilityByHand(t *testing.T) {
	caller, dir := &fakeCaller{shifts: map[string]float32{"a": 0, "b": 1}}, t.TempDir()
	runtime := &Runtime{Caller: caller, TempDir: func() (string, error) { return os.MkdirTemp(dir, "") }}
	learned := sdk.Triple{Head: 0, Tail: 2}
	e := &Ensemble{}
	for _, learner := range []string{"a", "b"} {
		e.Members = append(e.Members, Member{
			Model: &Model{
				Method: Method{Extractors: []Step{{}}, Learner: &Step{}}, Runtime: runtime,
				Parts: []Part{{Extractors: []Extractor{{Fits: []Fit{{}}}}, Learner: learner}},
			},
			Decision: metrics.Decision{Rule: metrics.Rule{
				Cut: new(1.5), Calibration: &metrics.Calibration{Ratio: 10, Slope: 2, Intercept: -1},
			}},
		})
	}
	e.Members[1].Learned = sdk.TriplesOf(learned)
	e.SetRatio(0, 1000)
	schema := &sdk.Schema{Relations: make([]sdk.Relation, 1)}
	list := sdk.Pairs{List: sdk.TriplesOf(sdk.Triple{Head: 0, Tail: 1}, learned)}
	grid := sdk.Pairs{Grid: &sdk.Grid{Anchors: []int32{0}, Candidates: []int32{1, 2}}}
	// At 1:10 the odds are e^(2·score − 1), and at 1:1000 a hundredth of that.
	ofScore1, ofScore2 := 0.02718282/1.02718282, 0.20085537/1.20085537
	for _, pairs := range []sdk.Pairs{list, grid} {
		aggregate, err := e.Verdicts(t.Context(), schema, pairs)
		testkit.Must(t, err)
		both, one := aggregate.At(0), aggregate.At(1)
		if math.Abs(float64(both.Probability)-(ofScore1+ofScore2)/2) > 1e-7 ||
			math.Abs(float64(both.Spread)-(ofScore2-ofScore1)/2) > 1e-7 || both.Votes != 1 || both.Members != 2 {
			t.Errorf("a new pair gets %+v", both)
		}
		if math.Abs(float64(one.Probability)-ofScore2) > 1e-7 || one.Votes != 1 || one.Members != 1 {
			t.Errorf("a pair that the second member learned from gets %+v", one)
		}
	}
	if caller.transforms != 2 || e.Ratio(0) != 1000 {
		t.Errorf("two calls made %d transforms, at the ratio %v", caller.transforms, e.Ratio(0))
	}
}
