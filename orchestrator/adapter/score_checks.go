package adapter

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/registry/datasets/table"
)

const otherFold = "it may have been made for another repeat, seed, protocol or dataset"

// readScores reads a file and holds it to what was asked.
//
// A foreign file was made elsewhere, and only its pairs can show that it was made for this fold. Another fold's graph
// holds this one's test links. So it must not score a pair that was not asked, where a program's are passed over.
func readScores(ctx context.Context, file table.File, g *graph.Graph, asked Asked, foreign bool) (*sheet, error) {
	var rows []scoreRow
	err := eachScore(ctx, file, g.Schema, asked, func(row scoreRow) error {
		switch {
		case asked.admits(g, row):
			row.Triple, row.side = place(g.Schema, row.Triple, row.side)
			rows = append(rows, row)
		case foreign:
			return notAsked(g, row.Triple)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	slices.SortFunc(rows, func(a, b scoreRow) int {
		return cmp.Or(a.side-b.side, a.Compare(b.Triple), a.line-b.line)
	})
	// Without sides, a pair of one query's list would jump the unlisted pairs of the other query that it is in.
	partial, advice := slices.ContainsFunc(rows, func(row scoreRow) bool { return row.side != eitherSide }), ""
	if asked.Ranked && !partial {
		advice = "; top-K lists need a column `side`, which says whether the head or the tail was sought"
	}
	if again, first := firstRepeat(rows); again != nil {
		return nil, file.Problem(again.line, "%s already has a score on line %d%s",
			spell(g.Schema, again.Triple), first, advice)
	}
	s := newSheet(rows)
	s.Whole, s.Partial = asked.Whole, partial
	if t, count := asked.unanswered(g.Schema, s); count > 0 {
		if foreign && advice == "" {
			advice = "; " + otherFold
		}
		return nil, file.Problem(0, "has no score for %s (%s missing in all)%s",
			spell(g.Schema, t), humanize.Comma(int64(count)), advice)
	}
	return s, checkPrecision(file, rows)
}

// admits reports whether a row is of a pair that was asked.
func (a Asked) admits(g *graph.Graph, row scoreRow) bool {
	if !a.Queries {
		return a.Pairs.Contains(g.Canonical(row.Triple))
	}
	_, isEdge := g.Find(row.Triple)
	return a.Pairs.Contains(queryOf(row.Triple, row.side)) && (!isEdge || a.Linked.Contains(g.Canonical(row.Triple)))
}

// queryOf is the query whose list has a pair.
func queryOf(t graph.Triple, side int) graph.Triple {
	if side == headSide {
		t.Head = Open
	} else {
		t.Tail = Open
	}
	return t
}

func notAsked(g *graph.Graph, t graph.Triple) error {
	if _, isEdge := g.Find(t); isEdge {
		return fmt.Errorf("%s is an edge of this repeat's graph.tsv, and so is not asked for; leave such pairs out, "+
			"and check the file: %s", spell(g.Schema, t), otherFold)
	}
	return fmt.Errorf("%s is not among the pairs that `linklab export SPEC pairs` gives this repeat; check the file: %s",
		spell(g.Schema, t), otherFold)
}

// firstRepeat finds the earliest of the sorted rows whose pair stands on a line before it.
func firstRepeat(rows []scoreRow) (again *scoreRow, first int) {
	for i := 1; i < len(rows); i++ {
		a, b := &rows[i-1], &rows[i]
		if a.Triple == b.Triple && a.side == b.side && (again == nil || b.line < again.line) {
			again, first = b, a.line
		}
	}
	return again, first
}

func newSheet(rows []scoreRow) *sheet {
	s, least := &sheet{}, 0.0
	for _, row := range rows {
		s.pairs[row.side].Append(row.Triple)
		s.scores[row.side] = append(s.scores[row.side], float32(row.score))
		least = min(least, row.score)
	}
	s.Floor = float32(2*least - 1)
	return s
}

// unanswered counts the pairs without a score or, in top-K lists, the queries without any, and gives the first.
func (a Asked) unanswered(schema *graph.Schema, s *sheet) (first graph.Triple, count int) {
	wanted, isAnswered := a.Pairs, s.pairs[eitherSide].Contains
	if s.Partial {
		// In canonical form, a node's two queries under a symmetric relation are one.
		answered := map[graph.Triple]bool{}
		for side, pairs := range s.pairs {
			for i := range pairs.Len() {
				answered[schema.Canonical(queryOf(pairs.At(i), side))] = true
			}
		}
		wanted, isAnswered = a.Needed, func(query graph.Triple) bool { return answered[schema.Canonical(query)] }
	}
	for i := wanted.Len() - 1; i >= 0; i-- {
		if !isAnswered(wanted.At(i)) {
			first, count = wanted.At(i), count+1
		}
	}
	return first, count
}

// checkPrecision refuses scores that differ only beyond single precision, as saturated probabilities do. They would
// tie, and the method would seem worse than it is.
func checkPrecision(file table.File, rows []scoreRow) error {
	scores := make([]float64, len(rows))
	for i, row := range rows {
		scores[i] = row.score
	}
	slices.Sort(scores)
	scores = slices.Compact(scores)
	most := max(20, len(scores)/10_000)
	for i := most; i < len(scores); i++ {
		low, high := scores[i-most], scores[i]
		// Sums in another order differ in their last digits, and are meant to tie.
		if float32(low) == float32(high) && high-low > 1e-13*math.Abs(high) {
			return file.Problem(0, "its scores from %v to %v are all the same in single precision; "+
				"write logits or logarithms in their place", low, high)
		}
	}
	return nil
}
