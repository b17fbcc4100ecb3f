package protocol

import (
	"math/rand/v2"
	"slices"

	"github.com/linklab/linklab/plugins/sdk"
)

// deck deals triples in random order, stratified by relation.
type deck struct {
	piles [][]sdk.Triple // what is left of each relation
	sizes []int          // how large each pile was
	// refused are the triples that came up and were not taken.
	refused []sdk.Triple
	rng     *rand.Rand
}

func (m *maker) deckOf(list []sdk.Triple, rng *rand.Rand) *deck {
	d := &deck{piles: byRelation(list), rng: rng}
	for i, pile := range d.piles {
		d.piles[i] = m.pool.shuffled(pile, rng)
		d.sizes = append(d.sizes, len(pile))
	}
	return d
}

// deal gives up to n triples that take accepts. Each relation gives its share, rounded up or down
// by lot; where one runs out, the others make up for it.
func (d *deck) deal(n int, take func(sdk.Triple) bool) []sdk.Triple {
	var hand []sdk.Triple
	for len(hand) < n {
		total, left := 0, 0
		for i, pile := range d.piles {
			if len(pile) > 0 {
				total, left = total+d.sizes[i], left+len(pile)
			}
		}
		if left == 0 {
			break
		}
		want, carry := min(n-len(hand), total), d.rng.IntN(total)
		for i, pile := range d.piles {
			if len(pile) > 0 {
				carry += want * d.sizes[i]
				hand = d.dealFrom(i, carry/total, take, hand)
				carry %= total
			}
		}
	}
	return hand
}

func (d *deck) dealFrom(pile, n int, take func(sdk.Triple) bool, hand []sdk.Triple) []sdk.Triple {
	for ; n > 0 && len(d.piles[pile]) > 0; d.piles[pile] = d.piles[pile][1:] {
		if t := d.piles[pile][0]; take(t) {
			hand = append(hand, t)
			n--
		} else {
			d.refused = append(d.refused, t)
		}
	}
	return hand
}

// rest is all that was not dealt.
func (d *deck) rest() []sdk.Triple { return append(slices.Concat(d.piles...), d.refused...) }

// kfold gives this repeat's one of the equal, stratified folds of a list, and the others.
func (m *maker) kfold(list []sdk.Triple) (fold, others []sdk.Triple) {
	folds, before := m.config.Split.Repeats, 0
	for _, pile := range m.deckOf(list, stream(m.request.Seed, everyRepeat, "kfold")).piles {
		// upTo counts the triples of the earlier folds, were all piles dealt in turn as one.
		upTo := func(k, n int) int { return n/folds*k + min(n%folds, k) }
		from := upTo(m.request.Repeat, before+len(pile)) - upTo(m.request.Repeat, before)
		to := upTo(m.request.Repeat+1, before+len(pile)) - upTo(m.request.Repeat+1, before)
		fold = append(fold, pile[from:to]...)
		others = append(append(others, pile[:from]...), pile[to:]...)
		before += len(pile)
	}
	return fold, others
}
