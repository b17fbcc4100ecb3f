package nodetables

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"
	"sync/atomic"

	"github.com/linklab/linklab/internal/huge"
	"github.com/linklab/linklab/plugins/sdk/block"
	"github.com/linklab/linklab/registry/datasets/internal/bulk"
	"github.com/linklab/linklab/registry/datasets/internal/decimal"
	"github.com/linklab/linklab/registry/datasets/matrix"
	"github.com/linklab/linklab/registry/datasets/table"
)

// parquetAttributes reads attributes column by column.
type parquetAttributes struct {
	*table.ParquetColumns
	f     *file
	cells matrix.Cells
	// columns have their positions in the file.
	columns   []*column
	positions []int
}

// surveyParquet reads the identifiers, and surveys the columns that hold no numbers.
func (f *file) surveyParquet(ctx context.Context, ids *matcher) (*attributeSource, error) {
	source, closer, err := f.OpenParquetColumns()
	if err != nil {
		return nil, err
	}
	f.closer = closer
	p := &parquetAttributes{ParquetColumns: source, f: f, cells: f.Cells()}
	id, err := f.ParquetIDColumn(source)
	if err != nil {
		return nil, err
	}
	var titles []string
	for position, c := range source.Columns {
		if position != id && c.Name != "" {
			titles, p.positions = append(titles, c.Name), append(p.positions, position)
		}
	}
	if p.columns, err = f.newColumns(titles); err != nil {
		return nil, err
	}
	for i := 0; i < len(p.columns) && err == nil; i++ {
		err = p.survey(ctx, p.columns[i], p.positions[i])
	}
	if err != nil {
		return nil, err
	}
	return &attributeSource{p.columns, p.fill}, p.addIDs(ctx, id, ids)
}

func (p *parquetAttributes) addIDs(ctx context.Context, id int, ids *matcher) error {
	listed, err := p.f.ListedRowIDs(ctx, p.Rows())
	switch {
	case err != nil:
		return err
	case listed == nil && id >= 0:
		p.f.Description = "Parquet; rows are named by its index"
		if name := p.Columns[id].Name; name != "" {
			p.f.Description = "Parquet; rows are named in " + strconv.Quote(name)
		}
		return p.Texts(ctx, id, func(row int, cell string) error {
			if cell == "" {
				return p.Problem(table.LineOf(row), "the row has no identifier; give it one, or delete the row")
			}
			return ids.add(cell, table.LineOf(row))
		})
	}
	p.f.Description = "Parquet; rows are named by their order"
	for row := 0; row < p.Rows() && err == nil; row++ {
		if listed != nil {
			err = ids.add(listed[row], table.LineOf(row))
		} else {
			err = ids.add(strconv.Itoa(row), table.LineOf(row))
		}
	}
	return err
}

func (p *parquetAttributes) survey(ctx context.Context, c *column, position int) (err error) {
	own := p.Columns[position]
	c.surveyed = c.surveyed && (c.stated || !own.Numeric)
	switch {
	case c.surveyed:
		return p.Texts(ctx, position, func(row int, cell string) error {
			c.see(&p.cells, cell, table.LineOf(row))
			return nil
		})
	case own.List && c.content != unused:
		c.content = vectors
		c.first.size, err = p.ListLength(position, matrix.MaxColumns)
	}
	return err
}

// A band is some neighbouring columns in a group of rows. It is as wide as a line of the processor's cache, or is one
// column of lists, so that the table's rows are written in whole lines while few pages are in memory.
type band struct{ group, from, to int }

const bandWidth = 16

func (p *parquetAttributes) bands(numeric []int) (bands []band) {
	for group := range len(p.Starts) - 1 {
		for from, to := 0, 0; from < len(numeric); from = to {
			first := p.columns[numeric[from]]
			for to++; to < len(numeric) && to-from < bandWidth && first.content == numbers; to++ {
				if next := p.columns[numeric[to]]; next.content != numbers || next.start != first.start+to-from {
					break
				}
			}
			bands = append(bands, band{group, from, to})
		}
	}
	return bands
}

func (p *parquetAttributes) fill(ctx context.Context, places []int32, values block.Matrix) (int, error) {
	var numeric []int
	var missing atomic.Int64
	for i, c := range p.columns {
		switch {
		case len(c.names) == 0:
		case !c.surveyed:
			numeric = append(numeric, i)
		default:
			count, err := p.fillTexts(ctx, i, places, values)
			if missing.Add(int64(count)); err != nil {
				return 0, err
			}
		}
	}
	bands := p.bands(numeric)
	errs := make([]error, len(bands))
	bulk.InParallel(p.f.threads, len(bands), func(w *bandWriter, i int) {
		w.parquetAttributes, w.places, w.values, w.missing = p, places, values, 0
		errs[i] = w.write(ctx, bands[i].group, numeric[bands[i].from:bands[i].to])
		missing.Add(int64(w.missing))
	})
	return int(missing.Load()), cmp.Or(errs...)
}

