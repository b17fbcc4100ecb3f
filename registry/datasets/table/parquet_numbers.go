package table

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/parquet-go/parquet-go/format"

	"github.com/linklab/linklab/registry/datasets/internal/decimal"
)

// ListLength is the number of items in the first list of a column that has any, or 0. It stops counting past most.
func (p *ParquetColumns) ListLength(column, most int) (length int, _ error) {
	// A missing list and an empty one are each one entry, with fewer levels defined than an item has.
	item := p.Columns[column].leaf.MaxDefinitionLevel
	if p.Columns[column].leaf.Node.Optional() {
		item--
	}
	err := guarded(func() error {
		batch := make([]parquet.Value, batchRows)
		for _, group := range p.groups {
			values := parquet.NewColumnChunkValueReader(group.ColumnChunks()[column])
			n, err := 1, error(nil)
			for n > 0 && err == nil {
				n, err = values.ReadValues(batch)
				for _, value := range batch[:n] {
					if length > 0 && value.RepetitionLevel() == 0 || length > most {
						return values.Close()
					}
					if value.DefinitionLevel() >= item {
						length++
					}
				}
			}
			if closeErr := values.Close(); !errors.Is(err, io.EOF) || length > 0 {
				return errors.Join(closeErr, ignoreEOF(err))
			}
		}
		return nil
	})
	return length, p.Damaged(err)
}

func ignoreEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// Numbers reads the values of a numeric column in one group of rows. A missing value is NaN.
type Numbers struct {
	file   *ParquetColumns
	column ParquetColumn
	pages  parquet.Pages
	page   parquet.Page
	// ready are the values that were decoded and not yet read. They may be the page's own memory.
	ready []float32
	// dictionary, decoded and spread are the stages of a page's values.
	dictionary, decoded, spread []float32
	// Each row has length values. The current one is row, and has had items of them; the first may have been absent.
	length, row, items int
	absent             bool
}

// Open starts on a column whose rows each have so many values. It keeps the memory of an earlier use.
func (n *Numbers) Open(p *ParquetColumns, group, column, length int) {
	*n = Numbers{
		file: p, column: p.Columns[column], pages: p.groups[group].ColumnChunks()[column].Pages(), length: length,
		row: p.Starts[group] - 1, decoded: n.decoded, spread: n.spread,
	}
}

// Close ends the reading of a column.
func (n *Numbers) Close() {
	parquet.Release(n.page)
	_ = n.pages.Close() // it only returns buffers
}

// Read fills dst with the next values.
func (n *Numbers) Read(dst []float32) error {
	for {
		copied := copy(dst, n.ready)
		dst, n.ready = dst[copied:], n.ready[copied:]
		if len(dst) == 0 {
			return nil
		}
		if err := guarded(n.nextPage); err != nil {
			return n.file.Damaged(err)
		}
	}
}

// Finish checks the length of the last list, after all values were read.
func (n *Numbers) Finish() error {
	err := guarded(n.nextPage)
	if errors.Is(err, errRowCount) {
		return nil
	}
	return n.file.Damaged(err)
}

func (n *Numbers) nextPage() (err error) {
	parquet.Release(n.page)
	n.page, err = n.pages.ReadPage()
	if errors.Is(err, io.EOF) && n.items > 0 {
		n.ready, err = n.endRow(n.spread[:0])
		return err
	}
	if err != nil {
		return cmp.Or(ignoreEOF(err), errRowCount)
	}
	count := int(n.page.NumValues() - n.page.NumNulls())
	n.ready = n.decodePage(count)
	if n.page.NumNulls() > 0 {
		n.ready = n.withGaps(n.ready)
	}
	if n.column.List {
		return n.checkLists()
	}
	return nil
}

