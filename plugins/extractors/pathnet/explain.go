package pathnet

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/sdk"
)

// Explain lists the paths along which each end's messages raised the score of the other.
//
// A message counts by its product with the score's gradient. A node passes the credit that it has on to the messages
// that it had received by then, in proportion. A path's weight is the share of the credit that returns along it.
func (p *Params) Explain(ctx context.Context, q *sdk.Query) ([]sdk.Evidence, error) {
	n, err := openNetwork(q)
	if err != nil || q.Pairs.Len() == 0 {
		return nil, err
	}
	pass := newPass(n, n.Budget.times(n.Widen))
	var trails []trail
	for end, l := range n.appendBothWays(nil, q.Pairs.At(0)) {
		pass.ask(l)
		for _, t := range pass.trailsTo(l.to, max(q.Limit, leastBeam)) {
			if end == 0 {
				slices.Reverse(t.Edges)
			}
			trails = append(trails, trail{Path: sdk.Path{Edges: t.Edges, Weight: t.Weight / 2}})
		}
	}
	trails = heaviest(trails, len(trails))
	if len(trails) == 0 {
		return nil, ctx.Err()
	}
	evidence := sdk.Evidence{Column: scoreColumn, Count: int64(len(trails))}
	for _, t := range trails[:min(len(trails), max(q.Limit, 0))] {
		evidence.Paths = append(evidence.Paths, t.Path)
	}
	return []sdk.Evidence{evidence}, ctx.Err()
}

// leastBeam is how many partial paths are followed at least.
const leastBeam = 200

// credit is what one message did for a score.
type credit struct {
	layer  int
	link   link
	amount float64
}

// credits lists, by receiver, the messages that raised the logit of a node.
func (p *pass) credits(node int32) map[int32][]credit {
	dLogits, received := make([]float32, len(p.nodes)), map[int32][]credit{}
	dLogits[p.slotOf(node)] = 1
	p.backward(p.newGradient(), dLogits, func(i int) {
		l := &p.layers[i]
		var message [width]float32
		for k, s := range l.senders {
			for m := s.first; m < s.end; m++ {
				kernel.Mul(message[:], kernel.State(l.sent, k), kernel.State(l.factors, l.kinds[m]))
				amount := float64(s.gate * kernel.Dot(message[:], kernel.State(p.dSums, l.receivers[m])))
				// The norm makes a lone message's product about 0, of either sign, so the others keep a little.
				const against = -0.05
				if amount = max(amount, against*amount); amount > 0 {
					to := p.nodes[l.slots[l.receivers[m]]]
					received[to] = append(received[to], credit{i, link{p.nodes[s.slot], l.labels[l.kinds[m]], to}, amount})
				}
			}
		}
	})
	return received
}

// A trail is the end of a path, from its last edge back.
type trail struct {
	sdk.Path
	nodes []int32
	// layer is that of its earliest message.
	layer int
}

// trailsTo follows the credit of a node back to the anchor, along simple paths.
func (p *pass) trailsTo(node int32, beam int) (done []trail) {
	received := p.credits(node)
	for open := []trail{{sdk.Path{Weight: 1}, []int32{node}, len(p.layers)}}; len(open) > 0; {
		var longer []trail
		for _, t := range open {
			for _, next := range p.extend(t, received[t.nodes[len(t.nodes)-1]]) {
				if next.nodes[len(next.nodes)-1] == p.anchor {
					done = append(done, next)
				} else {
					longer = append(longer, next)
				}
			}
		}
		open = heaviest(longer, beam)
	}
	return done
}

func (p *pass) extend(t trail, received []credit) (longer []trail) {
	total := 0.0
	for _, c := range received {
		if c.layer < t.layer {
			total += c.amount
		}
	}
	for _, c := range received {
		if c.layer < t.layer && !slices.Contains(t.nodes, c.link.from) {
			path := sdk.Path{Edges: append(slices.Clip(t.Edges), p.edge(c.link)), Weight: t.Weight * c.amount / total}
			longer = append(longer, trail{path, append(slices.Clip(t.nodes), c.link.from), c.layer})
		}
	}
	return longer
}

// heaviest adds up the trails that have the same edges and layer, and keeps the best.
func heaviest(trails []trail, limit int) (merged []trail) {
	places := map[string]int{}
	for _, t := range trails {
		key := fmt.Sprint(t.Edges, t.layer)
		if place, found := places[key]; found {
			merged[place].Weight += t.Weight
		} else {
			places[key] = len(merged)
			merged = append(merged, t)
		}
	}
	slices.SortStableFunc(merged, func(a, b trail) int { return cmp.Compare(b.Weight, a.Weight) })
	return merged[:min(len(merged), limit)]
}
