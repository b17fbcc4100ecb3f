package rules

// aggregation turns the rules that fire for a pair into its score.
type aggregation struct {
	Smoothing float32 `json:"smoothing"`
	// Weights multiply the confidences of each kind of rule. None is above 1.
	Weights [kinds]float32 `json:"weights"`
	// Discount multiplies the second best confidence once, the third twice, and so on. Rules that fire together
	// mostly say the same, which a plain noisy-or would count again and again.
	Discount float32 `json:"discount"`
	// Frequency is the weight of the two nodes' shares of the relation's edges.
	Frequency float32 `json:"frequency"`
}

// The values of the param aggregation.
const (
	chosen  = "auto"
	maximum = "max"
	noisyOr = "noisy-or"
)

// breaksTies is a discount under which further rules only order the pairs whose best rules are about as good.
const breaksTies = 0.01

func (p *Params) defaultAggregation() aggregation {
	g := aggregation{
		Smoothing: float32(p.Smoothing), Weights: [...]float32{direct: 1, closed: 1, constant: 1, dangling: 0.1},
		Discount: 0.6, Frequency: 0.01,
	}
	if p.Aggregation == maximum {
		g.Discount = breaksTies
	}
	return g
}

func (g *aggregation) weigh(v vote) float32 { return g.Weights[v.kind] * v.confidence(g.Smoothing) }

// combine is the noisy-or of the discounted confidences. The conversions keep each product from being fused with a sum.
func (g *aggregation) combine(t *tally) (score float32) {
	factor := float32(1)
	for _, confidence := range t.best[:min(t.count, mostVotes)] {
		score += float32((1 - score) * factor * confidence)
		factor *= g.Discount
	}
	return score
}

// mostVotes is how many of a pair's best rules count.
const mostVotes = 15

// A tally has the highest confidences among the rules that fired, in falling order, and the number of all.
type tally struct {
	count int32
	best  [mostVotes]float32
}

func (t *tally) add(confidence float32) {
	t.count++
	if confidence > t.best[mostVotes-1] {
		t.insert(confidence)
	}
}

func (t *tally) insert(confidence float32) {
	at := mostVotes - 1
	for ; at > 0 && t.best[at-1] < confidence; at-- {
		t.best[at] = t.best[at-1]
	}
	t.best[at] = confidence
}
