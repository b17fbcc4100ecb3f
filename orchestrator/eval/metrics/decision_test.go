package metrics

import (
	"encoding/json"
	"math"
	"reflect"
	"testing"

	"github.com/linklab/linklab/plugins/sdk/graph"
)

func TestNoCutBeatsTheChosenOne(t *testing.T) {
	for seed := range uint64(12) {
		s := gaussian(seed, 80, float64(seed%3)-0.5, []func(float64) float64{plain, math.Round}[seed%2])
		for _, metric := range []string{F1, Accuracy} {
			best := Overall(s, cutAt(math.Inf(1)))[metric]
			for _, score := range s.Scores {
				best = max(best, Overall(s, cutAt(float64(score)))[metric])
			}
			near(t, metric, Overall(s, Decide(metric, 0, s, false))[metric], float64(best), 0)
		}
	}
}

func TestRelationsWithEnoughRowsGetTheirOwnCut(t *testing.T) {
	var s Scored
	for relation, rows := range []int{enoughRows, enoughRows, 1} {
		for range rows {
			s.add(graph.Triple{Relation: int32(relation)}, 0, float64(100*relation))
			s.add(graph.Triple{Relation: int32(relation)}, 1, float64(100*relation+2))
		}
	}
	d := Decide(Accuracy, 0, s, false)
	if *d.RuleOf(0).Cut != 1 || *d.RuleOf(1).Cut != 101 || d.RuleOf(2) != d.Rule {
		t.Errorf("cuts at %v, %v and %v", *d.RuleOf(0).Cut, *d.RuleOf(1).Cut, *d.RuleOf(2).Cut)
	}
	var read Decision
	data, err := json.Marshal(d)
	if err != nil || json.Unmarshal(data, &read) != nil || !reflect.DeepEqual(d, read) {
		t.Errorf("%s does not read back: %v", data, err)
	}
}

func TestWithoutValidationRows(t *testing.T) {
	if d := Decide(F1, 0, Scored{}, true); !d.Accepts(0, 0.1) || d.Accepts(0, -0.1) || d.Probability(0, 0) != 0.5 {
		t.Errorf("logits are not cut at one half: %+v", d)
	}
	d := Decide(F1, 0, Scored{}, false)
	got := Overall(gaussian(1, 40, 1, plain), d)
	if got[F1].Defined() || got[Accuracy].Defined() || !got[AUROC].Defined() || !math.IsNaN(d.Probability(0, 1)) {
		t.Errorf("raw scores gave %v", got)
	}
}

func TestCutAtAProbability(t *testing.T) {
	valid := gaussian(1, 400, 2, plain)
	near(t, "the cut of logits", Number(*Decide("", 0.9, valid, true).Cut), math.Log(9), 1e-6)
	d := Decide("", 0.9, valid, false)
	near(t, "the probability at the cut of raw scores", Number(d.Probability(0, float32(*d.Cut))), 0.9, 1e-6)
}

func TestCalibrationFindsTheTrueProbabilityOnAnyScale(t *testing.T) {
	const shift = 2
	for name, shape := range map[string]func(float64) float64{
		"logits":         plain,
		"degree product": func(x float64) float64 { return math.Exp(5 * x) },
		"page rank":      func(x float64) float64 { return 1e-12 * math.Exp(4*x) },
		"distance":       func(x float64) float64 { return -math.Exp(-x) - 20 },
	} {
		d := Decide(F1, 0, gaussian(1, 8000, shift, shape), name == "logits")
		near(t, "ratio", Number(d.Calibration.Ratio), 3, 0)
		last := 0.0
		for x := -6.0; x < 8; x += 0.25 {
			p := d.Probability(0, float32(shape(x)))
			near(t, name, Number(p), sigmoid(shift*x-shift*shift/2-math.Log(3)), 0.05)
			if p < last || (p == last && x > -3) {
				t.Errorf("%s: the probability does not rise at %v", name, x)
			}
			last = p
		}
	}
}

func TestCalibrationOfDegenerateScores(t *testing.T) {
	for name, s := range map[string]Scored{
		"constant":  gaussian(1, 200, 0, func(float64) float64 { return 7 }),
		"separable": gaussian(1, 200, 100, plain),
		"reversed":  gaussian(1, 200, -3, plain),
		"infinite":  gaussian(1, 200, 1, func(x float64) float64 { return math.Inf(int(math.Floor(x))) }),
	} {
		for _, logits := range []bool{false, true} {
			d := Decide(F1, 0, s, logits)
			if _, err := json.Marshal(d); err != nil || d.Calibration.Slope <= 0 {
				t.Fatalf("%s: %+v, %v", name, d.Calibration, err)
			}
			var sum float64
			for _, score := range s.Scores {
				sum += d.Probability(0, score)
			}
			near(t, name+": the mean probability", Number(sum/200), 0.25, 0.02)
		}
	}
}
