package record

import (
	"slices"

	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/protocol"
)

// Scored reports whether the result has test metrics.
func (r *Result) Scored() bool { return r.Error == nil && len(r.Repeats) > 0 }

// IsRanking reports whether the result is measured by ranks.
func (r *Result) IsRanking() bool { return metrics.TaskOf(r.Protocol.Task).Ranks }

// Task says how the result is measured.
func (r *Result) Task() metrics.Task { return metrics.TaskOf(r.Protocol.Task).With(r.Protocol.Metrics) }

// Validation is the figure of a repeat's winner on the validation rows, or undefined if none was stored.
func (r *Result) Validation(repeat int, metric string) metrics.Number {
	if winner := r.Repeats[repeat].Candidate; winner < len(r.Candidates) {
		if values := r.Candidates[winner].Valid[metric].Values; repeat < len(values) {
			return values[repeat]
		}
	}
	return metrics.Undefined()
}

// OneSplit reports whether all repeats test on the same positives, so that their spread says
// nothing of the luck of the split.
func (r *Result) OneSplit() bool {
	return r.Protocol.Split.SameEachRepeat() ||
		!slices.ContainsFunc(r.Repeats, func(repeat Repeat) bool { return repeat.Rows != r.Repeats[0].Rows })
}

// MeanAudit is the mean over the repeats of a figure of their audits.
func (r *Result) MeanAudit(figure func(protocol.Audit) float64) float64 {
	figures := make([]metrics.Number, len(r.Repeats))
	for i, repeat := range r.Repeats {
		figures[i] = metrics.Number(figure(repeat.Audit))
	}
	return float64(metrics.Mean(figures))
}

// Total is the time of all stages.
func (s Seconds) Total() float64 { return s.Extract + s.Learn + s.Evaluate }
