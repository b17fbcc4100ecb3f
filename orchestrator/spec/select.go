package spec

import (
	"reflect"
	"slices"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/protocol"
)

// metric is the validation metric that picks among a method's candidates.
func (l *loader) metric(m *method, config protocol.Config) string {
	if m.metric == nil || !m.selects() {
		return metrics.Leading(config)
	}
	name, valid := m.metric.text, metrics.Names(config.Task)
	kind, _ := protocol.ParseMetric(name)
	ranks := config.Task != protocol.Denoise
	if slices.Contains(valid, name) || kind != "" && ranks {
		return name
	}
	message := problem.Unknown("validation metric", name, append(valid, "none"))
	if ranks {
		message += "; or give " + protocol.MetricForms
	}
	l.add(m.metric.problem("sweep.select", "for the task %s, %s", config.Task, message))
	return name
}

// addSelected makes a metric that one study selects on a test metric of all that have its protocol.
func addSelected(studies []Study) {
	var selecting []Study
	for _, study := range studies {
		c := study.Protocol
		if study.Select != metrics.Leading(c) && !slices.Contains(metrics.Names(c.Task), study.Select) {
			selecting = append(selecting, study)
		}
	}
	for i, study := range studies {
		for _, other := range selecting {
			names := studies[i].Protocol.Metrics
			if !slices.Contains(names, other.Select) && reflect.DeepEqual(other.Protocol, study.Protocol) {
				studies[i].Protocol.Metrics = append(slices.Clip(names), other.Select)
			}
		}
	}
}
