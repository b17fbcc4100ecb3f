package metrics

import (
	"math"
	"slices"

	"github.com/linklab/linklab/orchestrator/protocol"
)

// The metrics of a classification, in the order in which they are listed. The first is the default choice.
var classMetrics = []measure[row]{
	{Metric{Name: AUPRC, Title: "AUPRC"}, averagePrecision},
	{Metric{Name: AUROC, Title: "AUROC"}, aurocAgainst(negative)},
	{Metric{Name: MatchedAUROC, Title: "matched AUROC"}, aurocAgainst(matchedNegative)},
	{Metric{Name: Precision}, atThreshold((*confusion).precision)},
	{Metric{Name: Recall}, atThreshold((*confusion).recall)},
	{Metric{Name: F1, Title: "F1"}, atThreshold((*confusion).f1)},
	{Metric{Name: Accuracy}, atThreshold((*confusion).accuracy)},
	{Metric: Metric{Name: MacroAUROC, Title: "macro AUROC", MeanOf: AUROC}},
	{Metric: Metric{Name: MacroAUPRC, Title: "macro AUPRC", MeanOf: AUPRC}},
	{Metric: Metric{Name: MacroF1, Title: "macro F1", MeanOf: F1}},
	{Metric: Metric{Name: MacroAccuracy, Title: "macro accuracy", MeanOf: Accuracy}},
}

// The metrics of a ranking, likewise.
var rankMetrics = []measure[answer]{
	{Metric{Name: MRR, Title: "MRR"}, meanOf(func(a answer) float64 { return 1 / a.rank })},
	{Metric{Name: MR, Title: "mean rank", IsRank: true}, meanOf(func(a answer) float64 { return a.rank })},
	{Metric{Name: Hits1, Title: "hits@1"}, hits(1)},
	{Metric{Name: Hits3, Title: "hits@3"}, hits(3)},
	{Metric{Name: Hits10, Title: "hits@10"}, hits(10)},
	{Metric: Metric{Name: MacroMRR, Title: "macro MRR", MeanOf: MRR}},
	{Metric: Metric{Name: MacroHits10, Title: "macro hits@10", MeanOf: Hits10}},
}

var tasks = map[protocol.Task]Task{
	protocol.Classify: classifying("to tell true pairs from false ones"),
	protocol.Denoise:  classifying("to tell the graph's true edges from its false ones"),
	protocol.Rank: {
		Goal: "to rank the candidates for an end of a held-out edge", Ranks: true, Metrics: described(rankMetrics),
		Headline: []string{MRR, Hits10, MR}, Compared: []string{MRR, Hits1, Hits3, Hits10, MR},
	},
}

func classifying(goal string) Task {
	return Task{
		Goal: goal, Metrics: described(classMetrics),
		Headline: []string{AUPRC, AUROC, MatchedAUROC}, Compared: []string{AUPRC, AUROC, MatchedAUROC, F1, Accuracy},
	}
}

// Task says how the answers to a question are measured.
type Task struct {
	// Goal completes "The task was".
	Goal string
	// Ranks says that the test gives ranks of positives, and not scores of both classes.
	Ranks   bool
	Metrics []Metric
	// Headline names the metrics that a table shows, and Compared those whose differences are tested.
	Headline, Compared []string
}

// TaskOf describes a task. The empty one is classify.
func TaskOf(task protocol.Task) Task {
	if t, ok := tasks[task]; ok {
		return t
	}
	return tasks[protocol.Classify]
}

// Metric describes a metric. Unless it is a rank, it is a share from 0 to 1, and more is better.
type Metric struct {
	Name string
	// Title is the name as papers write it, where that differs.
	Title string
	// MeanOf, if set, is the metric of which this is the mean over relations. All others take all rows together.
	MeanOf string
	// IsRank says that it starts at 1 and has no upper bound, and that less is better.
	IsRank bool
	// OfQueries says that it is a mean over queries.
	OfQueries bool
}

// measure is a metric with its formula. A mean over relations has none of its own.
type measure[R any] struct {
	Metric
	formula formula[R]
}

// formula gives a metric's value on some rows. If influence is not nil, it is also filled with
// how much the value falls without each row.
type formula[R any] func(rows []R, influence []float64) float64

func described[R any](measures []measure[R]) []Metric {
	all := make([]Metric, len(measures))
	for i, m := range measures {
		all[i] = m.Metric
	}
	return all
}

// All lists the own metrics of every task.
func All() []Metric { return slices.Clone(all) }

var all = slices.Concat(described(classMetrics), described(rankMetrics))

// Describe finds a metric by its name. Of an unknown one, only the name is set.
func Describe(name string) Metric {
	if i := slices.IndexFunc(all, func(m Metric) bool { return m.Name == name }); i >= 0 {
		return all[i]
	}
	if m, ok := answerMeasure(name); ok {
		return m.Metric
	}
	if m, ok := queryMeasure(name); ok {
		return m.Metric
	}
	return Metric{Name: name}
}

// Names lists a task's own metrics.
func Names(task protocol.Task) []string { return TaskOf(task).Names() }

// Names lists the metrics.
func (t Task) Names() (names []string) {
	for _, m := range t.Metrics {
		names = append(names, m.Name)
	}
	return names
}

// Better reports whether a is strictly better than b. Any value is better than an undefined one.
func Better(metric string, a, b Number) bool {
	switch {
	case !b.Defined():
		return a.Defined()
	case Describe(metric).IsRank:
		return a < b
	}
	return a > b
}

// bounds are the least and the greatest value of a metric.
func bounds(metric string) (low, high Number) {
	if Describe(metric).IsRank {
		return 1, Number(math.Inf(1))
	}
	if metric == Positives || metric == Negatives {
		return 0, Number(math.Inf(1))
	}
	if metric == string(protocol.AdjustedMRR) {
		return -1, 1
	}
	return 0, 1
}
