package metrics

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat/distuv"
)

// RankMethods gives the best of some methods' values of a metric the rank 1. Equal values share their mean rank.
func RankMethods(metric string, values []Number) []float64 {
	ranks := make([]float64, len(values))
	for i, value := range values {
		ranks[i] = 0.5
		for _, other := range values {
			if Better(metric, other, value) {
				ranks[i]++
			} else if other == value {
				ranks[i] += 0.5
			}
		}
	}
	return ranks
}

// Friedman is the test of whether some methods rank alike over datasets (Demšar 2006).
type Friedman struct {
	Datasets int `json:"datasets"`
	Methods  int `json:"methods"`
	// ChiSquare is the statistic, corrected for ties, and ChiSquareP its p-value for many datasets.
	ChiSquare  Number `json:"chi_square"`
	ChiSquareP Number `json:"chi_square_p"`
	// P comes from permutations of each dataset's ranks if Permuted is set, and else is ChiSquareP.
	P        Number `json:"p"`
	Permuted bool   `json:"permuted"`
	// CriticalDifference is the least difference of two mean ranks that Nemenyi's test accepts as real.
	CriticalDifference Number `json:"critical_difference"`
}

const (
	// manyRanks is the number of datasets times methods above which the statistic follows χ² closely.
	manyRanks    = 300
	permutations = 49_999
)

// FriedmanTest takes the methods' ranks on each dataset.
func FriedmanTest(ranks [][]float64) Friedman {
	f := Friedman{Datasets: len(ranks), Methods: len(ranks[0]), ChiSquareP: 1, P: 1}
	f.CriticalDifference = Number(rangeQuantile(1-Alpha, f.Methods) / math.Sqrt2 * f.standardError())
	centred := make([][]float64, len(ranks))
	var spread float64
	for i, own := range ranks {
		centred[i] = slices.Clone(own)
		floats.AddConst(-float64(f.Methods+1)/2, centred[i])
		spread += floats.Dot(centred[i], centred[i])
	}
	if spread == 0 {
		return f
	}
	freedom := float64(f.Methods - 1)
	f.ChiSquare = Number(freedom * squaredSums(centred) / spread)
	f.ChiSquareP = Number(distuv.ChiSquared{K: freedom}.Survival(float64(f.ChiSquare)))
	f.P = f.ChiSquareP
	if f.Permuted = f.Datasets*f.Methods <= manyRanks; f.Permuted {
		f.P = permutedP(centred)
	}
	return f
}

// squaredSums adds up the square of each method's sum of ranks. Ranks are multiples of a half, so it is exact.
func squaredSums(ranks [][]float64) (total float64) {
	for method := range ranks[0] {
		var sum float64
		for _, own := range ranks {
			sum += own[method]
		}
		total += sum * sum
	}
	return total
}

// permutedP shuffles ranks in place. It sorts them first, so that the order of the methods changes nothing.
func permutedP(ranks [][]float64) Number {
	observed, reached := squaredSums(ranks), 1
	for _, own := range ranks {
		slices.Sort(own)
	}
	slices.SortFunc(ranks, slices.Compare)
	random := rand.New(rand.NewPCG(1, 1))
	for range permutations {
		for _, own := range ranks {
			random.Shuffle(len(own), func(i, j int) { own[i], own[j] = own[j], own[i] })
		}
		if squaredSums(ranks) >= observed {
			reached++
		}
	}
	return Number(reached) / (permutations + 1)
}

// standardError is that of the difference of two mean ranks.
func (f Friedman) standardError() float64 {
	return math.Sqrt(float64(f.Methods*(f.Methods+1)) / float64(6*f.Datasets))
}

// PairP is the two-sided p-value of a difference of two mean ranks, before any correction.
func (f Friedman) PairP(difference Number) Number {
	return Number(2 * distuv.UnitNormal.Survival(math.Abs(float64(difference))/f.standardError()))
}

// rangeQuantile is a quantile of the range of k standard normal numbers.
func rangeQuantile(p float64, k int) float64 {
	const reach, nodes, halvings = 8.0, 100, 30
	normal := distuv.UnitNormal
	low, high := 0.0, 2*reach
	for range halvings {
		width := (low + high) / 2
		density := func(least float64) float64 {
			return float64(k) * normal.Prob(least) * math.Pow(normal.CDF(least+width)-normal.CDF(least), float64(k-1))
		}
		if quad.Fixed(density, -reach, reach, nodes, nil, 0) < p {
			low = width
		} else {
			high = width
		}
	}
	return low
}
