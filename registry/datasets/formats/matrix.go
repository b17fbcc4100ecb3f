package formats

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/linklab/linklab/registry/datasets/internal/advice"
	"github.com/linklab/linklab/registry/datasets/matrix"
)

// RowPrefix and ColumnPrefix start the identifiers of a matrix whose sides are numbered each by itself.
const (
	RowPrefix    = "row"
	ColumnPrefix = "column"
)

// adjacency is a matrix of edges. Its sides are the heads and the tails.
type adjacency struct {
	*File
	ids [2][]string
	// links has each head's cells that are not 0.
	links [][]link
	// sameNodes says that an identifier is one node, on whichever side it stands.
	sameNodes bool
	// lines has the line of each row of the file.
	lines []int
}

type link struct {
	tail, line int32
	weight     float32
}

// readMatrix reads a matrix in which each cell that is not 0 is an edge of that weight.
func readMatrix(ctx context.Context, f *File, visit func(*Edge) error) error {
	m, err := f.openMatrix(ctx)
	if err != nil {
		return err
	}
	m.MayRepeat = f.layout().TopK == 0
	rows, err := m.RowIDs(ctx)
	if err != nil {
		return err
	}
	if err := cmp.Or(m.CheckColumns(), checkTotals(m, rows)); err != nil {
		return err
	}
	l, heads := f.layout(), "rows"
	a := &adjacency{File: f, ids: [2][]string{rows, m.Columns}}
	types, prefixes := [2]string{l.RowType, l.ColumnType}, [2]string{RowPrefix, ColumnPrefix}
	if l.Transpose {
		slices.Reverse(a.ids[:])
		slices.Reverse(types[:])
		slices.Reverse(prefixes[:])
		heads = "columns"
	}
	f.Description = fmt.Sprintf("a matrix of %d by %d, whose %s are the heads, in %s",
		len(rows), len(m.Columns), heads, m.Description())
	apart, open := a.numbering(types)
	a.sameNodes = apart == [2]bool{} && !f.translatesEndsApart()
	if err := a.readCells(ctx, m); err != nil {
		return err
	}
	if err := a.mergeRepeats(m); err != nil {
		return err
	}
	if open && !a.isSymmetric() {
		return f.Ask(max(1, m.Header.Line), "its rows and its columns have some of the same numbers for identifiers",
			advice.If("row 1 and column 1 are the same node").Set("row_type", "Node").Set("column_type", "Node"),
			advice.If("rows and columns are nodes of two kinds").Set("row_type", RowPrefix).Set("column_type", ColumnPrefix))
	}
	for end, ids := range a.ids {
		for _, id := range ids {
			if apart[end] {
				id = prefixes[end] + id
			}
			f.sides[end] = append(f.sides[end], Node{ID: id, Types: types[end]})
		}
	}
	return a.visitEdges(ctx, visit)
}

// checkTotals refuses the margins of a cross table, which would become nodes.
func checkTotals(m *matrix.Matrix, rows []string) error {
	for _, last := range []string{rows[len(rows)-1], m.Columns[len(m.Columns)-1]} {
		if last == "All" || slices.Contains([]string{"total", "totals", "sum", "grandtotal"}, plain(last)) {
			return m.Problem(0, "its last row or column, %q, holds totals and is no node; delete it", last)
		}
	}
	return nil
}

// numbering says which sides need a prefix, as their whole numbers would else meet those of the other side. It is open
// if the identifiers do not tell.
func (a *adjacency) numbering(types [2]string) (apart [2]bool, open bool) {
	heads, tails := values(a.ids[0]), values(a.ids[1])
	if !matrix.AreWhole(heads) || !matrix.AreWhole(tails) || !heads.meets(tails) || a.translatesEndsApart() {
		return apart, false
	}
	numbered := [2]bool{matrix.Numbers(heads), matrix.Numbers(tails)}
	switch {
	case types != [2]string{}:
		return [2]bool{types[0] != types[1], types[0] != types[1]}, false
	case slices.Equal(heads.sorted(), tails.sorted()):
		return apart, numbered[0]
	}
	return numbered, numbered == [2]bool{}
}

