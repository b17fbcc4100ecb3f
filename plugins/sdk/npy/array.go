package npy

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unsafe"
)

const (
	extension = ".npy"
	magic     = "\x93NUMPY"
	alignment = 64
)

// Element is a type that an array can hold.
type Element interface {
	uint8 | int32 | int64 | uint64 | float32 | float64
}

// Write stores data as name.npy. Without a shape, the array has one dimension.
func Write[T Element](d *Dir, name string, data []T, shape ...int) {
	if len(shape) == 0 {
		shape = []int{len(data)}
	}
	write(d, name, shape, [][]T{data})
}

// WritePieces stores the concatenation of some pieces as name.npy, without building it in memory.
func WritePieces[T Element](d *Dir, name string, pieces [][]T) {
	count := 0
	for _, piece := range pieces {
		count += len(piece)
	}
	write(d, name, []int{count}, pieces)
}

func write[T Element](d *Dir, name string, shape []int, pieces [][]T) {
	f, err := d.create(d.File(name + extension))
	if err != nil {
		d.Fail(err)
		return
	}
	// The writer keeps its first error for Flush, and hands large pieces straight to the file.
	w := bufio.NewWriterSize(f, min(4<<10*len(pieces), 256<<10))
	_, _ = w.Write(header(descriptor[T](), shape))
	for _, piece := range pieces {
		_, _ = w.Write(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(piece))), len(piece)*sizeOf[T]()))
	}
	d.Fail(errors.Join(w.Flush(), f.Close()))
}

// Read maps name.npy. It returns nil after an error, which the directory keeps.
func Read[T Element](d *Dir, name string) []T {
	data, _ := ReadShaped[T](d, name)
	return data
}

// ReadShaped is Read that also gives the array's shape.
func ReadShaped[T Element](d *Dir, name string) ([]T, []int) {
	path := d.File(name + extension)
	file, err := d.mapFile(path)
	if err != nil {
		d.Fail(err)
		return nil, nil
	}
	data, shape, err := view[T](file.header, file.values)
	if err != nil {
		d.Fail(fmt.Errorf("%s: %w", path, err))
	}
	if len(data) > 0 {
		d.remember(&data[0], origin{path, file.info, shape, len(data)})
	}
	return data, shape
}

func view[T Element](h Header, body []byte) ([]T, []int, error) {
	if want := descriptor[T](); h.Type != want {
		return nil, nil, fmt.Errorf("holds %s values where %s are due", h.Type, want)
	}
	if want := h.Count() * sizeOf[T](); len(body) != want {
		return nil, nil, fmt.Errorf("is truncated or damaged: shape %v needs %d bytes, and it has %d",
			h.Shape, want, len(body))
	}
	if len(body) == 0 {
		return []T{}, h.Shape, nil
	}
	if uintptr(unsafe.Pointer(&body[0]))%uintptr(sizeOf[T]()) != 0 {
		return nil, nil, errors.New("its values are not aligned")
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&body[0])), h.Count()), h.Shape, nil
}

// Header describes the values of a .npy file.
type Header struct {
	Type  string // NumPy's descriptor, such as "<f4"
	Shape []int
}

// Count is the number of values.
func (h Header) Count() int {
	count := 1
	for _, n := range h.Shape {
		count *= n
	}
	return count
}

var (
	typeField  = regexp.MustCompile(`'descr':\s*'([^']*)'`)
	shapeField = regexp.MustCompile(`'shape':\s*\(([^)]*)\)`)
	errHeader  = errors.New("is not a whole .npy array")
)

// ParseHeader splits the bytes of a .npy file into its header and its values.
func ParseHeader(file []byte) (Header, []byte, error) {
	if len(file) < 12 || string(file[:len(magic)]) != magic {
		return Header{}, nil, errHeader
	}
	start, length := 10, int(binary.LittleEndian.Uint16(file[8:]))
	if file[len(magic)] > 1 {
		start, length = 12, int(binary.LittleEndian.Uint32(file[8:]))
	}
	if start+length > len(file) {
		return Header{}, nil, errHeader
	}
	text := file[start : start+length]
	kind, shape := typeField.FindSubmatch(text), shapeField.FindSubmatch(text)
	if kind == nil || shape == nil {
		return Header{}, nil, errHeader
	}
	h := Header{Type: string(kind[1])}
	for field := range strings.FieldsSeq(strings.ReplaceAll(string(shape[1]), ",", " ")) {
		n, err := strconv.Atoi(field)
		if err != nil || n < 0 || n > math.MaxInt/16/max(h.Count(), 1) {
			return Header{}, nil, errHeader
		}
		h.Shape = append(h.Shape, n)
	}
	if len(h.Shape) > 1 && bytes.Contains(text, []byte("'fortran_order': True")) {
		return Header{}, nil, errors.New("is stored by columns; save it in C order")
	}
	return h, file[start+length:], nil
}

func header(kind string, shape []int) []byte {
	text := "{'descr': '" + kind + "', 'fortran_order': False, 'shape': ("
	for _, n := range shape {
		text += strconv.Itoa(n) + ","
	}
	text += "), }"
	const prefix = len(magic) + 4
	text += strings.Repeat(" ", alignment-1-(prefix+len(text))%alignment) + "\n"
	return append(binary.LittleEndian.AppendUint16([]byte(magic+"\x01\x00"), uint16(len(text))), text...)
}

func sizeOf[T Element]() int {
	var zero T
	return int(unsafe.Sizeof(zero))
}

func descriptor[T Element]() string {
	var zero T
	switch any(zero).(type) {
	case uint8:
		return "|u1"
	case int32:
		return "<i4"
	case int64:
		return "<i8"
	case uint64:
		return "<u8"
	case float32:
		return "<f4"
	default:
		return "<f8"
	}
}
