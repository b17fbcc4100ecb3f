package nodetables

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"

	"github.com/linklab/linklab/plugins/sdk/block"
	"github.com/linklab/linklab/registry/datasets/matrix"
)

// square is a matrix whose rows and columns stand for the same identifiers.
type square struct {
	f   *file
	m   *matrix.Matrix
	ids []string // of the columns
	// byPosition says that the rows are in the order of the columns, as only one side has identifiers.
	byPosition bool
}

func (f *file) openSquare(ctx context.Context, ids *matcher) (similaritySource, error) {
	m, err := f.OpenValues(ctx)
	if err != nil {
		return nil, err
	}
	f.Description = "a square matrix in " + m.Description()
	if err := m.CheckColumns(); err != nil {
		return nil, err
	}
	s := &square{f: f, m: m, ids: m.Columns, byPosition: m.NumberedRows}
	if !m.NumberedRows && matrix.CountsUp(m.Columns) {
		rows, err := m.RowIDs(ctx)
		if err != nil {
			return nil, err
		}
		if len(rows) != len(m.Columns) {
			return nil, s.notSquare(len(rows))
		}
		if m.NumberedColumns || !matrix.Numbers(rows) {
			s.ids, s.byPosition = rows, true
		}
	}
	for _, id := range s.ids {
		if err := ids.add(id, m.Header.Line); err != nil {
			return nil, err
		}
	}
	// Columns that match no node may be features, which the matrix's shape shows.
	if ids.flush(); !slices.ContainsFunc(ids.numbers, ids.isNode) {
		if rows, err := m.Count(ctx); err != nil || rows != len(s.ids) {
			return nil, cmp.Or(err, s.notSquare(rows))
		}
	}
	return s.read, ids.checkDistinct()
}

func (s *square) notSquare(rows int) error {
	return s.m.Problem(max(s.m.Header.Line, 1), "is not square: it has %d rows and %d columns; a similarity has both "+
		"for each node, or is rows of id, id and value, and a table of features belongs under `attributes`",
		rows, len(s.ids))
}

func (s *square) read(ctx context.Context, places []int32, nodes int) (similarities, error) {
	if err := s.f.checkSize(nodes, nodes); err != nil {
		return similarities{}, err
	}
	values, columnOf := newMatrix(nodes, nodes), make([]int32, nodes)
	for column, place := range places {
		if place >= 0 {
			columnOf[place] = int32(column)
		}
	}
	inOrder, rows := nodes == len(places) && slices.IsSorted(places), s.newRowFinder()
	place := func(row *matrix.Row) error {
		column, err := rows.find(row)
		row.Place = -1
		if column >= 0 {
			row.Place = int(places[column])
		}
		return err
	}
	var gaps atomic.Bool
	err := s.m.Scan(ctx, s.f.threads, place, func(row *matrix.Row) error {
		numbers, err := row.Numbers()
		if dst := values.Row(row.Place); inOrder {
			copy(dst, numbers)
		} else {
			for i, column := range columnOf {
				dst[i] = numbers[column]
			}
		}
		if row.MayLackValues() && slices.ContainsFunc(numbers, matrix.IsMissing) {
			gaps.Store(true)
		}
		return err
	})
	if err = cmp.Or(err, rows.check()); err != nil {
		return similarities{}, err
	}
	if err := s.settleDistances(values); err != nil {
		return similarities{}, err
	}
	read := similarities{dense: &values}
	if gaps.Load() {
		read.missing = s.f.fillGaps(values)
	}
	if s.f.input.Transpose {
		eachPair(values, func(upper, lower *float32) { *upper, *lower = *lower, *upper })
	}
	return read, nil
}

// rowFinder pairs each row with its column.
type rowFinder struct {
	*square
	columnOf map[string]int
	// lineOf has the line of each column's row.
	lineOf []int
	rows   int
	// stray is the error for the first row without a column.
	stray error
}

func (s *square) newRowFinder() *rowFinder {
	r := &rowFinder{square: s, columnOf: make(map[string]int, len(s.ids)), lineOf: make([]int, len(s.ids))}
	for column, id := range s.ids {
		r.columnOf[id] = column
	}
	return r
}

// find gives a row's column, or -1.
func (r *rowFinder) find(row *matrix.Row) (int, error) {
	r.rows++
	column, found := r.columnOf[row.ID]
	if r.byPosition {
		column, found = row.Index, row.Index < len(r.ids)
	}
	if !found && r.stray == nil {
		r.stray = r.m.Problem(row.Line, "the row %.60q has no column of that name; a similarity has the same identifiers "+
			"on both sides (R's read.table changes those of columns, unless check.names is FALSE)", row.ID)
	}
	switch {
	case !found:
		return -1, nil
	case r.lineOf[column] > 0:
		return -1, matrix.Repeated(r.m.File, row.ID, row.Line, r.lineOf[column])
	}
	r.lineOf[column] = row.Line
	return column, nil
}

func (r *rowFinder) check() error {
	if r.rows != len(r.ids) {
		return r.notSquare(r.rows)
	}
	return r.stray
}

// eachPair visits the two cells of each pair of different nodes, in tiles that fit the processor's cache.
func eachPair(values block.Matrix, visit func(upper, lower *float32)) {
	const tile = 64
	n := values.Rows
	for top := 0; top < n; top += tile {
		for left := top; left < n; left += tile {
			for i := top; i < min(n, top+tile); i++ {
				for j := max(left, i+1); j < min(n, left+tile); j++ {
					visit(&values.Data[i*n+j], &values.Data[j*n+i])
				}
			}
		}
	}
}

// fillGaps gives an empty cell the value of its mirror, as a triangle needs. It counts the others, which become 0.
func (f *file) fillGaps(values block.Matrix) (missing int) {
	mirrored, largest := 0, float32(1)
	eachPair(values, func(upper, lower *float32) {
		switch noUpper, noLower := matrix.IsMissing(*upper), matrix.IsMissing(*lower); {
		case noUpper && noLower:
			*upper, *lower, missing = 0, 0, missing+2
		case noUpper:
			*upper, mirrored = *lower, mirrored+1
		case noLower:
			*lower, mirrored = *upper, mirrored+1
		}
		largest = max(largest, *upper, *lower)
	})
	selves := 0
	for i := range values.Rows {
		if cell := &values.Row(i)[i]; matrix.IsMissing(*cell) {
			*cell, selves = largest, selves+1
		}
	}
	if mirrored > 0 {
		f.notef(0, "empty cells that get the value of their mirror: %d", mirrored)
	}
	if missing > 0 {
		f.notef(0, "cells without a value, which count as 0: %d", missing)
	}
	f.noteSelves(selves, largest)
	return missing
}

// settleDistances is the file's, for a square matrix.
func (s *square) settleDistances(values block.Matrix) error {
	const enoughRows = 100
	var shown direction
	for i := 0; i < values.Rows; i += 1 + values.Rows/enoughRows {
		for j, value := range values.Row(i) {
			shown.add(value, i == j)
		}
	}
	return s.f.settleDistances(func(yield func(*float32) bool) {
		for i := range values.Data {
			if !yield(&values.Data[i]) {
				return
			}
		}
	}, shown.doubt(""))
}
