package metrics

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/linklab/linklab/plugins/sdk/graph"
)

// Among all pairs, scores are uniform on [0, 1), and the chance of a link is known: it rises steeply, and then stays at
// one half. Negatives are drawn from all pairs, as those of a final model are.
func TestSearchProbabilitiesHoldAtTheTop(t *testing.T) {
	chance := func(score float64) float64 { return min(0.5, 0.5*math.Exp(60*(score-0.99))) }
	const prior = 0.5*0.01 + 0.5/60
	rng := rand.New(rand.NewPCG(1, 2))
	var rows Scored
	add := func(score float64, label uint8) {
		rows.Append(graph.Triple{Head: int32(rows.Len())})
		rows.Labels = append(rows.Labels, label)
		rows.Scores = append(rows.Scores, float32(score))
	}
	for range 100_000 {
		add(rng.Float64(), 0)
	}
	for range 400_000 {
		if score := rng.Float64(); rng.Float64() < chance(score) {
			add(score, 1)
		}
	}
	d := DecideForSearch(F1, rows, true).AtPrior(0, (1-prior)/prior)
	for _, score := range []float64{0.93, 0.96, 0.98, 0.993, 0.997} {
		if got, want := d.Probability(0, float32(score)), chance(score); math.Abs(got-want) > 0.25*want {
			t.Errorf("the score %v has the probability %.3f, want %.3f", score, got, want)
		}
	}
}

func TestFewRowsClaimNoMoreThanTheyShow(t *testing.T) {
	var rows Scored
	for i := range 1030 {
		rows.Append(graph.Triple{Head: int32(i)})
		rows.Labels, rows.Scores = append(rows.Labels, uint8(i/1000)), append(rows.Scores, float32(i))
	}
	// All 30 positives lie above the 1,000 negatives, but those are a sample of ten million pairs with 100 links.
	d := DecideForSearch(F1, rows, true).AtPrior(0, 100_000)
	if low, high := d.Probability(0, 500), d.Probability(0, 1e6); !(low < high && high <= 0.001) {
		t.Errorf("the probabilities go from %v to %v", low, high)
	}
}
