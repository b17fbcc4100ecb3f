package table

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/big"
	"slices"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// Parquet opens a Parquet file. Its header counts as line 1, and a list's items are joined by "|".
func Parquet(ctx context.Context, file File) (*Table, error) {
	t := &Table{File: file, Kind: "Parquet", Headed: true, Typed: true}
	t.rows = func(ctx context.Context, visit func(Row) error) error {
		raw, err := file.Raw()
		if err != nil {
			return err
		}
		defer raw.Close()
		var source parquetSource
		if err := guarded(func() error { return source.open(raw) }); err != nil {
			return file.Damaged(err)
		}
		defer source.reader.Close()
		t.Lists = source.lists
		return source.visit(ctx, file, raw.MaxUnpacked(), visit)
	}
	return t.sampled(ctx)
}

// guarded turns the panic of a library that has met a damaged file into an error.
func guarded(call func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	return call()
}

type parquetSource struct {
	reader parquet.Rows
	header []string
	lists  []int
	spell  []func(parquet.Value) string
}

func openParquet(raw Raw) (*parquet.File, error) {
	return parquet.OpenFile(raw, raw.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
}

// parquetName is empty for the index of a pandas frame that has no name.
func parquetName(name string) string {
	if name == "__index_level_0__" {
		return ""
	}
	return name
}

func (s *parquetSource) open(raw Raw) error {
	file, err := openParquet(raw)
	if err != nil {
		return err
	}
	for _, path := range file.Schema().Columns() {
		leaf, _ := file.Schema().Lookup(path...)
		if leaf.MaxRepetitionLevel > 0 {
			s.lists = append(s.lists, len(s.header))
		}
		s.header = append(s.header, parquetName(path[0]))
		s.spell = append(s.spell, speller(leaf.Node.Type()))
	}
	// pyarrow gives an empty frame a group without rows, in which the library cannot seek.
	groups := slices.DeleteFunc(slices.Clone(file.RowGroups()), func(g parquet.RowGroup) bool { return g.NumRows() == 0 })
	s.reader = parquet.MultiRowGroup(groups...).Rows()
	return nil
}

func (s *parquetSource) visit(ctx context.Context, file File, budget int64, visit func(Row) error) error {
	row, records := Row{Line: 1, Cells: make([]string, len(s.header))}, make([]parquet.Row, batchRows)
	if err := visit(Row{1, s.header}); err != nil {
		return err
	}
	for ctx.Err() == nil {
		var n int
		readErr := guarded(func() (err error) {
			n, err = s.reader.ReadRows(records)
			return err
		})
		for _, record := range records[:n] {
			row.Line++
			budget -= s.fill(row.Cells, record)
			if budget < 0 {
				return file.TooLarge()
			}
			if row.Width() > 0 {
				if err := visit(row); err != nil {
					return err
				}
			}
		}
		if errors.Is(readErr, io.EOF) {
			return nil
		}
		if readErr != nil || n == 0 {
			return file.Damaged(errors.Join(readErr, io.ErrNoProgress))
		}
	}
	return ctx.Err()
}

// fill spells a record, and gives its number of values.
func (s *parquetSource) fill(cells []string, record parquet.Row) int64 {
	clear(cells)
	for _, value := range record {
		if column := value.Column(); !value.IsNull() && column < len(cells) {
			if cells[column] != "" {
				cells[column] += "|"
			}
			cells[column] += s.spell[column](value)
		}
	}
	return int64(max(1, len(record)))
}

// speller writes the values of a column as a text file would have them.
func speller(kind parquet.Type) func(parquet.Value) string {
	logical := kind.LogicalType()
	switch {
	case kind.Kind() == parquet.Double:
		return func(v parquet.Value) string { return strconv.FormatFloat(v.Double(), 'f', -1, 64) }
	case kind.Kind() == parquet.Int96: // Spark's times: nanoseconds of the day, then the Julian day
		const julianEpoch = 2440588
		return func(v parquet.Value) string {
			words := v.Int96()
			return spellTime(time.Unix((int64(words[2])-julianEpoch)*86400, int64(words[1])<<32|int64(words[0])))
		}
	case logical == nil:
		return parquet.Value.String
	}
	switch logical := logical.Value.(type) {
	case *format.DateType:
		return func(v parquet.Value) string { return spellTime(time.Unix(86400*int64(v.Int32()), 0)) }
	case *format.TimestampType:
		unit := int64(logical.Unit.Value.Duration())
		perSecond := int64(time.Second) / unit
		return func(v parquet.Value) string {
			return spellTime(time.Unix(v.Int64()/perSecond, v.Int64()%perSecond*unit))
		}
	case *format.DecimalType:
		return func(v parquet.Value) string { return spellDecimal(v, logical.Scale) }
	case *format.IntType:
		if !logical.IsSigned {
			return func(v parquet.Value) string { return strconv.FormatUint(v.Uint64()&(1<<uint8(logical.BitWidth)-1), 10) }
		}
	}
	return parquet.Value.String
}

func spellTime(t time.Time) string { return t.UTC().Format(time.RFC3339Nano) }

// spellDecimal reads an integer, or one in two's complement bytes, with some digits after the point.
func spellDecimal(v parquet.Value, scale int32) string {
	whole := big.NewInt(v.Int64())
	switch v.Kind() {
	case parquet.Int32:
		whole.SetInt64(int64(v.Int32()))
	case parquet.ByteArray, parquet.FixedLenByteArray:
		bytes := v.ByteArray()
		whole.SetBytes(bytes)
		if len(bytes) > 0 && bytes[0] >= 0x80 {
			whole.Sub(whole, new(big.Int).Lsh(big.NewInt(1), uint(8*len(bytes))))
		}
	}
	if scale == 0 {
		return whole.String()
	}
	return fmt.Sprint(whole, "e", -scale)
}
