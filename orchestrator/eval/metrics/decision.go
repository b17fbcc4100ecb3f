package metrics

import (
	"maps"
	"math"
)

// enoughRows is how many validation rows of each class a relation needs for a rule of its own,
// and how many it takes to overrule a model's own probabilities.
const enoughRows = 10

// Decision turns scores into verdicts and probabilities.
//
// It rests on validation rows alone. Within one relation, a higher score never gets a lower probability or a worse
// verdict. Relations are known by their numbers in the schema of those rows, so it holds for no other numbering.
type Decision struct {
	// Rule holds for the relations that have none of their own.
	Rule
	Relations map[int32]Rule `json:"relations,omitempty"`
}

// Rule is a cut and a calibration. Either is nil if nothing determines it.
type Rule struct {
	// Cut is the least score that is accepted.
	Cut         *float64     `json:"cut"`
	Calibration *Calibration `json:"calibration"`
}

// Decide finds the cut that is best for metric ("f1" or "accuracy") on the validation rows or, if
// metric is empty, the cut at a probability.
//
// Probabilities are calibrated on the validation rows. Logits are taken at their word if those are
// too few, or if the cut is a probability: that asks for the model's own. Without validation rows
// of both classes, logits are cut at one half, and other scores get no verdict and no probability.
func Decide(metric string, probability float64, valid Scored, logits bool) Decision {
	rows := descending(valid, Matched{})
	d := Decision{Rule: ruleFor(metric, probability, rows, logits)}
	relations := byRelation(rows)
	if len(relations) < 2 || (logits && metric == "") {
		return d
	}
	for relation, part := range relations {
		if smallerClass(part) < enoughRows {
			continue
		}
		if d.Relations == nil {
			d.Relations = map[int32]Rule{}
		}
		d.Relations[relation] = ruleFor(metric, probability, part, logits)
	}
	return d
}

func smallerClass(rows []row) float64 {
	positives, negatives := countClasses(rows)
	return min(positives, negatives)
}

func ruleFor(metric string, probability float64, rows []row, logits bool) Rule {
	var r Rule
	smaller := smallerClass(rows)
	switch {
	case logits && (metric == "" || smaller < enoughRows):
		r.Calibration = &Calibration{Slope: 1}
	case smaller > 0:
		r.Calibration = calibrate(rows, logits)
	default:
		return r
	}
	switch {
	case metric == "":
		r.Cut = new(r.Calibration.scoreAt(probability))
	case smaller > 0:
		r.Cut = new(bestCut(metric, rows))
	default:
		r.Cut = new(0.0)
	}
	return r
}

// bestCut lies halfway between two scores, or beyond them all. Of equally good cuts it is the highest.
func bestCut(metric string, rows []row) float64 {
	quality := (*confusion).f1
	if metric == Accuracy {
		quality = (*confusion).accuracy
	}
	var c confusion
	c[rejected][positive], c[rejected][negative] = countClasses(rows)
	cut, best, above := 0.0, -1.0, math.Inf(1)
	for l := range levels(rows) {
		if q := quality(&c); q > best {
			cut, best = min((above+l.score)/2, math.MaxFloat64), q
		}
		for class, weight := range l.weight {
			c[accepted][class] += weight
			c[rejected][class] -= weight
		}
		above = l.score
	}
	if quality(&c) > best {
		return -math.MaxFloat64
	}
	return cut
}

// RuleOf is the rule that holds for a relation.
func (d Decision) RuleOf(relation int32) Rule {
	if own, ok := d.Relations[relation]; ok {
		return own
	}
	return d.Rule
}

// AtRatio is the same decision with a relation's probabilities moved, by Bayes' rule, to another number of negatives
// for each positive. It is d itself if that relation's own number is not known.
func (d Decision) AtRatio(relation int32, ratio float64) Decision {
	rule := d.RuleOf(relation)
	if rule.Calibration == nil || rule.Calibration.Ratio == 0 {
		return d
	}
	moved := *rule.Calibration
	moved.Intercept += math.Log(moved.Ratio / ratio)
	moved.Ratio = ratio
	return d.with(relation, &moved)
}

func (d Decision) with(relation int32, c *Calibration) Decision {
	relations := map[int32]Rule{}
	maps.Copy(relations, d.Relations)
	relations[relation] = Rule{d.RuleOf(relation).Cut, c}
	return Decision{d.Rule, relations}
}

// Probability is the chance that a pair with this score is a link, at the class ratio that
// [Calibration.Ratio] names. It rises with the score, and is NaN if there is no calibration.
func (d Decision) Probability(relation int32, score float32) float64 {
	c := d.RuleOf(relation).Calibration
	if c == nil {
		return math.NaN()
	}
	return sigmoid(c.logit(float64(finite(score))))
}

// Accepts reports whether a pair with this score is called a link. Without a cut, none is.
func (d Decision) Accepts(relation int32, score float32) bool {
	cut := d.RuleOf(relation).Cut
	return cut != nil && float64(finite(score)) >= *cut
}

// judge gives each row its verdict, if there is a cut.
func (d Decision) judge(rows []row) []row {
	if d.Cut == nil {
		return rows
	}
	for i := range rows {
		rows[i].verdict = rejected
		if d.Accepts(rows[i].Relation, rows[i].score) {
			rows[i].verdict = accepted
		}
	}
	return rows
}