func (p *parquetAttributes) fillTexts(ctx context.Context, i int, places []int32, values block.Matrix) (int, error) {
	c, missing := p.columns[i], 0
	err := p.Texts(ctx, p.positions[i], func(row int, cell string) error {
		if places[row] < 0 {
			return nil
		}
		dst := values.Row(int(places[row]))
		err := c.write(&p.cells, dst, cell)
		missing += countMissing(c.in(dst))
		return p.f.cellProblem(c, cell, table.LineOf(row), err)
	})
	return missing, err
}

// bandWriter is one thread's way from the file to the table.
type bandWriter struct {
	*parquetAttributes
	places  []int32
	values  block.Matrix
	readers [bandWidth]table.Numbers
	// tile has the band's values in some rows, column after column.
	tile    []float32
	missing int
}

// tileValues fit the processor's nearest cache. The odd size keeps the columns from sharing its sets.
const tileValues = 272

func (w *bandWriter) write(ctx context.Context, group int, columns []int) (err error) {
	first, readers := w.columns[columns[0]], w.readers[:len(columns)]
	length := len(first.names)
	for i, c := range columns {
		readers[i].Open(w.ParquetColumns, group, w.positions[c], length)
		defer readers[i].Close()
	}
	step := max(1, tileValues*bandWidth/(len(columns)*length))
	w.tile = slices.Grow(w.tile[:0], step*len(columns)*length)
	for row := w.Starts[group]; row < w.Starts[group+1] && err == nil; row += step {
		places := w.places[row:min(row+step, w.Starts[group+1])]
		size := len(places) * length
		for i := 0; i < len(readers) && err == nil; i++ {
			part := w.tile[i*size : (i+1)*size]
			if err = cmp.Or(readers[i].Read(part), ctx.Err()); err == nil {
				err = w.check(w.columns[columns[i]], part, row)
			}
		}
		w.scatter(places, first.start, len(columns), length)
	}
	for i := 0; i < len(readers) && err == nil; i++ {
		err = readers[i].Finish()
	}
	return err
}

// check counts the missing values among some of a column, which start at a row, and refuses infinite ones.
func (w *bandWriter) check(c *column, values []float32, row int) error {
	w.cells.HideMarks(values)
	if allFinite(values) {
		return nil
	}
	for i, value := range values {
		switch row := row + i/len(c.names); {
		case w.places[row] < 0:
		case matrix.IsMissing(value):
			values[i] = matrix.Missing // NaN has many forms, and the result must have one
			w.missing++
		case matrix.IsInfinite(value):
			return w.f.cellProblem(c, "Inf", table.LineOf(row), decimal.ErrTooLarge)
		}
	}
	return nil
}

// allFinite adds 1 to each exponent, which carries into the sign only for NaN and the infinities.
func allFinite(values []float32) bool {
	const exponent, one, sign = 0x7f800000, 0x00800000, 0x80000000
	var carries uint32
	for ; len(values) >= 4; values = values[4:] {
		carries |= (math.Float32bits(values[0])&exponent + one) | (math.Float32bits(values[1])&exponent + one) |
			(math.Float32bits(values[2])&exponent + one) | (math.Float32bits(values[3])&exponent + one)
	}
	for _, value := range values {
		carries |= math.Float32bits(value)&exponent + one
	}
	return carries&sign == 0
}

// scatter writes the tile's rows to their places, from a column of the table on.
func (w *bandWriter) scatter(places []int32, start, columns, length int) {
	const ahead = 8
	rows, width := len(places), columns*length
	tile := w.tile[:rows*width]
	for i, place := range places {
		if i+ahead < rows && places[i+ahead] >= 0 {
			huge.Prefetch(w.values.Row(int(places[i+ahead]))[start:][:width])
		}
		if place < 0 {
			continue
		}
		dst := w.values.Row(int(place))[start:][:width]
		if columns == 1 {
			copy(dst, tile[i*length:])
			continue
		}
		for j, at := 0, i; j < len(dst); j, at = j+1, at+rows {
			dst[j] = tile[at]
		}
	}
}
