package metrics

import (
	"slices"
	"sort"
)

// Rescale gives the scores of some rows on the scale of another model, which has scored their negatives, in order.
//
// A model that has seen a positive cannot score it, so rows are scored on a graph that lacks them. A fuller graph has
// more paths and gives higher scores to all pairs. Each positive keeps its rank among the negatives of its relation.
func Rescale(rows Scored, negatives []float32) []float32 {
	moved := slices.Clone(rows.Scores)
	scales := map[int32]*scale{}
	for i, label := range rows.Labels {
		s := scales[rows.Relation[i]]
		if s == nil {
			s = &scale{positives: map[float32][]int{}}
			scales[rows.Relation[i]] = s
		}
		score := finite(rows.Scores[i])
		if label == positive {
			s.positives[score] = append(s.positives[score], i)
			continue
		}
		moved[i], negatives = finite(negatives[0]), negatives[1:]
		s.from, s.to = append(s.from, score), append(s.to, moved[i])
	}
	for _, s := range scales {
		s.movePositives(moved)
	}
	return moved
}

// scale has the scores of one relation's negatives before and after, and the rows of its positives by their score.
type scale struct {
	from, to  []float32
	positives map[float32][]int
}

func (s *scale) movePositives(scores []float32) {
	if len(s.from) == 0 {
		return
	}
	slices.Sort(s.from)
	slices.Sort(s.to)
	for score, rows := range s.positives {
		below, _ := slices.BinarySearch(s.from, score)
		tied := sort.Search(len(s.from)-below, func(i int) bool { return s.from[below+i] > score })
		for k, row := range rows {
			if tied > 0 { // the other model may tell these negatives apart
				scores[row] = s.to[below+(2*k+1)*tied/(2*len(rows))]
			} else {
				scores[row] = s.between(below, float64(score))
			}
		}
	}
}

// between moves a score that lies above some negatives and below the rest.
func (s *scale) between(below int, score float64) float32 {
	low, high := max(below-1, 0), min(below, len(s.from)-1)
	offset := score - float64(s.from[low])
	if low < high {
		offset *= (float64(s.to[high]) - float64(s.to[low])) / (float64(s.from[high]) - float64(s.from[low]))
	}
	return finite(float32(float64(s.to[low]) + offset))
}
