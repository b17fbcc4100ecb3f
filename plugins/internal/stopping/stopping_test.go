package stopping

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/linklab/linklab/plugins/internal/parallel"
)

// train follows a curve of true scores through rows with noise, and gives the checks made and the one kept.
func train(curve []float64, rows int, noise float32, seed uint64) (checks, kept int) {
	rule := Rule{Patience: 5}
	r := parallel.Stream(seed)
	errs := make([]float32, rows)
	for checks < len(curve) && !rule.Stop() {
		r.FillNormal(errs, noise)
		values := make([]float64, rows)
		for i := range values {
			values[i] = curve[checks] + float64(errs[i]) + float64(i%7) // some rows are easier than others
		}
		if rule.Observe(values) {
			kept = checks
		}
		checks++
	}
	if !rule.GoBack() {
		kept = checks - 1
	}
	return checks, kept
}

// line goes from one score to another in so many checks.
func line(from, to float64, checks int) (curve []float64) {
	for i := range checks {
		curve = append(curve, from+(to-from)*float64(i+1)/float64(checks))
	}
	return curve
}

func TestStoppingLosesNothingToTrainingOn(t *testing.T) {
	for name, c := range map[string]struct {
		curve []float64
		rows  int
	}{
		"a slow rise on few rows":   {line(0.5, 0.7, 20), 30},
		"a plateau before learning": {slices.Concat(line(0.5, 0.5, 14), line(0.5, 0.8, 6)), 1000},
		"a first check that leads":  {slices.Concat(line(0.7, 0.5, 9), line(0.5, 0.8, 11)), 1000},
		"a dip after a peak":        {slices.Concat(line(0.5, 0.7, 3), line(0.4, 0.8, 17)), 1000},
	} {
		const seeds = 50
		loss := 0.0
		for seed := range uint64(seeds) {
			_, kept := train(c.curve, c.rows, 0.2, seed)
			loss += (c.curve[len(c.curve)-1] - c.curve[kept]) / seeds
		}
		if loss > 0.01 {
			t.Errorf("%s: stopping loses %.3f", name, loss)
		}
	}
}

func TestAClearPeakIsKeptAndEndsTraining(t *testing.T) {
	checks, kept := train(slices.Concat(line(0.5, 0.8, 4), line(0.8, 0.2, 16)), 1000, 0.05, 1)
	if checks != 9 || kept != 3 {
		t.Errorf("kept check %d of %d", kept, checks)
	}
}

func TestAFlatScoreEndsTrainingLater(t *testing.T) {
	if checks, kept := train(line(0.5, 0.5, 1000), 100, 0, 1); checks != 26 || kept != 25 {
		t.Errorf("kept check %d of %d", kept, checks)
	}
}

// plainAreas are the AUROC and the average precision of weighted rows, by their definitions.
func plainAreas(scores []float32, labels []uint8, weights []float64) (auroc, auprc float64) {
	var total [2]float64
	for i, label := range labels {
		total[label] += weights[i]
		if label == 0 {
			continue
		}
		var reached [2]float64
		for j, other := range labels {
			if scores[j] >= scores[i] {
				reached[other] += weights[j]
			}
			if other == 0 && scores[j] < scores[i] {
				auroc += weights[i] * weights[j]
			} else if other == 0 && scores[j] == scores[i] {
				auroc += weights[i] * weights[j] / 2
			}
		}
		auprc += weights[i] * reached[1] / (reached[0] + reached[1])
	}
	return auroc / (total[0] * total[1]), auprc / total[1]
}

func TestAreasAndInfluencesMatchTheirDefinitions(t *testing.T) {
	const rows, step = 60, 1e-6
	r := parallel.Stream(1)
	scores, labels := make([]float32, rows), make([]uint8, rows)
	for i := range rows {
		labels[i] = uint8(r.IntN(3) / 2)
		scores[i] = float32(r.IntN(12) + 3*int(labels[i]))
	}
	got := Measure(scores, labels)
	weights := slices.Repeat([]float64{1}, rows)
	auroc, auprc := plainAreas(scores, labels, weights)
	if math.Abs(got.AUROC-auroc)+math.Abs(got.AUPRC-auprc)+math.Abs(stat.Mean(got.Rows, nil)-auroc-auprc) > 1e-12 {
		t.Errorf("AUROC %v and AUPRC %v, not %v and %v", got.AUROC, got.AUPRC, auroc, auprc)
	}
	for i := range rows {
		weights[i] += step
		movedROC, movedPRC := plainAreas(scores, labels, weights)
		weights[i] = 1
		if want := auroc + auprc + rows*(movedROC+movedPRC-auroc-auprc)/step; math.Abs(got.Rows[i]-want) > 1e-4 {
			t.Errorf("row %d has %v, not %v", i, got.Rows[i], want)
		}
	}
}
