package protocol

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/linklab/linklab/internal/testkit"
)

// A fifth of the links are lost at random. Where half of the nodes never had one, the estimate must be the links of
// the nodes that lost all theirs. Where a fifth of the nodes are new, and the others have too many links for chance to
// explain that, it must have their links too.
func TestTheLinksOfNodesWithoutAnyAreEstimated(t *testing.T) {
	for _, areNew := range []bool{false, true} {
		rng := rand.New(rand.NewPCG(1, 2))
		var c nodeCensus
		want := 0.0
		for node := range 100_000 {
			all, left := 1+int(2*rng.ExpFloat64()), 0
			if areNew {
				all += 3
			}
			for range all {
				left += min(rng.IntN(5), 1)
			}
			switch {
			case !areNew && node%2 == 0:
				all, left = 0, 0
			case areNew && node%5 == 0:
				left = 0
			}
			if left == 0 {
				c.without, want = c.without+1, want+float64(all)
				continue
			}
			c.linked, c.links = c.linked+1, c.links+float64(left)
			if left == 1 {
				c.single++
			}
			if left == 2 {
				c.double++
			}
		}
		// New nodes are taken to have as many links as the others are known to have, which lacks the lost ones.
		if areNew {
			want *= 1 - unknownShare
		}
		ofNew, lost := c.sharesOfLinks()
		if got := (ofNew + lost) * c.without * c.links / c.linked; math.Abs(got/want-1) > 0.03 {
			t.Errorf("with new nodes %v, the estimate is %.0f links, want %.0f", areNew, got, want)
		}
	}
}

func TestNodesWithoutALinkBringAColdPlanUnderARandomSplit(t *testing.T) {
	d := areas()
	config, err := configOf(t, "relations: [treats]").Resolve(d)
	testkit.Must(t, err)
	plans, err := config.ColdPlans(d)
	testkit.Must(t, err)
	last := plans[len(plans)-1]
	if last.Novelty != (Novelty{Kind: ColdTail, Estimated: true}) || last.ByMain {
		t.Errorf("untreated diseases bring %+v", plans)
	}
}
