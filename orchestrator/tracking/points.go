package tracking

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"
)

// missingMetrics stamps points with the run's start, so that sending them again adds nothing. Only
// a figure that has changed, as when a failed candidate now wins, is stamped as newer.
func missingMetrics(r *run, e *entry) []metric {
	latest := map[string]any{}
	for _, point := range r.Data.Metrics {
		latest[point.Key] = point.Value
	}
	var points []metric
	for _, key := range slices.SortedFunc(maps.Keys(e.Figures), meansFirst) {
		if present, found := latest[key]; !found {
			points = append(points, metric{key, e.Figures[key], r.Info.Started, 0})
		} else if present != any(e.Figures[key]) {
			points = append(points, metric{key, e.Figures[key], time.Now().UnixMilli(), 0})
		}
	}
	for key, value := range e.seconds {
		if latest[key] == nil {
			points = append(points, metric{key, value, r.Info.Started, 0})
		}
	}
	for _, point := range e.Series {
		point.Timestamp = r.Info.Started
		points = append(points, point)
	}
	return points
}

// meansFirst orders keys for MLflow's page of a run, which lists them as they were logged.
func meansFirst(a, b string) int {
	return cmp.Or(cmp.Compare(strings.Count(a, "/"), strings.Count(b, "/")), cmp.Compare(a, b))
}
