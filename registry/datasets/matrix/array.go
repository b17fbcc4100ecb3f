package matrix

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/linklab/linklab/plugins/sdk/npy"
	"github.com/linklab/linklab/registry/datasets/internal/decimal"
	"github.com/linklab/linklab/registry/datasets/table"
)

const arrayMagic = "\x93NUMPY"

// IsArray reports whether a file that starts so is a NumPy array.
func IsArray(start []byte) bool { return bytes.HasPrefix(start, []byte(arrayMagic)) }

var order = binary.LittleEndian

var decoders = map[string]func([]byte) float64{
	"|b1": func(b []byte) float64 { return float64(b[0]) },
	"|u1": func(b []byte) float64 { return float64(b[0]) },
	"|i1": func(b []byte) float64 { return float64(int8(b[0])) },
	"<u2": func(b []byte) float64 { return float64(order.Uint16(b)) },
	"<i2": func(b []byte) float64 { return float64(int16(order.Uint16(b))) },
	"<u4": func(b []byte) float64 { return float64(order.Uint32(b)) },
	"<i4": func(b []byte) float64 { return float64(int32(order.Uint32(b))) },
	"<u8": func(b []byte) float64 { return float64(order.Uint64(b)) },
	"<i8": func(b []byte) float64 { return float64(int64(order.Uint64(b))) },
	"<f2": func(b []byte) float64 { return decimal.Half(order.Uint16(b)) },
	"<f4": func(b []byte) float64 { return float64(math.Float32frombits(order.Uint32(b))) },
	"<f8": func(b []byte) float64 { return math.Float64frombits(order.Uint64(b)) },
}

func decoderOf(kind string) (decode func([]byte) float64, size int, err error) {
	if decoders[kind] == nil {
		return nil, 0, fmt.Errorf("it has values of the kind %.20q, which are not plain numbers", kind)
	}
	return decoders[kind], int(kind[2] - '0'), nil
}

// Decode gives the values of a NumPy array, whose kind is a descriptor such as "<i4".
func Decode(kind string, body []byte) ([]float64, error) {
	decode, size, err := decoderOf(kind)
	if err != nil {
		return nil, err
	}
	values := make([]float64, len(body)/size)
	for i := range values {
		values[i] = decode(body[i*size:])
	}
	return values, nil
}

// array is the header of a .npy file.
type array struct {
	npy.Header
	// offset is where the values start.
	offset    int64
	byColumns bool
}

func openArray(file table.File) (a array, err error) {
	const longestHeader = 4 << 10
	start, err := file.Start(longestHeader)
	if err != nil {
		return a, err
	}
	// The SDK maps arrays, and so takes only those that are stored by rows.
	byRows := bytes.Replace(start, []byte("'fortran_order': True"), []byte("'fortran_order':False"), 1)
	header, body, err := npy.ParseHeader(byRows)
	switch {
	case err != nil:
		return a, file.Problem(0, "%v", err)
	case header.Type == "|O":
		return a, file.Problem(0, "holds a Python pickle, which can run code and is not read; "+
			"save an array of numbers, or of identifiers with astype(str)")
	}
	return array{header, int64(len(start) - len(body)), !bytes.Equal(start, byRows)}, nil
}

// read hands use the array's values.
func (a array) read(file table.File, use func(io.Reader) error) error {
	return file.Read(func(content io.Reader) error {
		if _, err := io.CopyN(io.Discard, content, a.offset); err != nil {
			return file.Damaged(err)
		}
		return use(bufio.NewReaderSize(content, 256<<10))
	})
}

// all gives the bytes of all values, each of some size. It takes no more memory than the file has bytes.
func (a array) all(file table.File, size int) (body []byte, err error) {
	err = a.read(file, func(values io.Reader) error {
		body, err = io.ReadAll(values)
		if err == nil && len(body)/size < a.Count() {
			err = io.ErrUnexpectedEOF
		}
		return file.Damaged(err)
	})
	return body, err
}

// OfArray reads a matrix from a .npy file.
func OfArray(ctx context.Context, file table.File, settings Settings) (*Matrix, error) {
	a, err := openArray(file)
	if err != nil {
		return nil, err
	}
	decode, size, err := decoderOf(a.Type)
	if err != nil {
		return nil, file.Problem(0, "is no matrix: %v", err)
	}
	if len(a.Shape) == 0 || len(a.Shape) > 2 || a.Count() == 0 {
		return nil, file.Problem(0, "has the shape %v; save an array of rows and columns", a.Shape)
	}
	m := newMatrix(file, "a NumPy array", settings)
	rows := a.Shape[0]
	m.width = a.Count() / rows
	m.source = func(ctx context.Context, s *scan) (err error) {
		return a.read(file, func(values io.Reader) error {
			body, step := make([]byte, m.width*size), size
			if a.byColumns {
				body, err = a.all(file, size)
				step *= rows
			}
			row := &Row{m: m, scratch: m.newScratch(), decode: func(dst []float32, index int) {
				at := 0
				if a.byColumns {
					at = index * size
				}
				for i := range dst {
					dst[i] = float32(decode(body[at+i*step:]))
				}
			}}
			for row.Line = 1; row.Line <= rows && err == nil; row.Line++ {
				if !a.byColumns {
					_, err = io.ReadFull(values, body)
				}
				if err = cmp.Or(file.Damaged(err), ctx.Err()); err == nil {
					err = s.take(row)
				}
			}
			return err
		})
	}
	return m, m.identify(ctx)
}

// arrayIDs reads identifiers from an array of texts or of whole numbers.
func arrayIDs(file table.File) (ids []string, err error) {
	a, err := openArray(file)
	if err != nil {
		return nil, err
	}
	kind := strings.TrimRight(a.Type, "0123456789")
	size, _ := strconv.Atoi(a.Type[len(kind):])
	var spell func([]byte) string
	switch {
	case kind == "<U":
		size *= 4
		spell = func(item []byte) string {
			letters := make([]rune, len(item)/4)
			for i := range letters {
				letters[i] = rune(order.Uint32(item[4*i:]))
			}
			return string(letters)
		}
	case kind == "|S":
		spell = func(item []byte) string { return string(item) }
	case decoders[a.Type] != nil:
		spell = func(item []byte) string { return strconv.FormatFloat(decoders[a.Type](item), 'f', -1, 64) }
	}
	if spell == nil || size <= 0 {
		return nil, file.Problem(0, "has values of the kind %.20q; save the identifiers as text, one a line", a.Type)
	}
	body, err := a.all(file, size)
	for i := 0; err == nil && i < a.Count(); i++ {
		ids = append(ids, strings.TrimRight(spell(body[i*size:][:size]), "\x00"))
	}
	return ids, err
}
