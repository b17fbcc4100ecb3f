package npy

import (
	"os"
	"slices"
	"sync"
	"syscall"
)

const (
	cachedDirs = 32
	// Mapping a larger directory again costs little beside reading it.
	largestCached = 4 << 20
)

// Identity tells a directory from a later one at the same path.
type Identity struct {
	path     string
	inode    uint64
	modified int64
}

// Identify gives the identity of the directory that is now at path.
func Identify(path string) Identity {
	info, err := os.Stat(path)
	if err != nil {
		return Identity{path: path}
	}
	return Identity{path, info.Sys().(*syscall.Stat_t).Ino, info.ModTime().UnixNano()}
}

// mapCache keeps small directories mapped between their uses, the latest last.
var mapCache struct {
	sync.Mutex
	dirs []*Dir
}

// Borrow is [At] for a directory that is likely to be read again, as the rows are in each trial of
// a sweep. Its arrays may still be mapped from an earlier use.
func Borrow(path string) *Dir {
	d := &Dir{Path: path, borrowed: Identify(path)}
	mapCache.Lock()
	defer mapCache.Unlock()
	if at := slices.IndexFunc(mapCache.dirs, func(kept *Dir) bool { return kept.borrowed == d.borrowed }); at >= 0 {
		d.files = mapCache.dirs[at].files
		mapCache.dirs = slices.Delete(mapCache.dirs, at, at+1)
	}
	return d
}

// keepMapped moves the directory's mappings to the cache.
func (d *Dir) keepMapped() {
	mapCache.Lock()
	defer mapCache.Unlock()
	mapCache.dirs = append(mapCache.dirs, &Dir{borrowed: d.borrowed, files: d.files})
	d.files = files{}
	if len(mapCache.dirs) > cachedDirs {
		_ = mapCache.dirs[0].unmap()
		mapCache.dirs = slices.Delete(mapCache.dirs, 0, 1)
	}
}

// worthKeeping asks for read-only files, which are the workspace's. Others are about to be deleted,
// and a network file system refuses that while they are mapped.
func (d *Dir) worthKeeping() bool {
	var size int64
	for _, m := range d.latest {
		size += m.info.Size()
		if m.info.Mode()&0o222 != 0 {
			return false
		}
	}
	return d.borrowed.inode != 0 && d.err == nil && size > 0 && size <= largestCached
}
