package metrics

// The sizes of the classes, which stand beside the metrics of a pair of node types.
const (
	Positives = "positives"
	Negatives = "negatives"
)

func addClassSizes(values Values, rows []row) {
	positives, negatives := countClasses(rows)
	values[Positives], values[Negatives] = Number(positives), Number(negatives)
}

// AUROCInterval is the interval of the AUROC of a part of the sample, from the sizes of its classes
// (Hanley and McNeil 1982). Shared nodes widen it as much as they do that of the whole. It is nil
// for a part that does not give its sizes.
func (s *Sample) AUROCInterval(part Estimates) *[2]Number {
	auroc := part.Get(AUROC)
	a, m, n := float64(auroc.Mean), float64(part.Get(Positives).Mean), float64(part.Get(Negatives).Mean)
	variance := (a*(1-a) + (m-1)*(a/(2-a)-a*a) + (n-1)*(2*a*a/(1+a)-a*a)) / (m * n)
	if !Number(variance).Defined() {
		return nil
	}
	variance = max(variance, 0)*s.designEffect + OverSplits(auroc.Values, 0).variance
	return Inference{auroc.Mean, variance, m + n - 2, min(m, n)}.IntervalOf(AUROC)
}
