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
	mappings []mmap.MMap
	arrays   []any // the keys that it added to origins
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
	err := d.err
	for _, first := range d.arrays {
		origins.Delete(first)
	}
	for _, m := range d.mappings {
		err = errors.Join(err, m.Unmap())
	}
	d.mappings, d.arrays = nil, nil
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

func (d *Dir) mapFile(path string) ([]byte, os.FileInfo, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = f.Close() }()
	info, err := f.Stat()
	if err != nil {
		return nil, nil, err
	}
	m, err := mmap.MapRegion(f, int(info.Size()), mmap.RDONLY, 0, 0)
	if err != nil {
		return nil, nil, fmt.Errorf("%s is empty or cannot be mapped: %w", path, err)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.mappings = append(d.mappings, m)
	return m, info, nil
}

func (d *Dir) remember(first any, o origin) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.arrays = append(d.arrays, first)
	origins.Store(first, o)
}
