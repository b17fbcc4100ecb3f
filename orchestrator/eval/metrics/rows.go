package metrics

import (
	"iter"
	"math"
	"slices"

	"github.com/linklab/linklab/plugins/sdk/graph"
)

// Scored are labelled pairs with a method's scores.
type Scored struct {
	graph.Examples
	Scores []float32
	// Unlisted are more negatives, and Sums what a single split's intervals need of them.
	Unlisted []Bin
	Sums     NodeSums
}

// Add appends a row.
func (s *Scored) Add(pair graph.Triple, label uint8, score float32) {
	s.Append(pair)
	s.Labels = append(s.Labels, label)
	s.Scores = append(s.Scores, score)
}

// Matched are the negatives of matched_auroc, made of the test positives' own ends. Their labels are not read.
type Matched struct {
	Scored
	// Unmatched are the test positives that no negative stands for, and that matched_auroc leaves out.
	Unmatched graph.Triples
}

// The classes of a row. The first two equal the labels.
const (
	negative = iota
	positive
	matchedNegative
	classes
)

// row is a scored pair, or a bin of negatives.
type row struct {
	graph.Triple
	score float32
	// matches, for a positive, is the number of matched negatives that stand for it.
	matches float32
	// place is the row's position among the test rows, the bins and the matched negatives.
	place   int32
	count   uint32
	class   uint8
	verdict uint8
}

// descending lists the rows by falling score.
func descending(s Scored, matched Matched) []row {
	rows := make([]row, 0, s.Len()+len(s.Unlisted)+matched.Len())
	keys := make([]uint64, 0, cap(rows))
	add := func(t graph.Triple, score float32, class uint8, count uint32) {
		score = finite(score)
		keys = append(keys, uint64(^ordinal(score))<<32|uint64(len(rows)))
		rows = append(rows, row{Triple: t, score: score, place: int32(len(rows)), count: count, class: class})
	}
	for i, label := range s.Labels {
		add(s.At(i), s.Scores[i], label, 1)
	}
	for _, bin := range s.Unlisted {
		add(bin.Triple, bin.Score, negative, bin.Count)
	}
	for i, score := range matched.Scores {
		add(matched.At(i), score, matchedNegative, 1)
	}
	if matched.Len() > 0 {
		countMatches(rows, matched.Unmatched)
	}
	slices.Sort(keys)
	sorted := make([]row, len(rows))
	for i, key := range keys {
		sorted[i] = rows[uint32(key)]
	}
	return sorted
}

// countMatches shares each relation's matched negatives among its matched positives, so that the
// relation weighs as much in the one class as in the other.
func countMatches(rows []row, unmatched graph.Triples) {
	leftOut := make(map[graph.Triple]bool, unmatched.Len())
	for i := range unmatched.Len() {
		leftOut[unmatched.At(i)] = true
	}
	var counts [][classes]float32
	for _, r := range rows {
		for int(r.Relation) >= len(counts) {
			counts = append(counts, [classes]float32{})
		}
		if r.class != positive || !leftOut[r.Triple] {
			counts[r.Relation][r.class]++
		}
	}
	for i, r := range rows {
		if r.class == positive && !leftOut[r.Triple] {
			rows[i].matches = counts[r.Relation][matchedNegative] / counts[r.Relation][positive]
		}
	}
}

// finite keeps infinite scores out of cuts and calibrations.
func finite(score float32) float32 { return min(max(score, -math.MaxFloat32), math.MaxFloat32) }

// ordinal maps floats to integers of the same order, which sort several times faster than rows.
func ordinal(x float32) uint32 {
	bits := math.Float32bits(x)
	if bits>>31 == 1 {
		return ^bits
	}
	return bits | 1<<31
}

func fromOrdinal(n uint32) float32 {
	if n>>31 == 0 {
		return math.Float32frombits(^n)
	}
	return math.Float32frombits(n &^ (1 << 31))
}

// level is the rows that share a score.
type level struct {
	score float64
	// weight counts them by class, and matches is the sum of their matches.
	weight   [classes]float64
	matches  float64
	from, to int
}

// levels walks rows that are sorted by score.
func levels(rows []row) iter.Seq[level] {
	return func(yield func(level) bool) {
		for i := 0; i < len(rows); {
			score := rows[i].score
			l := level{score: float64(score), from: i}
			for ; i < len(rows) && (i == l.from || rows[i].score == score); i++ {
				l.weight[rows[i].class] += float64(rows[i].count)
				l.matches += float64(rows[i].matches)
			}
			l.to = i
			if !yield(l) {
				return
			}
		}
	}
}

// countClasses counts the positives and the negatives.
func countClasses(rows []row) (positives, negatives float64) {
	var counts [classes]int
	for i := range rows {
		counts[rows[i].class] += int(rows[i].count)
	}
	return float64(counts[positive]), float64(counts[negative])
}

func (r row) position() int32 { return r.place }

func (r row) members() (class uint8, count float64) { return r.class, float64(r.count) }

func (r row) triple() graph.Triple { return r.Triple }

// partition groups rows by a key, and keeps their order within each group.
func partition[R any, K comparable](rows []R, key func(R) K) map[K][]R {
	keys := make([]K, len(rows))
	same := true
	for i, r := range rows {
		keys[i] = key(r)
		same = same && keys[i] == keys[0]
	}
	if same && len(rows) > 0 {
		return map[K][]R{keys[0]: rows}
	}
	parts := map[K][]R{}
	for i, r := range rows {
		parts[keys[i]] = append(parts[keys[i]], r)
	}
	return parts
}

func byRelation[R pair](rows []R) map[int32][]R {
	return partition(rows, func(r R) int32 { return r.triple().Relation })
}
