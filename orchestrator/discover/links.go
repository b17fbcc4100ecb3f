package discover

import (
	"cmp"
	"context"
	"slices"

	"github.com/linklab/linklab/orchestrator/ensemble"
	"github.com/linklab/linklab/orchestrator/stages"
	"github.com/linklab/linklab/plugins/sdk"
)

// Finding is a pair with the panel's verdict on it.
type Finding struct {
	sdk.Triple
	ensemble.Verdict
	Known bool
}

func likelierFirst(a, b Finding) int {
	return cmp.Or(cmp.Compare(b.Merit(), a.Merit()), cmp.Compare(b.Score, a.Score), a.Compare(b.Triple))
}

// Sieve says which findings are wanted.
type Sieve struct {
	// Top is their number; 0 means all.
	Top int
	// Known keeps the links that the dataset has.
	Known bool
	// MinVotes is the least share of the members that call the pair a link.
	MinVotes, MinProbability float64
}

func (s Sieve) passes(f Finding) bool {
	const slack = 1e-9 // 0.9 of 10 members is 9
	return (s.Known || !f.Known) && float64(f.Votes) >= s.MinVotes*float64(f.Members)-slack &&
		(s.MinProbability == 0 || float64(f.Probability) >= s.MinProbability)
}

// Best finds the likeliest links of a scope. A symmetric link stands once.
func (p *Panel) Best(ctx context.Context, scope Scope, sieve Sieve) ([]Finding, error) {
	best := leaders[Finding]{top: sieve.Top, compare: likelierFirst}
	for _, grid := range scope {
		err := p.sweep(ctx, grid, func(f Finding) {
			if sieve.passes(f) && !p.mirrored(grid, f.Triple) {
				best.add(f)
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return best.sorted(), nil
}

// mirrored reports whether the grid also holds a symmetric pair the other way round, which stands for both.
func (p *Panel) mirrored(grid *sdk.Grid, t sdk.Triple) bool {
	if p.Canonical(t) == t || grid.AnchorsAreTails {
		return false
	}
	_, anchored := slices.BinarySearch(grid.Anchors, t.Tail)
	return anchored
}

// sweep judges a grid tile by tile, but for the pairs of a node with itself.
func (p *Panel) sweep(ctx context.Context, grid *sdk.Grid, visit func(Finding)) error {
	if p.reranks() {
		return p.sweepShortlist(ctx, grid, visit)
	}
	for _, tile := range stages.Chunks(sdk.Pairs{Grid: grid}, p.tileRows()) {
		tally, err := p.Judge(ctx, tile)
		if err != nil {
			return err
		}
		for row := range tile.Len() {
			if t := tile.At(row); t.Head != t.Tail {
				visit(Finding{t, tally.At(row), p.Known(t)})
			}
		}
	}
	return nil
}

// Rate judges given pairs, and keeps their order.
func (p *Panel) Rate(ctx context.Context, pairs sdk.Triples) ([]Finding, error) {
	findings, canonical := make([]Finding, pairs.Len()), make([]sdk.Triple, pairs.Len())
	for i := range canonical {
		canonical[i] = p.Canonical(pairs.At(i))
	}
	list := sdk.SortedSet(canonical)
	verdicts := make([]ensemble.Verdict, 0, list.Len())
	for _, chunk := range stages.Chunks(sdk.Pairs{List: list}, p.tileRows()) {
		tally, err := p.Judge(ctx, chunk)
		if err != nil {
			return nil, err
		}
		for row := range chunk.Len() {
			verdicts = append(verdicts, tally.At(row))
		}
	}
	for i := range findings {
		t := pairs.At(i)
		row, _ := list.Search(p.Canonical(t))
		findings[i] = Finding{t, verdicts[row], p.Known(t)}
	}
	return findings, nil
}

// Apply drops the findings that are not wanted and, if Top is set, keeps the likeliest.
func (s Sieve) Apply(findings []Finding) []Finding {
	findings = slices.DeleteFunc(findings, func(f Finding) bool { return !s.passes(f) })
	if s.Top == 0 {
		return findings
	}
	return (&leaders[Finding]{top: s.Top, compare: likelierFirst, items: findings}).sorted()
}
