package ranking

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// ChooseBlend finds weights for the columns of some shortlists, whose sum ranks the sought ends high.
//
// It starts from weights under which all columns spread alike, and changes one at a time. A change must raise the MRR
// by more than the standard error of the difference, so a few shortlists leave the blend even.
// A column that orders nothing gets the weight 0.
func ChooseBlend(lists []Shortlist, columns int) []float64 {
	const mostRounds = 4
	even := evenWeights(lists, columns)
	weights := slices.Clone(even)
	current := reciprocalRanks(lists, weights)
	for range mostRounds {
		changed := false
		for i := range weights {
			best, ranks := bestWeight(lists, weights, i, even[i])
			if leads(ranks, current) {
				weights[i], current, changed = best, ranks, true
			}
		}
		if !changed {
			break
		}
	}
	return weights
}

// evenWeights are 1 over each column's mean standard deviation within a shortlist.
func evenWeights(lists []Shortlist, columns int) []float64 {
	weights := make([]float64, columns)
	var scores []float64
	for i := range weights {
		total := 0.0
		for _, list := range lists {
			scores = scores[:0]
			for _, score := range list[i] {
				scores = append(scores, float64(score))
			}
			total += stat.PopStdDev(scores, nil)
		}
		if total > 0 {
			weights[i] = float64(len(lists)) / total
		}
	}
	return weights
}

// bestWeight tries 0 and some multiples of the even weight for column i, beside the others' weights.
func bestWeight(lists []Shortlist, weights []float64, i int, even float64) (best float64, ranks []float64) {
	const mostHalvings = 6
	candidates := []float64{even}
	for halvings := 0.5; halvings <= mostHalvings; halvings += 0.5 {
		candidates = append(candidates, even*math.Exp2(halvings), even/math.Exp2(halvings))
	}
	tried := slices.Clone(weights)
	for _, weight := range append(candidates, 0) {
		tried[i] = weight
		if floats.Max(tried) == 0 && ranks != nil {
			continue
		}
		if own := reciprocalRanks(lists, tried); ranks == nil || floats.Sum(own) > floats.Sum(ranks) {
			best, ranks = weight, own
		}
	}
	return best, ranks
}

func reciprocalRanks(lists []Shortlist, weights []float64) []float64 {
	ranks := make([]float64, len(lists))
	var buffer []float32
	for i, list := range lists {
		ranks[i] = 1 / list.place(weights, &buffer).Rank()
	}
	return ranks
}

// leads reports whether some values are higher than their partners by more than a standard error.
func leads(values, partners []float64) bool {
	differences := floats.SubTo(make([]float64, len(values)), values, partners)
	mean, deviation := stat.MeanStdDev(differences, nil)
	return mean > stat.StdErr(deviation, float64(len(differences)))
}
