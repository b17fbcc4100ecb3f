// Package state writes the memory that some values reach to a file, and reads it back into the same places.
//
// Unlike encoding/gob it keeps every bit and every unexported field, and fills arrays where they are, so that a
// training goes on exactly as it would have. Only the program that wrote a file can read it.
package state

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"unsafe"
)

// deepest is far more levels than a state has, unless it has a cycle.
const deepest = 1000

var errOtherShape = errors.New("the state is not laid out as it was when the checkpoint was saved")

// Write makes a new file at path, since the old one may be linked elsewhere.
func Write(path string, values []any) error {
	if err := errors.Join(os.RemoveAll(path), os.MkdirAll(filepath.Dir(path), 0o777)); err != nil {
		return err
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	w := walker{move: out.Write}
	w.walk(reflect.ValueOf(values), 0)
	return cmp.Or(w.err, out.Flush(), file.Close())
}

// Read fills values from the file at path.
func Read(path string, values []any) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	in := bufio.NewReader(file)
	w := walker{move: func(memory []byte) (int, error) { return io.ReadFull(in, memory) }}
	w.walk(reflect.ValueOf(values), 0)
	if _, err := in.ReadByte(); w.err == nil && err == nil {
		return errOtherShape
	}
	return w.err
}

// walker visits memory in a fixed order. Its move either writes that out or fills it, so one walk serves both ways.
type walker struct {
	move func(memory []byte) (int, error)
	err  error
}

func (w *walker) walk(v reflect.Value, depth int) {
	switch kind := v.Kind(); {
	case w.err != nil || !v.IsValid():
	case depth > deepest:
		w.err = fmt.Errorf("a checkpoint cannot hold a %s that refers to itself", v.Type())
	case kind == reflect.Interface:
		w.walk(v.Elem(), depth+1)
	case kind == reflect.Pointer:
		w.pointer(v, depth)
	case kind == reflect.Slice:
		w.slice(v, depth)
	case !v.CanAddr():
		w.err = fmt.Errorf("a checkpoint cannot restore a %s that is given by value; give a pointer to it", v.Type())
	case isFlat(v.Type()):
		w.memory(v.Addr().UnsafePointer(), int(v.Type().Size()))
	case kind == reflect.String:
		text := []byte(v.String())
		w.slice(reflect.ValueOf(&text).Elem(), depth)
		v.SetString(string(text))
	case kind == reflect.Array:
		w.elements(v, depth)
	case kind == reflect.Struct:
		for i := range v.NumField() {
			field := v.Field(i)
			w.walk(reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem(), depth+1)
		}
	default:
		w.err = fmt.Errorf("a checkpoint cannot hold a %s", v.Type())
	}
}

func (w *walker) pointer(v reflect.Value, depth int) {
	if length := w.resize(v, func() int { return 1 }); length > 0 {
		w.walk(v.Elem(), depth+1)
	}
}

func (w *walker) slice(v reflect.Value, depth int) {
	length := w.resize(v, v.Len)
	if element := v.Type().Elem(); isFlat(element) {
		w.memory(v.UnsafePointer(), max(length, 0)*int(element.Size()))
	} else {
		w.elements(v, depth)
	}
}

func (w *walker) elements(v reflect.Value, depth int) {
	for i := range v.Len() {
		w.walk(v.Index(i), depth+1)
	}
}

// resize moves the length of a slice or a pointer, which is -1 for nil, and makes it anew if it had another.
func (w *walker) resize(v reflect.Value, lengthOf func() int) int {
	present := -1
	if !v.IsNil() {
		present = lengthOf()
	}
	length := present
	w.memory(unsafe.Pointer(&length), int(unsafe.Sizeof(length)))
	switch {
	case w.err != nil:
		return -1
	case length == present:
	case !v.CanSet():
		w.err = fmt.Errorf("%w: a %s has changed its length; give a pointer to it", errOtherShape, v.Type())
		return -1
	case length < 0:
		v.SetZero()
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
	default:
		v.Set(reflect.MakeSlice(v.Type(), length, length))
	}
	return length
}

func (w *walker) memory(at unsafe.Pointer, size int) {
	if w.err != nil || size == 0 {
		return
	}
	_, w.err = w.move(unsafe.Slice((*byte)(at), size))
	if errors.Is(w.err, io.EOF) || errors.Is(w.err, io.ErrUnexpectedEOF) {
		w.err = errOtherShape
	}
}

// isFlat reports whether a type is made of numbers alone.
func isFlat(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return isFlat(t.Elem())
	case reflect.Struct:
		for i := range t.NumField() {
			if !isFlat(t.Field(i).Type) {
				return false
			}
		}
		return true
	default:
		return t.Kind() >= reflect.Bool && t.Kind() <= reflect.Complex128
	}
}
