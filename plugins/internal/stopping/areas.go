package stopping

import (
	"cmp"
	"slices"
)

// Areas measure how well scores order labelled rows. Tied scores count as one threshold.
type Areas struct {
	AUROC, AUPRC float64
	// Rows has the sum of both areas plus each row's influence on that sum. So their mean is the sum, and the
	// standard error of their mean is that of the sum.
	Rows []float64
}

// EnoughOfEachClass reports whether labelled rows can judge a model.
func EnoughOfEachClass(labels []uint8) bool {
	var counts [2]int
	for _, label := range labels {
		counts[label]++
	}
	return min(counts[0], counts[1]) >= MinRows
}

// threshold counts, by label, the rows that have a score and those that have at least that score.
type threshold struct{ at, from [2]float64 }

func (t threshold) reached() float64   { return t.from[0] + t.from[1] }
func (t threshold) precision() float64 { return t.from[1] / t.reached() }

// above counts the rows of a label that score higher, and half of those that are tied.
func (t threshold) above(label int) float64 { return t.from[label] - t.at[label]/2 }

// Measure needs rows of both classes.
func Measure(scores []float32, labels []uint8) Areas {
	thresholds, thresholdOf := thresholdsOf(scores, labels)
	total := thresholds[len(thresholds)-1].from
	a := Areas{Rows: make([]float64, len(scores))}
	for _, t := range thresholds {
		a.AUROC += t.at[0] * t.above(1) / (total[0] * total[1])
		a.AUPRC += t.at[1] * t.precision() / total[1]
	}
	// An influence is the derivative by the row's weight.
	// A row moves the precision of each positive that is not above it.
	influences := make([][2]float64, len(thresholds))
	var lowers, raises float64
	for i, t := range slices.Backward(thresholds) {
		lowers += t.at[1] * t.precision() / t.reached()
		raises += t.at[1] * (1 - t.precision()) / t.reached()
		influences[i][0] = (t.above(1)/total[1]-a.AUROC)/total[0] - lowers/total[1]
		influences[i][1] = (1 - t.above(0)/total[0] - a.AUROC + t.precision() - a.AUPRC + raises) / total[1]
	}
	for row, label := range labels {
		a.Rows[row] = a.AUROC + a.AUPRC + float64(len(scores))*influences[thresholdOf[row]][label]
	}
	return a
}

// thresholdsOf lists the distinct scores from the highest, and gives each row's place in that list.
func thresholdsOf(scores []float32, labels []uint8) (thresholds []threshold, thresholdOf []int32) {
	type scored struct {
		score float32
		row   int32
	}
	order := make([]scored, len(scores))
	for row, score := range scores {
		order[row] = scored{score, int32(row)}
	}
	slices.SortFunc(order, func(a, b scored) int { return cmp.Compare(b.score, a.score) })
	thresholds, thresholdOf = make([]threshold, 0, len(scores)), make([]int32, len(scores))
	var t threshold
	for i, s := range order {
		t.at[labels[s.row]]++
		t.from[labels[s.row]]++
		thresholdOf[s.row] = int32(len(thresholds))
		if i+1 == len(order) || order[i+1].score != s.score {
			thresholds = append(thresholds, t)
			t = threshold{from: t.from}
		}
	}
	return thresholds, thresholdOf
}