func (a *adjacency) readCells(ctx context.Context, m *matrix.Matrix) error {
	l, missing, firstMissing := a.layout(), 0, 0
	a.links = make([][]link, len(a.ids[0]))
	zeros := 0
	err := m.Rows(ctx, func(row *matrix.Row) error {
		numbers, err := row.Numbers()
		a.lines = append(a.lines, row.Line)
		for column := 0; column < len(numbers) && err == nil; column++ {
			head, tail, weight := row.Index, column, numbers[column]
			if l.Transpose {
				head, tail = tail, head
			}
			switch {
			case weight > 0:
				a.add(head, link{int32(tail), int32(row.Line), weight}, l.TopK)
			case weight == 0:
				zeros++
			case matrix.IsMissing(weight):
				missing, firstMissing = missing+1, cmp.Or(firstMissing, row.Line)
			case weight < 0 && l.TopK == 0:
				err = m.CellProblem(row.Line, column, fmt.Sprint(weight), errNegative)
			}
		}
		return err
	})
	a.noteCount(missing, fmt.Sprintf("cells without a value, which are no edges, the first on line %d", firstMissing))
	for head := range a.links {
		a.prune(head, l.TopK)
	}
	if l.TopK == 0 {
		weights, hasFewZeros := a.measure(), 100*zeros <= len(a.lines)*len(m.Columns)-missing
		if hasFewZeros && weights.distinct >= manyValues || weights.isScale() && a.hasTwoSides() {
			a.measured = &weights
		}
	}
	return err
}

var errNegative = errors.New("is negative, which no weight is; correct it")

// add keeps a link, but few more than most of one head, unless most is 0. A node is not among its own nearest.
func (a *adjacency) add(head int, l link, most int) {
	if most > 0 && a.sameNodes && a.ids[0][head] == a.ids[1][l.tail] {
		return
	}
	a.links[head] = append(a.links[head], l)
	if len(a.links[head])/2 > most {
		a.prune(head, most)
	}
}

// prune keeps so many of a head's heaviest links, or all if that is 0. Identifiers break ties.
func (a *adjacency) prune(head, most int) {
	if links := a.links[head]; most > 0 && len(links) > most {
		slices.SortFunc(links, func(x, y link) int {
			if x.weight != y.weight {
				return cmp.Compare(y.weight, x.weight)
			}
			return strings.Compare(a.ids[1][x.tail], a.ids[1][y.tail])
		})
		a.links[head] = links[:most]
	}
}

// isSymmetric reports whether each link has its mirror, which shows that both sides are the same nodes.
func (a *adjacency) isSymmetric() bool {
	weights := map[[2]string]float32{}
	for head, links := range a.links {
		for _, l := range links {
			weights[[2]string{a.ids[0][head], a.ids[1][l.tail]}] = l.weight
		}
	}
	for ends, weight := range weights {
		if weights[[2]string{ends[1], ends[0]}] != weight {
			return false
		}
	}
	return true
}

func (a *adjacency) visitEdges(ctx context.Context, visit func(*Edge) error) error {
	e := newEdge()
	for head, links := range a.links {
		for _, l := range links {
			e.Head, e.Tail, e.Weight, e.Line = a.sides[0][head], a.sides[1][l.tail], l.weight, int(l.line)
			if err := visit(e); err != nil {
				return err
			}
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// eachUnweighted takes the weights off a matrix's edges if the spec wants none, after `where` has seen them.
func (f *File) eachUnweighted(visit func(*Edge) error) func(*Edge) error {
	if column, _ := f.columnFor(weight); column.Name != noColumn {
		return visit
	}
	return func(e *Edge) error {
		if f.sides[0] != nil {
			e.Weight = 1
		}
		return visit(e)
	}
}

// Sides visits the heads (end 0) and the tails (end 1) of the matrix whose edges were read last, also those without a
// link. Where `where` picks rows by more than their weight, only the edges show which nodes are wanted.
func (f *File) Sides(visit func(end int, n Node) error) error {
	for key := range f.layout().Where {
		if key != "weight" {
			return nil
		}
	}
	for end, nodes := range f.sides {
		for _, n := range nodes {
			ids, _ := f.translations()[end].of(n.ID) // only an edge needs a clear target
			for _, n.ID = range ids {
				if err := visit(end, n); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
