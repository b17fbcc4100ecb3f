package compare

import (
	"cmp"
	"slices"

	"github.com/linklab/linklab/orchestrator/eval/metrics"
)

// A Friedman test needs this many datasets and methods. On fewer, its follow-up could hardly find a difference.
const (
	leastDatasets = 5
	leastMethods  = 3
)

// Ranked lists the methods that have a mean rank.
func (b *Benchmark) Ranked() []*Standing {
	return slices.DeleteFunc(slices.Clone(b.Methods), func(row *Standing) bool { return !row.MeanRank.Defined() })
}

// rank gives mean ranks to the methods that have a figure on each dataset on which methods can be compared. It leaves
// out a method rather than a dataset, since one that fails where it is weak would gain from that.
func (b *Benchmark) rank() {
	complete := slices.Clone(b.Methods)
	var columns []int
	for i, column := range b.Columns {
		if column.section.Best() != nil {
			columns = append(columns, i)
			lacks := func(row *Standing) bool { return !row.Cells[i].defined() || row.Cells[i].Unfinished }
			complete = slices.DeleteFunc(complete, lacks)
		}
	}
	if len(columns) < 2 || len(complete) < 2 {
		return
	}
	var ranks [][]float64
	sums := make([]float64, len(complete))
	for _, i := range columns {
		var means []metrics.Number
		for _, row := range complete {
			means = append(means, row.Cells[i].Mean)
		}
		own := metrics.RankMethods(b.Columns[i].Metric, means)
		for j, rank := range own {
			complete[j].Cells[i].Rank = metrics.Number(rank)
			sums[j] += rank
		}
		ranks = append(ranks, own)
		b.Columns[i].Ranked = true
	}
	for j, row := range complete {
		row.MeanRank = metrics.Number(sums[j] / float64(len(columns)))
	}
	slices.SortStableFunc(b.Methods, func(x, y *Standing) int {
		return cmp.Or(ahead(x.MeanRank.Defined(), y.MeanRank.Defined()), cmp.Compare(x.MeanRank, y.MeanRank))
	})
	if len(columns) >= leastDatasets && len(complete) >= leastMethods {
		b.Friedman = new(metrics.FriedmanTest(ranks))
	}
	if b.MethodsDiffer() {
		b.followUp()
	}
}

// MethodsDiffer reports whether a Friedman test shows that the methods do not all rank alike.
func (b *Benchmark) MethodsDiffer() bool { return b.Friedman != nil && b.Friedman.P < metrics.Alpha }

// followUp tests each mean rank against the reference's by Holm's method, or else against the best by Nemenyi's.
func (b *Benchmark) followUp() {
	ranked := b.Ranked()
	at := slices.IndexFunc(ranked, func(row *Standing) bool { return row.Method == b.Reference })
	if b.Reference == "" {
		for _, row := range ranked {
			switch gap := row.MeanRank - ranked[0].MeanRank; {
			case gap == 0:
				row.RankVerdict = Best
			case gap < b.Friedman.CriticalDifference:
				row.RankVerdict = Tied
			default:
				row.RankVerdict = Worse
			}
		}
	}
	if at < 0 {
		return
	}
	reference := ranked[at].MeanRank
	others := slices.Delete(ranked, at, at+1)
	var ps []metrics.Number
	for _, row := range others {
		ps = append(ps, b.Friedman.PairP(row.MeanRank-reference))
	}
	for i, p := range metrics.Holm(ps) {
		verdict := Worse
		if others[i].MeanRank < reference {
			verdict = Better
		}
		others[i].RankP, others[i].RankVerdict = p, ifSignificant(p, verdict)
	}
}
