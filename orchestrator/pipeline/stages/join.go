package stages

import (
	"errors"
	"maps"
	"slices"

	"github.com/linklab/linklab/plugins/sdk/block"
	"github.com/linklab/linklab/plugins/sdk/npy"
)

// piece is one extractor's blocks of some of the rows.
type piece struct {
	blocks []block.Block
	// rows has the position among all rows of each of its own.
	rows []int32
}

// origin is where a row's values are.
type origin struct{ piece, row int }

// join puts together the blocks of pieces that hold all rows between them. Of two that hold a row, the last counts.
func join(pieces []piece, rows int) ([]block.Block, error) {
	if len(pieces) == 0 {
		return nil, errors.New("there are no training rows to learn from")
	}
	origins := make([]origin, rows)
	for p, piece := range pieces {
		if !slices.EqualFunc(piece.blocks, pieces[0].blocks, alike) {
			return nil, errUnlikeParts
		}
		for row, at := range piece.rows {
			origins[at] = origin{p, row}
		}
	}
	joined := make([]block.Block, len(pieces[0].blocks))
	for b := range joined {
		blocks := make([]block.Block, len(pieces))
		for p, piece := range pieces {
			blocks[p] = piece.blocks[b]
		}
		if blocks[0].Sparse != nil {
			joined[b] = joinSparse(blocks, origins)
		} else {
			joined[b] = joinDense(blocks, origins)
		}
	}
	return joined, nil
}

func alike(a, b block.Block) bool {
	if a.Sparse != nil || b.Sparse != nil {
		return a.Sparse != nil && b.Sparse != nil
	}
	return a.Width() == b.Width() && slices.Equal(a.Columns.Bytes, b.Columns.Bytes)
}

func joinDense(blocks []block.Block, origins []origin) block.Block {
	table := block.NewMatrix(len(origins), blocks[0].Width())
	for row, from := range origins {
		blocks[from.piece].Row(from.row, table.Row(row))
	}
	return block.Block{Dense: &table, Columns: blocks[0].Columns}
}

// joinSparse matches columns by name, and leaves out those that too few rows have for a learner to see them.
func joinSparse(blocks []block.Block, origins []origin) block.Block {
	counts := make([][]int, len(blocks))
	for p, b := range blocks {
		counts[p] = make([]int, b.Width())
	}
	values := 0
	for _, from := range origins {
		columns, _ := blocks[from.piece].Sparse.Row(from.row)
		values += len(columns)
		for _, column := range columns {
			counts[from.piece][column]++
		}
	}
	support := map[string]int{}
	for p, b := range blocks {
		for column, count := range counts[p] {
			support[b.Columns.At(column)] += count
		}
	}
	maps.DeleteFunc(support, func(_ string, count int) bool { return count < max(blocks[0].MinSupport, 1) })
	names := slices.Sorted(maps.Keys(support))
	numbers := make([][]int32, len(blocks))
	for p, b := range blocks {
		numbers[p] = slices.Repeat([]int32{-1}, b.Width())
		for column := range numbers[p] {
			if at, kept := slices.BinarySearch(names, b.Columns.At(column)); kept {
				numbers[p][column] = int32(at)
			}
		}
	}
	table := &block.CSR{
		Cols: len(names), Start: make([]int64, 1, len(origins)+1), Index: make([]int32, 0, values),
		Value: make([]float32, 0, values),
	}
	for _, from := range origins {
		table.AppendRow(blocks[from.piece].Sparse, from.row, numbers[from.piece])
	}
	return block.Block{Sparse: table, Columns: npy.StringsOf(names...), MinSupport: blocks[0].MinSupport}
}
