package metrics

import (
	"slices"

	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/plugins/sdk/graph"
)

// Sample is a method's test rows on one split, with what each row does to each metric.
type Sample struct {
	// influence has, for each metric and row, how much the metric falls without the row. Rows keep
	// their stored order, with the matched negatives last, so two methods' rows are paired.
	influence map[string][]float32
	clusters  *clusters
	// size is that of the smaller class.
	size int
	// designEffect is the factor by which shared nodes raise the variance of AUROC.
	designEffect float64
	// more serve the metrics that a protocol adds.
	more []*Sample
}

// SampleOfScores is the sample of a classification on a split that held out whole units.
func SampleOfScores(test Scored, matched Matched, d Decision, unit protocol.Unit) *Sample {
	rows := d.judge(descending(test, matched))
	// A node's sum over the unlisted negatives enters as one negative, a self-loop.
	nodes := test.Sums.Nodes
	class := slices.Concat(test.Labels, make([]uint8, len(nodes)), slices.Repeat([]uint8{matchedNegative}, matched.Len()))
	heads, tails := slices.Concat(test.Head, nodes, matched.Head), slices.Concat(test.Tail, nodes, matched.Tail)
	s := &Sample{
		influence: classification.influences(rows, len(rows)), clusters: newClusters(heads, tails, class, unit),
		size: int(smallerClass(rows)),
	}
	for name, influence := range s.influence {
		sums := make([]float32, len(nodes))
		copy(sums, test.Sums.Influence[name])
		s.influence[name] = slices.Concat(influence[:test.Len()], sums)
		if name == MatchedAUROC {
			s.influence[name] = append(s.influence[name], influence[test.Len()+len(test.Unlisted):]...)
		}
	}
	s.findDesignEffect()
	return s
}

func (s *Sample) findDesignEffect() {
	clustered, _ := s.clusters.variance(s.influence[AUROC])
	independent, _ := s.clusters.ofRows(s.influence[AUROC])
	s.designEffect = 1
	if independent > 0 {
		s.designEffect = max(clustered/independent, 1)
	}
}

// Group has the nodes of a group vary together, as the split held them out. GroupOf gives a node the one that stands
// for its group. It reports whether the test positives have several groups, of which one has several nodes.
func (s *Sample) Group(groupOf map[int32]int32) (merged bool) {
	for _, other := range s.more {
		other.Group(groupOf)
	}
	s.clusters, merged = s.clusters.grouped(groupOf)
	s.findDesignEffect()
	return merged
}

// SampleOfRanks is the sample of a ranking. A triple is one row, with both its ranks.
func SampleOfRanks(r Ranked, unit protocol.Unit) *Sample { return sampleOfAnswers(ranking, r, unit) }

func sampleOfAnswers(s scoring[answer], r Ranked, unit protocol.Unit) *Sample {
	class := slices.Repeat([]uint8{positive}, r.Len())
	influence := s.influences(r.answers(), r.Len())
	return &Sample{influence: influence, clusters: newClusters(r.Head, r.Tail, class, unit), size: r.Len()}
}

// ColdNodes is the number of held-out heads, tails or groups that have test positives, or 0 in a split of another kind.
func (s *Sample) ColdNodes() int { return s.clusters.held }

// Infer gives the error of a metric's mean over seeds, of which the sample is one.
func (s *Sample) Infer(metric string, seeds []Number) Inference {
	s = s.serving(metric)
	return s.infer(s.influence[metric], seeds)
}

// InferDifference is [Sample.Infer] for the difference to another method on the same rows.
func (s *Sample) InferDifference(other *Sample, metric string, seeds []Number) Inference {
	s, other = s.serving(metric), other.serving(metric)
	influence, others := slices.Clone(s.influence[metric]), other.influence[metric]
	if len(influence) != len(others) {
		return Inference{Mean: Mean(seeds)}
	}
	for i := range influence {
		influence[i] -= others[i]
	}
	return s.infer(influence, seeds)
}

// infer adds the variances of the rows and of the seeds, with Satterthwaite's degrees of freedom.
func (s *Sample) infer(influence []float32, values []Number) Inference {
	seeds := OverSplits(values, 0)
	if len(influence) == 0 || s.size < 2 || !seeds.Mean.Defined() {
		return Inference{Mean: seeds.Mean}
	}
	variance, freedom := s.clusters.variance(influence)
	freedom = min(freedom, float64(s.size-1))
	if seeds.variance > 0 && freedom > 0 {
		total := variance + seeds.variance
		variance, freedom = total, total*total/(variance*variance/freedom+seeds.variance*seeds.variance/seeds.freedom)
	}
	return Inference{Mean: seeds.Mean, variance: variance, freedom: freedom}.On(float64(s.size))
}

// influences gives each metric's influences by the rows' places. That of a bin is that of one of its pairs.
func (s scoring[R]) influences(rows []R, places int) map[string][]float32 {
	class, count := make([]uint8, places), make([]float64, places)
	for _, r := range rows {
		class[r.position()], count[r.position()] = r.members()
	}
	all := map[string][]float32{}
	relations, scratch := inOrder(byRelation(rows)), make([]float64, len(rows))
	for _, m := range s.measures {
		parts, formula := [][]R{rows}, m.formula
		if m.MeanOf != "" {
			parts, formula = relations, s.formulaOf(m.MeanOf)
		}
		sum, defined := make([]float64, len(class)), 0.0
		for _, part := range parts {
			own := scratch[:len(part)]
			clear(own)
			if !Number(formula(part, own)).Defined() {
				continue
			}
			defined++
			for i, r := range part {
				sum[r.position()] += own[i]
			}
		}
		if defined > 0 {
			all[m.Name] = centred(sum, class, count, 1/defined)
		}
	}
	return all
}

// centred takes away each class's mean, since the protocol fixes the ratio of the classes.
func centred(influence []float64, class []uint8, count []float64, scale float64) []float32 {
	var sums, counts [classes]float64
	for i, x := range influence {
		sums[class[i]] += x * count[i]
		counts[class[i]] += count[i]
	}
	result := make([]float32, len(influence))
	for i, x := range influence {
		result[i] = float32(scale * (x - sums[class[i]]/counts[class[i]]))
	}
	return result
}

// pair is a row of a classification or of a ranking.
type pair interface {
	triple() graph.Triple
	// position is the row's place among the stored rows.
	position() int32
	// members gives the class and the number of the pairs that the row stands for.
	members() (class uint8, count float64)
}
