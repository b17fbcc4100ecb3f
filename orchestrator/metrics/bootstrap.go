package metrics

import "math/rand/v2"

// Replicates holds each metric's value on each resample of the test rows. Resamples depend on the
// number of rows alone, so two methods' replicates on the same rows are paired.
type Replicates map[string][]Number

// ResampleScores draws the rows of each class with replacement.
func ResampleScores(test Scored, matched Matched, d Decision) Replicates {
	rows := d.judge(descending(test, matched))
	positives, negatives := countClasses(rows)
	sizes := []int{negative: int(negatives), positive: int(positives), matchedNegative: matched.Len()}
	return classification.resample(rows, test.Len(), sizes, func(rows []row, draws [][]int32) {
		for i := range rows {
			rows[i].weight = draws[rows[i].class][rows[i].place]
		}
	})
}

// ResampleRanks draws triples with replacement, each with both its ranks.
func ResampleRanks(r Ranked) Replicates {
	return ranking.resample(r.queries(), r.Len(), []int{r.Len()}, func(queries []query, draws [][]int32) {
		for i := range queries {
			queries[i].weight = draws[0][queries[i].place]
		}
	})
}

// resamples falls as the rows grow. Only a variance is taken from the replicates, and 100 of them
// give a standard error within 7%, which the interval's degrees of freedom allow for.
func resamples(rows int) int { return min(max(1_000_000/max(rows, 1), 100), 1000) }

// resample reweighs the rows in place, so that each resample costs one pass and no sort.
// Draws says, for each stratum, how often each of its rows was drawn.
func (t task[R]) resample(rows []R, count int, strata []int, reweigh func(rows []R, draws [][]int32)) Replicates {
	relations := inOrder(byRelation(rows))
	draws := make([][]int32, len(strata))
	for stratum, size := range strata {
		draws[stratum] = make([]int32, size)
	}
	replicates := Replicates{}
	for resample := range resamples(count) {
		for stratum, counts := range draws {
			draw(counts, uint64(resample), uint64(stratum))
		}
		reweigh(rows, draws)
		if len(relations) > 1 {
			for _, part := range relations {
				reweigh(part, draws)
			}
		}
		for name, value := range t.withMacros(rows, relations) {
			replicates[name] = append(replicates[name], value)
		}
	}
	return replicates
}

func draw(counts []int32, resample, stratum uint64) {
	const spread = 0x9e3779b97f4a7c15
	random := rand.NewPCG((resample+1)*spread, (stratum+1)*spread)
	clear(counts)
	for range counts {
		counts[(random.Uint64()>>32)*uint64(len(counts))>>32]++
	}
}
