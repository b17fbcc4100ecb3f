package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/compare"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
)

// mostRanked bounds the methods and the datasets of a plot of ranks. The table has them all.
const mostRanked = 16

func (b *builder) datasets() chapter {
	c := chapter{ID: "datasets", Title: "Across datasets", Lead: "Rank 1 is the best mean on a dataset's test rows."}
	for i, benchmark := range b.benchmarks {
		part := block{
			Title:  compare.Setting(benchmark.Condition),
			Tables: []table{{Caption: benchmark.Caption(), Table: benchmark.Table(), Wide: true}},
			Notes:  benchmark.Legend(compare.Best.Mark()),
		}
		if i < mostConditions && len(benchmark.Ranked()) > 0 {
			part.Figures = append(b.meanRanks(benchmark), ranksByDataset(benchmark))
		}
		c.Blocks = append(c.Blocks, part)
	}
	return c
}

// meanRanks draws half the critical difference to each side, so that methods differ where their lines do not overlap.
func (b *builder) meanRanks(benchmark *compare.Benchmark) []figure {
	axis := "mean rank"
	if benchmark.MethodsDiffer() {
		axis += "; lines that are apart differ"
	}
	var rows []intervalRow
	for _, row := range first(benchmark.Ranked(), mostRanked) {
		rank := metrics.Estimate{Mean: row.MeanRank}
		if benchmark.MethodsDiffer() {
			half := benchmark.Friedman.CriticalDifference / 2
			last := metrics.Number(len(benchmark.Ranked()))
			rank.CI95 = &[2]metrics.Number{max(row.MeanRank-half, 1), min(row.MeanRank+half, last)}
		}
		rows = append(rows, intervalRow{row.Method, b.seriesOf(row.Entry()).pen, rank})
	}
	return intervalPlot("Mean rank", axis, rows)
}

func ranksByDataset(benchmark *compare.Benchmark) figure {
	h := heatMap{x: sweepAxis{key: "dataset"}, y: sweepAxis{key: "method"}, metric: metrics.MR, byDataset: true}
	var columns []int
	for i, column := range benchmark.Columns {
		if column.Ranked && len(columns) < mostRanked {
			columns, h.x.levels = append(columns, i), append(h.x.levels, column.Label)
		}
	}
	for _, row := range slices.Backward(first(benchmark.Ranked(), mostRanked)) {
		var ranks []metrics.Number
		for _, i := range columns {
			ranks = append(ranks, row.Cells[i].Rank)
		}
		h.y.levels, h.cells = append(h.y.levels, row.Method), append(h.cells, ranks)
	}
	return h.figure("Rank on each dataset")
}

// answerOfRanks opens the report of a benchmark in which every method has a mean rank.
func answerOfRanks(benchmark *compare.Benchmark) answer {
	var leaders []string
	best, wins := benchmark.Methods[0], 0
	for _, row := range benchmark.Methods {
		if row.MeanRank == best.MeanRank {
			leaders = append(leaders, row.Method)
		}
	}
	for _, cell := range best.Cells {
		if cell != nil && cell.Best {
			wins++
		}
	}
	verb, datasets := "has", text.Count(len(benchmark.Columns), "dataset")
	if len(leaders) > 1 {
		verb = "share"
	}
	differ := tile{"Do the methods differ?", "Not shown", strings.Join(benchmark.RankTests(), " ")}
	if benchmark.MethodsDiffer() {
		differ.Value = "Yes"
	}
	return answer{
		Headline: fmt.Sprintf("%s %s the best mean rank on %s", listed(leaders), verb, datasets),
		Tiles: []tile{{
			Label: "Mean rank of " + best.Method, Value: fmt.Sprintf("%.2f", best.MeanRank),
			Detail: fmt.Sprintf("Among %s. It has the best mean on %d of %s.",
				text.Count(len(benchmark.Methods), "method"), wins, datasets),
		}, differ},
	}
}