func (n *Numbers) decodePage(count int) []float32 {
	data, dictionary := n.page.Data(), n.page.Dictionary()
	if dictionary == nil {
		return n.decode(&n.decoded, data, count)
	}
	if n.dictionary == nil {
		n.dictionary = n.decode(new([]float32), dictionary.Page().Data(), dictionary.Len())
	}
	n.decoded = slices.Grow(n.decoded[:0], count)[:count]
	decoded, values := n.decoded, n.dictionary
	for i, index := range data.Int32()[:count] {
		decoded[i] = values[index]
	}
	return decoded
}

// decode gives so many values as float32, in buffer unless they are so already.
func (n *Numbers) decode(buffer *[]float32, data encoding.Values, count int) []float32 {
	kind := n.column.leaf.Node.Type()
	if kind.Kind() == parquet.Float {
		return data.Float()[:count]
	}
	*buffer = slices.Grow((*buffer)[:0], count)[:count]
	dst, unsigned := *buffer, false
	if logical := kind.LogicalType(); logical != nil {
		integer, isInteger := logical.Value.(*format.IntType)
		unsigned = isInteger && !integer.IsSigned
	}
	switch {
	case kind.Kind() == parquet.Double:
		narrow(dst, data.Double())
	case kind.Kind() == parquet.Int32 && unsigned:
		narrow(dst, data.Uint32())
	case kind.Kind() == parquet.Int32:
		narrow(dst, data.Int32())
	case kind.Kind() == parquet.Int64 && unsigned:
		narrow(dst, data.Uint64())
	case kind.Kind() == parquet.Int64:
		narrow(dst, data.Int64())
	case kind.Kind() == parquet.Boolean:
		bits := data.Boolean()
		for i := range dst {
			dst[i] = float32(bits[i/8] >> (i % 8) & 1)
		}
	default:
		halves, _ := data.FixedLenByteArray()
		for i := range dst {
			dst[i] = float32(decimal.Half(binary.LittleEndian.Uint16(halves[2*i:])))
		}
	}
	return dst
}

func narrow[T float64 | int32 | uint32 | int64 | uint64](dst []float32, values []T) {
	for i, value := range values[:len(dst)] {
		dst[i] = float32(value)
	}
}

var notANumber = float32(math.NaN())

// withGaps puts NaN where the page has no value.
func (n *Numbers) withGaps(values []float32) []float32 {
	n.spread = n.spread[:0]
	for _, level := range n.page.DefinitionLevels() {
		if int(level) == n.column.leaf.MaxDefinitionLevel {
			n.spread, values = append(n.spread, values[0]), values[1:]
		} else {
			n.spread = append(n.spread, notANumber)
		}
	}
	return n.spread
}

// checkLists sees that the page's lists have the column's length, and gives it to those that are missing.
func (n *Numbers) checkLists() (err error) {
	starts, levels := n.page.RepetitionLevels(), n.page.DefinitionLevels()
	values, padded, pads := n.ready, []float32(nil), n.page.NumNulls() > 0 || n.absent
	for at := 0; at < len(starts) && err == nil; {
		if starts[at] == 0 {
			padded, err = n.endRow(padded)
			n.row, n.absent = n.row+1, int(levels[at]) < n.column.leaf.MaxDefinitionLevel
		}
		size := 1 + bytes.IndexByte(starts[at+1:], 0)
		if size == 0 {
			size = len(starts) - at
		}
		if pads {
			padded = append(padded, values[at:at+size]...)
		}
		at, n.items = at+size, n.items+size
	}
	if pads {
		n.ready = padded
	}
	return err
}

// endRow appends the values that a missing list lacks.
func (n *Numbers) endRow(values []float32) ([]float32, error) {
	items := n.items
	n.items = 0
	switch {
	case items == 1 && n.absent:
		return append(values, slices.Repeat([]float32{notANumber}, n.length-1)...), nil
	case items != 0 && items != n.length:
		return nil, n.file.Problem(LineOf(n.row), "is ragged: the list in the column %.60q has %d values, and the first "+
			"has %d; give all the same length", n.column.Name, items, n.length)
	}
	return values, nil
}
