// Package npy stores arrays as NumPy .npy files and maps them back into memory without a copy.
package npy

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/edsrzf/mmap-go"
)

// Dir is a directory of arrays and JSON documents.
//
// It keeps its first error, as bufio.Writer does: make several calls, then check Err.
// Arrays that were read from it are read-only, and valid until Close.
type Dir struct {
	Path string

	mu       sync.Mutex
	err      error
	borrowed Identity
	files
}

// files are the arrays that a directory has mapped.
type files struct {
	mappings []mmap.MMap
	// latest saves a directory that stays open from mapping a file again with each read.
	latest map[string]mapping
	arrays []any // the keys that it added to origins
}

type mapping struct {
	header Header
	values []byte
	info   os.FileInfo
}

// At returns the directory at path, without touching the disk.
func At(path string) *Dir { return &Dir{Path: path} }

// Create makes the directory at path.
func Create(path string) *Dir {
	d := At(path)
	d.Fail(os.MkdirAll(path, 0o777))
	return d
}

// File is the path of a file in the directory.
func (d *Dir) File(name string) string { return filepath.Join(d.Path, name) }

// Has reports whether the directory holds the array name.
func (d *Dir) Has(name string) bool {
	_, err := os.Stat(d.File(name + extension))
	return err == nil
}

// Err is the first error of any read or write.
func (d *Dir) Err() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.err
}

// Fail records err, unless it is nil or an earlier error stands.
func (d *Dir) Fail(err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.err == nil {
		d.err = err
	}
}

// Close unmaps the arrays that were read, and returns the first error.
func (d *Dir) Close() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.worthKeeping() {
		d.keepMapped()
	}
	if err := d.unmap(); err != nil {
		return errors.Join(d.err, err)
	}
	return d.err
}

func (f *files) unmap() (err error) {
	for _, first := range f.arrays {
		origins.Delete(first)
	}
	for _, m := range f.mappings {
		err = errors.Join(err, m.Unmap())
	}
	*f = files{}
	return err
}

// WriteJSON stores value as name.json.
func (d *Dir) WriteJSON(name string, value any) {
	data, err := json.Marshal(value)
	if err == nil {
		err = os.WriteFile(d.File(name+".json"), data, 0o666)
	}
	d.Fail(err)
}

// ReadJSON fills value from name.json.
func (d *Dir) ReadJSON(name string, value any) {
	path := d.File(name + ".json")
	data, err := os.ReadFile(path)
	if err != nil {
		d.Fail(err)
	} else if err := json.Unmarshal(data, value); err != nil {
		d.Fail(fmt.Errorf("%s: %w", path, err))
	}
}

func (d *Dir) mapFile(path string) (mapping, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if m, ok := d.latest[path]; ok {
		return m, nil
	}
	f, err := os.Open(path)
	if err != nil {
		return mapping{}, err
	}
	defer func() { _ = f.Close() }()
	info, err := f.Stat()
	if err != nil {
		return mapping{}, err
	}
	m, err := mmap.MapRegion(f, int(info.Size()), mmap.RDONLY, 0, 0)
	if err != nil {
		return mapping{}, fmt.Errorf("%s is empty or cannot be mapped: %w", path, err)
	}
	d.mappings = append(d.mappings, m)
	header, values, err := ParseHeader(m)
	if err != nil {
		return mapping{}, fmt.Errorf("%s: %w", path, err)
	}
	if d.latest == nil {
		d.latest = map[string]mapping{}
	}
	d.latest[path] = mapping{header, values, info}
	return d.latest[path], nil
}

// create makes a new file in place of any old one, which may be mapped or linked elsewhere.
func (d *Dir) create(path string) (*os.File, error) {
	d.mu.Lock()
	delete(d.latest, path)
	d.mu.Unlock()
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, os.ErrExist) && os.Remove(path) == nil {
		return os.Create(path)
	}
	return f, err
}

func (d *Dir) remember(first any, o origin) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if _, known := origins.LoadOrStore(first, o); !known {
		d.arrays = append(d.arrays, first)
	}
}
