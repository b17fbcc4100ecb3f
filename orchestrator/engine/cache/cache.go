// Package cache keeps the stage cache on disk.
//
// An entry is a directory named by its stage's key. It is written aside and renamed into place, so
// it is whole or absent whatever is killed and however many runs share the cache. Nothing is synced:
// a manifest of checksums turns what a power cut or a full disk damaged into a recomputation.
package cache

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"unicode/utf8"

	"github.com/gofrs/flock"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/internal/tempdir"
)

// Cache is a workspace's stage cache, open for one process. It is safe for concurrent use.
//
// Any number of processes, on any machines, may have the same cache open. Each writes only to a scratch folder of its
// own, whose lock shows that it lives. An entry's files never change once it is committed, and are not dropped while
// a living process holds its key.
type Cache struct {
	root    string
	scratch string
	// alive is held until Close. It keeps other processes from clearing scratch and from ignoring holds.
	alive  *flock.Flock
	closed chan struct{}
	next   atomic.Int64
	// lower is the workspace's own cache if that is read-only. Then root is temporary.
	lower     string
	temporary *tempdir.Dir
	holds     holds
	limiter   limiter
}

// Open opens the cache of the workspace at dir, and clears what killed runs left behind.
func Open(dir string) (*Cache, error) {
	c, err := Inspect(dir)
	if err != nil {
		return nil, err
	}
	if !utf8.ValidString(c.root) {
		return nil, problem.New("the workspace's path %q is not valid UTF-8, so plugins cannot be told it; "+
			"rename the folder, or give --workspace another", filepath.Dir(c.root))
	}
	err = c.claimScratch()
	switch {
	case IsReadOnly(err):
		err = c.overlay()
	case err != nil && IsFull(c.Diagnose(err)):
		_, _ = c.Prune(c.loggedSize() / 2) // the next attempt shows whether it helped
		err = c.claimScratch()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use the workspace %s: %w", dir, err)
	}
	c.clearDeadScratch()
	return c, nil
}

// Inspect gives a cache that can only be listed and pruned. It needs no room on the disk, and is not closed.
func Inspect(dir string) (*Cache, error) {
	root, err := filepath.Abs(filepath.Join(dir, "cache"))
	c := &Cache{root: root}
	c.holds.counts, c.limiter.cap, c.limiter.quota = map[string]int{}, math.MaxInt64, math.MaxInt64
	return c, err
}

// Close removes this process's scratch space.
func (c *Cache) Close() error {
	close(c.closed)
	if c.ReadOnly() {
		defer c.temporary.Remove()
	}
	// The trials of an interrupted sweep may still be writing there.
	moved := c.scratch + ".closed"
	if os.Rename(c.scratch, moved) != nil {
		moved = c.scratch
	}
	return errors.Join(os.RemoveAll(moved), os.Remove(c.lockPath()), c.alive.Close())
}

// Dir is the directory that takes new entries.
func (c *Cache) Dir() string { return c.root }

// Dependencies is the directory for the lists of the files that outside plugins have read.
func (c *Cache) Dependencies() string { return filepath.Join(c.root, dependenciesName) }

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
