package report

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/linklab/linklab/orchestrator/compare"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/record"
)

// param is a key that varies among a method's trials.
type param struct {
	key, name string
	numeric   bool
	// importance is NaN where the trials are too few.
	importance float64
}

// paramsOf lists what varies, the most important first.
func paramsOf(repeats [][]record.Trial, metric string) (params []param) {
	var ranks []float64
	for _, trials := range repeats {
		ranks = append(ranks, trialRanks(trials, metric)...)
	}
	trials, keys := slices.Concat(repeats...), map[string]any{}
	for _, t := range trials {
		maps.Copy(keys, t.Params)
	}
	names := compare.ShortKeys(keys)
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		var values []any
		var outcomes []float64
		for i, t := range trials {
			if value := t.Params[key]; value != nil {
				values, outcomes = append(values, value), append(outcomes, ranks[i])
			}
		}
		if !slices.ContainsFunc(values, func(v any) bool { return compare.Value(v) != compare.Value(values[0]) }) {
			continue
		}
		numeric := allNumbers(values)
		params = append(params, param{key, names[key], numeric, explained(groupsOf(values, numeric), outcomes)})
	}
	slices.SortStableFunc(params, func(a, b param) int { return cmp.Compare(b.importance, a.importance) })
	return params
}

// trialRanks places the trials of one repeat between 0 and 1: by how far halving let them go, and then by their figure.
// On ranks, one trial that diverged does not decide everything.
func trialRanks(trials []record.Trial, metric string) []float64 {
	direction := 1.0
	if metrics.Better(metric, 1, 2) {
		direction = -1
	}
	reached := func(t record.Trial) float64 {
		if t.State == record.Failed {
			return 0
		}
		return t.Budget
	}
	order := func(a, b record.Trial) int {
		return cmp.Or(cmp.Compare(reached(a), reached(b)),
			cmp.Compare(direction*valueOf(a, metric), direction*valueOf(b, metric)))
	}
	sorted := slices.SortedFunc(slices.Values(trials), order)
	ranks := make([]float64, len(trials))
	for i, t := range trials {
		below, _ := slices.BinarySearchFunc(sorted, t, order)
		upTo, _ := slices.BinarySearchFunc(sorted, t, func(a, b record.Trial) int { return cmp.Or(order(a, b), -1) })
		ranks[i] = float64(below+upTo) / float64(2*len(trials))
	}
	return ranks
}

// groupsOf names each value's group. Many different numbers are grouped by their quantiles.
func groupsOf(values []any, numeric bool) []string {
	groups := make([]string, len(values))
	for i, value := range values {
		groups[i] = compare.Value(value)
	}
	most := min(max(int(math.Sqrt(float64(len(values)))), 3), 5)
	if !numeric || len(slices.Compact(slices.Sorted(slices.Values(groups)))) <= most {
		return groups
	}
	sorted := slices.SortedFunc(slices.Values(values), byNumber)
	for i, value := range values {
		below, _ := slices.BinarySearchFunc(sorted, value, byNumber)
		groups[i] = compare.Value(below * most / len(values))
	}
	return groups
}

// explained is the share of the outcomes' variance that lies between their groups, less what chance gives (ε²).
func explained(groups []string, outcomes []float64) float64 {
	members := map[string][]float64{}
	for i, group := range groups {
		members[group] = append(members[group], outcomes[i])
	}
	freedom := len(outcomes) - len(members)
	if freedom < len(members) {
		return math.NaN()
	}
	var within float64
	for _, group := range slices.Sorted(maps.Keys(members)) {
		within += stat.PopVariance(members[group], nil) * float64(len(members[group]))
	}
	variance := stat.Variance(outcomes, nil)
	if variance == 0 {
		return 0
	}
	return max(1-within/float64(freedom)/variance, 0)
}
