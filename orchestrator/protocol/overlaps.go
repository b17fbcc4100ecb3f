package protocol

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/registry/datasets"
)

const (
	// mostProbes bounds the pairs of a relation that are looked at.
	mostProbes = 2048
	// leastShare of a target, beyond chance, makes a restatement. It lies below 5% by two errors of the sample.
	leastShare = 0.04
	// leastOddsRatio is how much likelier than by chance the other relation must be on a target's pair.
	leastOddsRatio = 3
	// leastLogLikelihood keeps chance from making a restatement among thousands of pairs of relations.
	leastLogLikelihood = 12
	// leastPrecision is the share of a relation's pairs that a target must have to be nearly implied by it.
	leastPrecision = 0.8
)

// overlap is a restatement as the data shows it. If its relation is the target, it is a partial mirror.
type overlap struct {
	target int32
	restatement
	// share is that of the target's pairs on which it stands.
	share float64
}

// PositivesIn lists a relation's positives.
func PositivesIn(d *datasets.Dataset, relation int32) graph.Triples {
	if from, to := d.Labels.Span(relation); slices.Contains(d.Labels.Labels[from:to], 1) {
		return d.Labels.Slice(from, to).Filter(func(i int) bool { return d.Labels.Labels[from+i] == 1 })
	}
	return d.Edges.Slice(d.Edges.Span(relation))
}

// findOverlaps compares how often each relation stands on the targets' pairs and on control pairs.
func findOverlaps(d *datasets.Dataset, targets []int32) (found []overlap) {
	p := probes{links: twinsOf(d), at: map[[2]int32][]probe{}, sizes: map[probe]int{}, isEnd: make([]bool, d.NumNodes())}
	for _, target := range targets {
		p.addTarget(target)
	}
	hits := p.scan()
	for _, target := range targets {
		pairs, controls := float64(p.sizes[probe{target, false}]), float64(p.sizes[probe{target, true}])
		var minor []overlap
		minorShare := 0.0
		for form, n := range hits[target] {
			o := overlap{target, restatement{relation: int32(form / 2), reversed: form%2 == 1}, float64(n[0]) / pairs}
			chance := (float64(n[1]) + 0.5) / (controls + 1)
			if n[0] == 0 || p.isTwin(o) || !beyondChance(o.share, chance, pairs) {
				continue
			}
			o.implies = p.precision(o) >= leastPrecision
			if excess := (o.share - chance) / (1 - chance); o.implies || excess >= leastShare {
				found = append(found, o)
			} else {
				minor = append(minor, o)
				minorShare += excess
			}
		}
		if minorShare >= leastShare { // as where each source has a relation of its own
			found = append(found, minor...)
		}
	}
	return found
}

func beyondChance(share, chance, pairs float64) bool {
	divergence := share * math.Log(share/chance)
	if share < 1 {
		divergence += (1 - share) * math.Log((1-share)/(1-chance))
	}
	return share*(1-chance) >= leastOddsRatio*chance*(1-share) && pairs*divergence >= leastLogLikelihood
}

// probes are samples of the targets' pairs and of control pairs, by their ends.
type probes struct {
	links
	at    map[[2]int32][]probe
	sizes map[probe]int
	isEnd []bool
}

type probe struct {
	target  int32
	control bool
}

func (p probes) add(t graph.Triple, control bool) {
	ends, kind := [2]int32{t.Head, t.Tail}, probe{t.Relation, control}
	p.at[ends] = append(p.at[ends], kind)
	p.isEnd[t.Head], p.isEnd[t.Tail] = true, true
	p.sizes[kind]++
}

// sampleOf takes up to mostProbes triples, evenly spread, and no self-loop.
func sampleOf(list graph.Triples, rng *rand.Rand) (sample []graph.Triple) {
	n := min(list.Len(), mostProbes)
	for i := range n {
		from, to := i*list.Len()/n, (i+1)*list.Len()/n
		if t := list.At(from + rng.IntN(to-from)); t.Head != t.Tail {
			sample = append(sample, t)
		}
	}
	return sample
}

// addTarget adds a sample of a relation's pairs. The controls have the same ends, so that popular nodes do not
// pass for a restatement. Where these leave no pair free, one end is any node that fits.
func (p probes) addTarget(target int32) {
	const controlsPerPair, tries = 8, 8
	rng := stream(0, everyRepeat, "overlaps", p.Relations[target].Name)
	sample := sampleOf(PositivesIn(p.Dataset, target), rng)
	for _, t := range sample {
		p.add(t, false)
	}
	var tails []int32
	for i := range min(controlsPerPair*len(sample), mostProbes) {
		for try := range 2 * tries {
			t := sample[i%len(sample)]
			t.Tail = sample[rng.IntN(len(sample))].Tail
			if try >= tries {
				if tails == nil {
					_, tails = p.Sides(target)
				}
				t.Tail = pick(tails, rng)
			}
			t = p.Canonical(t)
			if t.Head != t.Tail && !p.isPositive(t) {
				p.add(t, true)
				break
			}
		}
	}
}

// scan counts, for each target, and at 2*relation+reversed, the pairs and the controls that have such an edge.
func (p probes) scan() map[int32][][2]int32 {
	hits := map[int32][][2]int32{}
	count := func(head, tail int32, form int) {
		for _, kind := range p.at[[2]int32{head, tail}] {
			if hits[kind.target] == nil {
				hits[kind.target] = make([][2]int32, 2*len(p.Relations))
			}
			if kind.control {
				hits[kind.target][form][1]++
			} else {
				hits[kind.target][form][0]++
			}
		}
	}
	for i, head := range p.Edges.Head {
		tail := p.Edges.Tail[i]
		if !p.isEnd[head] || !p.isEnd[tail] {
			continue
		}
		relation := p.Edges.Relation[i]
		count(head, tail, 2*int(relation))
		if p.Relations[relation].Symmetric {
			count(tail, head, 2*int(relation))
		} else {
			count(tail, head, 2*int(relation)+1)
		}
	}
	return hits
}

// isTwin reports whether an overlap is the target itself, or a twin that the dataset names.
func (p probes) isTwin(o overlap) bool {
	t := graph.Triple{Head: 0, Relation: o.target, Tail: 1}
	other := o.of(p.Schema, t)
	return some(p.twins(t), func(twin graph.Triple) bool { return twin == other })
}

// precision is the share of a restatement's pairs that its target has.
func (p probes) precision(o overlap) float64 {
	back := restatement{relation: o.target, reversed: o.reversed}
	sample := sampleOf(p.Edges.Slice(p.Edges.Span(o.relation)), stream(0, everyRepeat, "precision"))
	shared := filter(sample, func(t graph.Triple) bool {
		return slices.ContainsFunc(back.pairsOf(p.Schema, t), p.isPositive)
	})
	return float64(len(shared)) / float64(len(sample))
}
