// Package cache keeps the stage cache on disk.
//
// An entry is a directory named by its stage's key. It is written aside and renamed into place, so
// it is whole or absent whatever is killed and however many runs share the cache. Nothing is synced:
// a manifest of checksums turns what a power cut or a full disk damaged into a recomputation.
package cache

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync/atomic"

	"github.com/gofrs/flock"
)

// Cache is a workspace's stage cache, open for one process. It is safe for concurrent use.
//
// Any number of processes, on any machines, may have the same cache open. Each writes only to a scratch folder of its
// own, whose lock shows that it lives. An entry's files never change once it is committed, and nothing is pruned while
// another process has the cache open.
type Cache struct {
	root    string
	scratch string
	// alive is held until Close. It keeps other processes from clearing scratch and from pruning.
	alive  *flock.Flock
	closed chan struct{}
	next   atomic.Int64
}

// Open opens the cache of the workspace at dir, and clears what killed runs left behind.
func Open(dir string) (*Cache, error) {
	c, err := Inspect(dir)
	if err != nil {
		return nil, err
	}
	if err := c.claimScratch(); err != nil {
		return nil, fmt.Errorf("cannot use the workspace %s: %w", dir, err)
	}
	c.clearDeadScratch()
	return c, nil
}

// Inspect gives a cache that can only be listed and pruned. It needs no room on the disk, and is not closed.
func Inspect(dir string) (*Cache, error) {
	root, err := filepath.Abs(filepath.Join(dir, "cache"))
	return &Cache{root: root}, err
}

// Close removes this process's scratch space.
func (c *Cache) Close() error {
	close(c.closed)
	return errors.Join(os.RemoveAll(c.scratch), os.Remove(c.lockPath()), c.alive.Close())
}

// Dir is the cache's directory.
func (c *Cache) Dir() string { return c.root }

// TempDir makes an empty directory on the cache's file system. Close removes it if the caller does not.
func (c *Cache) TempDir() (string, error) {
	dir := c.TempName()
	if err := os.Mkdir(dir, 0o777); !errors.Is(err, os.ErrNotExist) {
		return dir, err
	}
	return dir, os.MkdirAll(dir, 0o777) // the user deleted the cache meanwhile
}

// TempName is a path for what TempDir would make.
func (c *Cache) TempName() string {
	return filepath.Join(c.scratch, strconv.FormatInt(c.next.Add(1), 10))
}

func (c *Cache) scratchRoot() string { return filepath.Join(c.root, "tmp") }

func (c *Cache) entryDir(key string) string { return filepath.Join(c.root, key[:2], key) }
