package metrics

import "math"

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

// macro starts the name of a mean over relations.
const macro = "macro_"

// Undefined is the value of a metric that the rows do not determine.
func Undefined() Number { return Number(math.NaN()) }
