package metrics

import (
	"math"
	"slices"
	"testing"
)

// The expected values are SciPy's: friedmanchisquare, studentized_range, and a count of all 24⁴ permutations.
func TestFriedmanAgreesWithSciPy(t *testing.T) {
	var ranks [][]float64
	for _, means := range [][]Number{
		{.9, .8, .8, .1}, {.7, .9, .6, .2}, {.5, .5, .5, .4}, {.9, .3, .6, .7}, {.8, .7, .6, .5},
	} {
		ranks = append(ranks, RankMethods(MRR, means))
	}
	f := FriedmanTest(ranks)
	for name, c := range map[string]struct {
		got          Number
		want, within float64
	}{
		"statistic":           {f.ChiSquare, 8.333333333333334, 1e-12},
		"its p":               {f.ChiSquareP, 0.03960235520756414, 1e-12},
		"exact p":             {f.P, 0.02824797453703704, 0.002},
		"critical difference": {f.CriticalDifference, 2.0976056585788982, 1e-6},
		"p of a pair":         {f.PairP(-2), 0.014305878435429648, 1e-12},
		"range of 100":        {Number(rangeQuantile(0.95, 100)), 6.084637537173171, 1e-4},
	} {
		if !(math.Abs(float64(c.got)-c.want) <= c.within) {
			t.Errorf("%s is %v, want %v", name, c.got, c.want)
		}
	}
}

func TestRanksOfMethodsFollowTheMetricsDirection(t *testing.T) {
	if got := RankMethods(MR, []Number{30, 2, 30}); !slices.Equal(got, []float64{2.5, 1, 2.5}) {
		t.Errorf("the ranks are %v", got)
	}
	if f := FriedmanTest(slices.Repeat([][]float64{{2, 2, 2}}, 5)); f.P != 1 || f.ChiSquare != 0 {
		t.Errorf("methods that always tie give %+v", f)
	}
}
