package predict

import (
	"math"
	"slices"

	"github.com/linklab/linklab/internal/problem"
)

// widestShareError is the standard error beyond which an estimate of the share of false edges is no guide.
const widestShareError = 0.1

func askForKeep(cause string) error {
	return problem.New("how many of the edges are false? %s; "+
		"say how many stay, as in --keep 0.95 if about 1 in 20 is false", cause)
}

// CheckCut refuses to clean where the share of false edges is neither stated nor to be estimated.
// Made false edges say what false ones look like, but not how many the graph has.
func (d Domain) CheckCut(cut Cut) error {
	if cut == (Cut{}) && !slices.Contains(d.Labels.Labels, 0) {
		return askForKeep("Without edges labelled false in dataset.labels, nothing tells")
	}
	return nil
}

// falseShare estimates the share of false ones among some unlabelled edges. Their mean probability
// lies between those of the true and of the false validation edges, in proportion to that share.
// So the labelled edges need not have the graph's own ratio of the classes.
func (p *Predictor) falseShare(open []*EdgeDecision) (float64, error) {
	if p.Labelled == nil {
		return 0, askForKeep("There are too few validation rows to estimate that from (protocol.split.valid)")
	}
	ofFalse, ofTrue := p.Labelled[0], p.Labelled[1]
	var unlabelled float64
	for _, r := range open {
		unlabelled += float64(r.Probability) / float64(len(open))
	}
	gap := ofTrue.Mean - ofFalse.Mean
	share := min(max((ofTrue.Mean-unlabelled)/gap, 0), 1)
	spread := math.Sqrt(share*share*ofFalse.Variance + (1-share)*(1-share)*ofTrue.Variance)
	if !(gap > 0 && spread/gap <= widestShareError) {
		return 0, askForKeep(p.Name + " tells the labelled edges apart too poorly to estimate that")
	}
	return share, nil
}
