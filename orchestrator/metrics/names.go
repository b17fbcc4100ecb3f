package metrics

import (
	"math"
	"slices"

	"github.com/linklab/linklab/orchestrator/protocol"
)

// The metrics of a classification.
const (
	AUROC         = "auroc"
	MatchedAUROC  = "matched_auroc"
	AUPRC         = "auprc"
	Precision     = "precision"
	Recall        = "recall"
	F1            = "f1"
	Accuracy      = "accuracy"
	MacroAUROC    = macro + AUROC
	MacroAUPRC    = macro + AUPRC
	MacroF1       = macro + F1
	MacroAccuracy = macro + Accuracy
)

// The metrics of a ranking.
const (
	MR          = "mr"
	MRR         = "mrr"
	Hits1       = "hits1"
	Hits3       = "hits3"
	Hits10      = "hits10"
	MacroMRR    = macro + MRR
	MacroHits10 = macro + Hits10
)

// macro starts the name of a mean over relations. All other metrics pool the rows.
const macro = "macro_"

// Undefined is the value of a metric that the rows do not determine.
func Undefined() Number { return Number(math.NaN()) }

// Defined reports whether n has a value.
func (n Number) Defined() bool { return !math.IsNaN(float64(n)) }

// Names lists the metrics that validation rows give for a task, and that a sweep can select on.
func Names(task protocol.Task) []string {
	if task == protocol.Rank {
		return []string{MRR, MR, Hits1, Hits3, Hits10, MacroMRR, MacroHits10}
	}
	return []string{AUPRC, AUROC, Precision, Recall, F1, Accuracy, MacroAUROC, MacroAUPRC, MacroF1, MacroAccuracy}
}

// TestNames lists the metrics that test rows give for a task.
func TestNames(task protocol.Task) []string {
	if task == protocol.Rank {
		return Names(task)
	}
	return slices.Insert(Names(task), 2, MatchedAUROC)
}

// Better reports whether a is strictly better than b. Any value is better than an undefined one.
func Better(metric string, a, b Number) bool {
	switch {
	case !b.Defined():
		return a.Defined()
	case metric == MR:
		return a < b
	}
	return a > b
}

// bounds are the least and the greatest value of a metric.
func bounds(metric string) (low, high Number) {
	if metric == MR {
		return 1, Number(math.Inf(1))
	}
	if metric == Positives || metric == Negatives {
		return 0, Number(math.Inf(1))
	}
	return 0, 1
}
