package discover

import (
	"cmp"
	"context"
	"slices"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/orchestrator/ensemble"
	"github.com/linklab/linklab/orchestrator/ranking"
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

// leaders keeps the best items of a stream, in memory that grows with their number alone.
type leaders[T any] struct {
	top     int // 0 keeps all
	compare func(a, b T) int
	items   []T
	full    bool
}

func (l *leaders[T]) add(item T) {
	if l.full && l.compare(item, l.items[l.top-1]) >= 0 {
		return
	}
	if l.items = append(l.items, item); l.top > 0 && len(l.items) >= 2*l.top {
		l.sorted()
	}
}

func (l *leaders[T]) sorted() []T {
	slices.SortFunc(l.items, l.compare)
	if l.full = l.top > 0 && len(l.items) >= l.top; l.full {
		l.items = l.items[:l.top]
	}
	return l.items
}

// Scope is the pairs among which links are sought: grids of some anchors and the nodes whose types fit.
type Scope []*sdk.Grid

// mostPairs bounds a search to what ends within hours.
const mostPairs = 2_000_000_000

// Everything is the scope of all typed pairs of the relations.
func (s Subject) Everything(relations []int32) (Scope, error) {
	var scope Scope
	pairs := 0
	for _, relation := range relations {
		heads, tails := s.Sides(relation)
		scope, pairs = append(scope, &sdk.Grid{Relation: relation, Anchors: heads, Candidates: tails}), pairs+len(heads)*len(tails)
	}
	if pairs > mostPairs {
		return nil, problem.New("there are %d pairs to score, and the limit is %d; narrow them with --relation, --head, --tail or --pairs", pairs, mostPairs)
	}
	return scope, nil
}

// Around is the scope of one head, or one tail, under those of the relations that it fits.
func (s Subject) Around(anchor int32, asTail bool, relations []int32) (Scope, error) {
	var scope Scope
	for _, relation := range relations {
		if s.Fits(anchor, []int32{relation}, asTail) {
			scope = append(scope, s.grid(relation, asTail, anchor))
		}
	}
	if len(scope) == 0 {
		side, other := "head", "--tail"
		if asTail {
			side, other = "tail", "--head"
		}
		e := s.Entity(anchor)
		return nil, problem.New("%s is of type %s, which is never the %s of %s; did you mean %s?", e.Label(), e.Type, side, s.Relations[relations[0]].Name, other)
	}
	return scope, nil
}

func (s Subject) grid(relation int32, anchorsAreTails bool, anchors ...int32) *sdk.Grid {
	candidates := ranking.Candidates(s.Schema, relation, anchorsAreTails, true)
	return &sdk.Grid{Relation: relation, AnchorsAreTails: anchorsAreTails, Anchors: anchors, Candidates: candidates}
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

// sweep judges a grid tile by tile, anchor after anchor, but for the pairs of a node with itself.
func (p *Panel) sweep(ctx context.Context, grid *sdk.Grid, visit func(Finding)) error {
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
