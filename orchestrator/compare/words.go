package compare

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/record"
)

// Missing stands for an undefined value.
const Missing = "-"

// Value writes the value of an axis.
func Value(value any) string {
	if s, ok := value.(string); ok {
		return s
	}
	return strings.Trim(text.JSON(value), `"`)
}

// Setting writes a condition, or a candidate's params.
func Setting(values map[string]any) string {
	var parts []string
	for _, key := range slices.Sorted(maps.Keys(values)) {
		parts = append(parts, key+" = "+Value(values[key]))
	}
	return strings.Join(parts, ", ")
}

// ShortSetting is [Setting] with [ShortKeys].
func ShortSetting(values map[string]any) string {
	var parts []string
	names := ShortKeys(values)
	for _, key := range slices.Sorted(maps.Keys(values)) {
		parts = append(parts, names[key]+"="+Value(values[key]))
	}
	return strings.Join(parts, " ")
}

// ShortKeys cuts each key of a setting down to the end that tells it from the others.
func ShortKeys(values map[string]any) map[string]string {
	last := func(key string) string { return key[strings.LastIndexByte(key, '.')+1:] }
	uses, names := map[string]int{}, map[string]string{}
	for key := range values {
		uses[last(key)]++
	}
	for key := range values {
		names[key] = last(key)
		if uses[last(key)] > 1 {
			names[key] = strings.Replace(strings.TrimPrefix(key, "extractor."), "params.", "", 1)
		}
	}
	return names
}

// AxisWords says what values an axis takes, and when.
func AxisWords(a record.Axis) string {
	words := listOf(a.Values, ", ")
	if a.Values == nil {
		words = listOf([]any{a.Min, a.Max}, " to ")
	}
	if a.Log {
		words += ", log scale"
	}
	for _, key := range slices.Sorted(maps.Keys(a.When)) {
		words += fmt.Sprintf("; when %s is %s", key, listOf(a.When[key], " or "))
	}
	return words
}

func listOf(values []any, separator string) string {
	words := make([]string, len(values))
	for i, value := range values {
		words[i] = Value(value)
	}
	return strings.Join(words, separator)
}

// MetricTitle is a metric as papers write it.
func MetricTitle(metric string) string { return cmp.Or(metrics.Describe(metric).Title, metric) }

// Figure writes a value of a metric.
func Figure(metric string, n metrics.Number) string {
	switch {
	case !n.Defined():
		return Missing
	case metrics.Describe(metric).IsRank:
		return fmt.Sprintf("%.1f", n)
	}
	return fmt.Sprintf("%.3f", n)
}

// Signed writes a difference in a metric.
func Signed(metric string, n metrics.Number) string {
	if n > 0 {
		return "+" + Figure(metric, n)
	}
	return Figure(metric, n)
}

// PlusMinus writes a mean and the margin of its interval, on the side that no bound cuts short.
func PlusMinus(metric string, e metrics.Estimate) string {
	if e.CI95 == nil {
		return Figure(metric, e.Mean)
	}
	return Figure(metric, e.Mean) + " ±" + Figure(metric, max(e.Mean-e.CI95[0], e.CI95[1]-e.Mean))
}

// Percent writes a share.
func Percent(share metrics.Number) string {
	if !share.Defined() {
		return Missing
	}
	return fmt.Sprintf("%.0f%%", 100*share)
}

// PValue writes a p-value.
func PValue(p metrics.Number) string {
	if p < 0.001 {
		return "<0.001"
	}
	return Figure("p", p)
}

// Duration writes a time to the precision that a comparison needs.
func Duration(seconds float64) string {
	switch {
	case seconds < 9.95:
		return fmt.Sprintf("%.1fs", seconds)
	case seconds < 120:
		return fmt.Sprintf("%.0fs", seconds)
	case seconds < 7200:
		return fmt.Sprintf("%.0fmin", seconds/60)
	}
	return fmt.Sprintf("%.1fh", seconds/3600)
}

// Choice writes the params that won most often on validation data, and how often if not always.
func (e *Entry) Choice() string {
	wins, winner := map[string]int{}, ""
	for _, params := range e.Chosen {
		setting := ShortSetting(params)
		if setting == "" && e.Search != nil {
			setting = "defaults"
		}
		wins[setting]++
		if wins[setting] > wins[winner] {
			winner = setting
		}
	}
	if len(wins) < 2 {
		return winner
	}
	return fmt.Sprintf("%s (%d/%d)", winner, wins[winner], len(e.Chosen))
}

func rounded(x float64) int { return int(math.Round(x)) }
