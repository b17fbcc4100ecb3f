// Package cache keeps the stage cache on disk.
//
// An entry is a directory named by its stage's key. It is written aside and renamed into place, so
// it is whole or absent whatever is killed and however many runs share the cache. Nothing is synced:
// a manifest of checksums turns what a power cut or a full disk damaged into a recomputation.
package cache

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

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
	alive *flock.Flock
	next  atomic.Int64
}

// Open opens the cache of the workspace at dir, and clears what killed runs left behind.
func Open(dir string) (*Cache, error) {
	root, err := filepath.Abs(filepath.Join(dir, "cache"))
	if err != nil {
		return nil, err
	}
	c := &Cache{root: root}
	if err := c.claimScratch(); err != nil {
		return nil, fmt.Errorf("cannot use the workspace %s: %w", dir, err)
	}
	c.clearDeadScratch()
	return c, nil
}

// Close removes this process's scratch space.
func (c *Cache) Close() error {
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

const lockSuffix = ".lock"

func (c *Cache) claimScratch() error {
	if err := os.MkdirAll(c.scratchRoot(), 0o777); err != nil {
		return err
	}
	c.scratch = filepath.Join(c.scratchRoot(), fmt.Sprintf("%s%d-%s", hostPrefix(), os.Getpid(), rand.Text()[:12]))
	// The lock gets its name only once it is held, or another process could clear it in between.
	c.alive = flock.New(c.scratch + ".new")
	if err := c.alive.Lock(); err != nil {
		return err
	}
	if err := os.Rename(c.alive.Path(), c.lockPath()); err != nil {
		return err
	}
	return os.Mkdir(c.scratch, 0o777)
}

func (c *Cache) lockPath() string { return c.scratch + lockSuffix }

// clearDeadScratch removes the scratch space of dead processes, and reports whether others are alive.
func (c *Cache) clearDeadScratch() (shared bool) {
	locks, _ := os.ReadDir(c.scratchRoot())
	for _, lock := range locks {
		path := filepath.Join(c.scratchRoot(), lock.Name())
		if !strings.HasSuffix(path, lockSuffix) || path == c.lockPath() {
			continue
		}
		if !abandoned(path) {
			shared = true
			continue
		}
		if os.RemoveAll(strings.TrimSuffix(path, lockSuffix)) == nil {
			_ = os.Remove(path)
		}
	}
	return shared
}

func abandoned(lockPath string) bool {
	// Some network file systems do not show a lock to other machines, so there only age tells.
	if !strings.HasPrefix(filepath.Base(lockPath), hostPrefix()) {
		info, err := os.Stat(lockPath)
		return err == nil && time.Since(info.ModTime()) > 14*24*time.Hour
	}
	lock := flock.New(lockPath)
	defer lock.Close()
	free, _ := lock.TryLock()
	return free
}

func hostPrefix() string {
	host, _ := os.Hostname()
	return host + "@"
}
