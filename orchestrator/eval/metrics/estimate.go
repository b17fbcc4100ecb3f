package metrics

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Alpha is the level of all tests, and what a 95% interval leaves out.
const Alpha = 0.05

// Combine gives each metric of each part its mean and interval over the repeats. Overlap is the
// ratio of test to training examples.
func Combine(repeats []Evaluation, overlap float64) Breakdown[Estimates] {
	parts := func(of func(Evaluation) map[string]Values) map[string]Estimates {
		byName := map[string][]Values{}
		for i, e := range repeats {
			for name, values := range of(e) {
				if byName[name] == nil {
					byName[name] = make([]Values, len(repeats))
				}
				byName[name][i] = values
			}
		}
		combined := map[string]Estimates{}
		for name, values := range byName {
			combined[name] = CombineValues(values, overlap)
		}
		return combined
	}
	overall := make([]Values, len(repeats))
	for i, e := range repeats {
		overall[i] = e.Metrics
	}
	return Breakdown[Estimates]{
		Metrics:    CombineValues(overall, overlap),
		ByRelation: parts(func(e Evaluation) map[string]Values { return e.ByRelation }),
		BySide:     parts(func(e Evaluation) map[string]Values { return e.BySide }),
		ByGroup:    parts(func(e Evaluation) map[string]Values { return e.ByGroup }),
		ByDegree:   parts(func(e Evaluation) map[string]Values { return e.ByDegree }),
	}
}

// CombineValues gives each metric its mean and interval over the repeats in which it is defined.
func CombineValues(repeats []Values, overlap float64) Estimates {
	estimates := Estimates{}
	for _, values := range repeats {
		for name := range values {
			if _, done := estimates[name]; !done {
				all := column(repeats, name)
				estimates[name] = Estimate{Mean: Mean(all), CI95: OverSplits(all, overlap).IntervalOf(name), Values: all}
			}
		}
	}
	return estimates
}

// Get is the estimate of a metric, with an undefined mean if there is none.
func (e Estimates) Get(metric string) Estimate {
	if estimate, ok := e[metric]; ok {
		return estimate
	}
	return Estimate{Mean: Undefined()}
}

func column(all []Values, name string) []Number {
	numbers := make([]Number, len(all))
	for i, values := range all {
		var ok bool
		numbers[i], ok = values[name]
		if !ok {
			numbers[i] = Undefined()
		}
	}
	return numbers
}

func defined(numbers []Number) []float64 {
	values := make([]float64, 0, len(numbers))
	for _, n := range numbers {
		if n.Defined() {
			values = append(values, float64(n))
		}
	}
	return values
}

// Mean is the mean of the defined numbers.
func Mean(numbers []Number) Number { return Number(stat.Mean(defined(numbers), nil)) }

// Differences is a − b, element by element, as far as both go.
func Differences(a, b []Number) []Number {
	differences := make([]Number, min(len(a), len(b)))
	for i := range differences {
		differences[i] = a[i] - b[i]
	}
	return differences
}

// Inference is a mean that follows Student's t. Without degrees of freedom, its error is unknown.
type Inference struct {
	Mean              Number
	variance, freedom float64
	// rows is the number of test rows of the smaller class that it rests on, or 0 if that is unknown.
	rows float64
}

// noVariance is what rounding leaves of a variance of 0.
const noVariance = 1e-24

// OverSplits infers from one value for each split. The splits share examples, so the variance of
// the mean is widened by overlap (Nadeau and Bengio 2003).
func OverSplits(values []Number, overlap float64) Inference {
	x := defined(values)
	n := float64(len(x))
	if n < 2 {
		return Inference{Mean: Mean(values)}
	}
	mean, variance := stat.MeanVariance(x, nil)
	if variance < noVariance {
		variance = 0
	}
	return Inference{Mean: Number(mean), variance: variance * (1/n + overlap), freedom: n - 1}
}

// On says how many rows the inference rests on. That bounds how sure it can be where they show no spread.
func (in Inference) On(rows float64) Inference {
	in.rows = rows
	return in
}

// Freedom is the degrees of freedom.
func (in Inference) Freedom() float64 { return in.freedom }

// unseen is the largest share that a kind of row can have in truth, given that the test has none
// of it: the exact binomial bound.
func (in Inference) unseen() Number {
	if in.rows == 0 {
		return 0
	}
	return Number(1 - math.Pow(Alpha/2, 1/in.rows))
}

// Interval is the 95% interval, or nil if the error is unknown.
func (in Inference) Interval() *[2]Number {
	if !(in.freedom > 0) || (in.variance == 0 && in.rows == 0) {
		return nil
	}
	half := in.unseen()
	if in.variance > 0 {
		half = Number(criticalValue(in.freedom) * math.Sqrt(in.variance))
	}
	return &[2]Number{in.Mean - half, in.Mean + half}
}

// IntervalOf is the 95% interval within the range of a metric. Near an end of that range a test has
// too few errors to show their spread, so the interval is at least that of a test without any.
func (in Inference) IntervalOf(metric string) *[2]Number {
	interval := in.Interval()
	if interval == nil {
		return nil
	}
	least, most := bounds(metric)
	low, high := interval[0], interval[1]
	if interval[1] >= most {
		low = min(low, most-in.unseen())
	}
	if interval[0] <= least {
		high = max(high, least+in.unseen())
	}
	return &[2]Number{max(low, least), min(high, most)}
}

// P is the two-sided p-value of the hypothesis that the true mean is 0.
func (in Inference) P() Number {
	size := math.Abs(float64(in.Mean))
	switch {
	case !(in.freedom > 0):
		return Undefined()
	case in.Mean == 0:
		return 1
	case in.variance == 0:
		// The sign test of the fewest rows that could make such a difference.
		return Number(min(math.Exp2(1-min(size, 1)*in.rows), 1))
	}
	return Number(2 * student(in.freedom).CDF(-size/math.Sqrt(in.variance)))
}

func student(freedom float64) distuv.StudentsT { return distuv.StudentsT{Sigma: 1, Nu: freedom} }

// criticalValues keeps quantiles of t, which are slow to find, by degrees of freedom.
var criticalValues sync.Map

func criticalValue(freedom float64) float64 {
	value, ok := criticalValues.Load(freedom)
	if !ok {
		value = student(freedom).Quantile(1 - Alpha/2)
		criticalValues.Store(freedom, value)
	}
	return value.(float64)
}

// Holm corrects a family of p-values for their number. Undefined ones do not count.
func Holm(ps []Number) []Number {
	var order []int
	for i, p := range ps {
		if p.Defined() {
			order = append(order, i)
		}
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(ps[a], ps[b]) })
	corrected, highest := slices.Clone(ps), Number(0)
	for rank, i := range order {
		highest = max(highest, min(1, Number(len(order)-rank)*ps[i]))
		corrected[i] = highest
	}
	return corrected
}
