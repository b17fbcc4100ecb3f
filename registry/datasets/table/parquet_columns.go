package table

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"unsafe"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// ParquetColumns reads a Parquet file column by column, which spares its numbers the way through text.
type ParquetColumns struct {
	File
	Columns []ParquetColumn
	// Starts has the first row of each group of rows, and then the number of rows.
	Starts []int
	groups []parquet.RowGroup
}

// ParquetColumn describes a column. That of pandas' unnamed index has no name.
type ParquetColumn struct {
	Name string
	// Numeric says that its values, or the items of its lists, are numbers or booleans; Whole, that they are integers.
	Numeric, Whole, List bool
	leaf                 parquet.LeafColumn
}

// OpenParquetColumns reads the file's description. The caller closes the result.
func (f File) OpenParquetColumns() (*ParquetColumns, io.Closer, error) {
	raw, err := f.Raw()
	if err != nil {
		return nil, nil, err
	}
	p := &ParquetColumns{File: f, Starts: []int{0}}
	err = guarded(func() error {
		file, err := openParquet(raw)
		if err != nil {
			return err
		}
		elements := slices.DeleteFunc(slices.Clone(file.Metadata().Schema), func(e format.SchemaElement) bool {
			return !e.Type.Valid
		})
		for i, path := range file.Schema().Columns() {
			leaf, _ := file.Schema().Lookup(path...)
			p.Columns = append(p.Columns, describeLeaf(path, leaf, elements[i]))
		}
		p.groups = file.RowGroups()
		for i, group := range p.groups {
			if group.NumRows() < 0 || group.NumRows() > raw.MaxUnpacked()-int64(p.Starts[i]) {
				return f.TooLarge()
			}
			p.Starts = append(p.Starts, p.Starts[i]+int(group.NumRows()))
		}
		return nil
	})
	if err != nil {
		return nil, nil, errors.Join(f.Damaged(err), raw.Close())
	}
	return p, raw, nil
}

func describeLeaf(path []string, leaf parquet.LeafColumn, element format.SchemaElement) ParquetColumn {
	c := ParquetColumn{Name: parquetName(path[0]), List: leaf.MaxRepetitionLevel > 0, leaf: leaf}
	if len(path) > 1 && !c.List {
		c.Name = strings.Join(path, ".")
	}
	kind := leaf.Node.Type()
	var logical any
	if kind.LogicalType() != nil {
		logical = kind.LogicalType().Value
	}
	switch logical.(type) {
	case nil, *format.IntType:
		c.Whole = kind.Kind() == parquet.Int32 || kind.Kind() == parquet.Int64
		c.Numeric = c.Whole || kind.Kind() == parquet.Boolean || kind.Kind() == parquet.Float || kind.Kind() == parquet.Double
	}
	_, isHalf := element.LogicalType.Value.(*format.Float16Type) // the library's own types lack it
	c.Numeric = c.Numeric || isHalf
	return c
}

// Rows is the number of rows.
func (p *ParquetColumns) Rows() int { return p.Starts[len(p.groups)] }

// LineOf is what messages call a row. The header counts as line 1.
func LineOf(row int) int { return row + 2 }

var errRowCount = errors.New("a column has another number of rows than its group")

// Texts visits each cell of a column as a text file would have it. A cell is valid only during its visit.
func (p *ParquetColumns) Texts(ctx context.Context, column int, visit func(row int, cell string) error) error {
	for group := range p.groups {
		cells := cellJoiner{spell: speller(p.Columns[column].leaf.Node.Type()), visit: visit}
		cells.row, cells.end = p.Starts[group], p.Starts[group+1]
		err := guarded(func() error {
			values := parquet.NewColumnChunkValueReader(p.groups[group].ColumnChunks()[column])
			defer values.Close()
			return cells.read(ctx, values, p.Columns[column].leaf.Node.Type())
		})
		if err != nil {
			return cmp.Or(ctx.Err(), p.Damaged(err))
		}
	}
	return nil
}

// cellJoiner makes cells of a column's values. The items of a list are joined by "|".
type cellJoiner struct {
	spell    func(parquet.Value) string
	visit    func(row int, cell string) error
	row, end int
	cell     []byte
	started  bool
}

func (j *cellJoiner) read(ctx context.Context, values parquet.ValueReader, kind parquet.Type) error {
	batch := make([]parquet.Value, batchRows)
	isText := kind.Kind() == parquet.ByteArray && kind.LogicalType() != nil && kind.LogicalType().String() == "STRING"
	for ctx.Err() == nil {
		n, readErr := values.ReadValues(batch)
		for _, value := range batch[:n] {
			if err := j.take(value, isText); err != nil {
				return err
			}
		}
		if errors.Is(readErr, io.EOF) {
			if err := j.finishCell(); err != nil || j.row == j.end {
				return err
			}
			return errRowCount
		}
		if readErr != nil || n == 0 {
			return errors.Join(readErr, io.ErrNoProgress)
		}
	}
	return ctx.Err()
}

func (j *cellJoiner) take(value parquet.Value, isText bool) (err error) {
	if value.RepetitionLevel() == 0 {
		err = j.finishCell()
	} else if !value.IsNull() {
		j.cell = append(j.cell, '|')
	}
	j.started = true
	switch {
	case value.IsNull():
	case isText:
		j.cell = append(j.cell, value.ByteArray()...)
	default:
		j.cell = append(j.cell, j.spell(value)...)
	}
	return err
}

func (j *cellJoiner) finishCell() error {
	if !j.started {
		return nil
	}
	if j.row == j.end {
		return errRowCount
	}
	err := j.visit(j.row, unsafe.String(unsafe.SliceData(j.cell), len(j.cell)))
	j.row, j.cell, j.started = j.row+1, j.cell[:0], false
	return err
}
