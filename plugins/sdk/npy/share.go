package npy

import (
	"os"
	"slices"
	"sync"
	"unsafe"
)

// origins maps the address of a mapped array's first value to its origin.
var origins sync.Map

// origin is the file behind a mapped array.
type origin struct {
	path  string
	info  os.FileInfo
	shape []int
	count int
}

// Share is [Write], but makes a hard link if data is the whole of a mapped file with that shape.
func Share[T Element](d *Dir, name string, data []T, shape ...int) {
	if len(shape) == 0 {
		shape = []int{len(data)}
	}
	if found, ok := origins.Load(unsafe.SliceData(data)); ok {
		o := found.(origin)
		if o.count == len(data) && slices.Equal(o.shape, shape) && o.link(d.File(name+extension)) {
			return
		}
	}
	Write(d, name, data, shape...)
}

// link fails across file systems, and if the origin was moved or replaced since it was mapped.
func (o origin) link(path string) bool {
	info, err := os.Stat(o.path)
	return err == nil && os.SameFile(info, o.info) && os.Link(o.path, path) == nil
}

// ShareStrings is [WriteStrings] by way of [Share].
func ShareStrings(d *Dir, name string, s Strings) {
	Share(d, name+".ends", s.Ends)
	Share(d, name+".bytes", s.Bytes)
}
