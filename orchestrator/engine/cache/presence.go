package cache

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// A process shows that it lives in two ways: it holds a lock on a file, and it touches that file. The lock tells at
// once, but some file systems have none, and some do not show it to other machines.
const (
	lockSuffix = ".lock"
	touchEvery = 30 * time.Second
	// deadAfter allows for clocks that differ, and for the caches of a network file system.
	deadAfter = 10 * time.Minute
)

func (c *Cache) claimScratch() error {
	if err := os.MkdirAll(c.scratchRoot(), 0o777); err != nil {
		return err
	}
	c.scratch = filepath.Join(c.scratchRoot(), fmt.Sprintf("%s%d-%s", hostPrefix(), os.Getpid(), rand.Text()[:12]))
	// The lock gets its name only once it is held, or another process could clear it in between.
	c.alive = flock.New(c.scratch + ".new")
	if err := os.WriteFile(c.alive.Path(), nil, 0o666); err != nil {
		return err
	}
	_ = c.alive.Lock() // where that fails, it fails for the others too
	if err := os.Rename(c.alive.Path(), c.lockPath()); err != nil {
		return err
	}
	if err := os.Mkdir(c.scratch, 0o777); err != nil {
		return errors.Join(err, os.Remove(c.lockPath()), c.alive.Close())
	}
	c.closed = make(chan struct{})
	go c.keepTouching()
	return nil
}

func (c *Cache) keepTouching() {
	for {
		select {
		case <-c.closed:
			return
		case now := <-time.After(touchEvery):
			touch(c.lockPath(), now)
		}
	}
}

// touch sets a file's time, if the file is still there and may be written to.
func touch(path string, at time.Time) { _ = os.Chtimes(path, at, at) }

func (c *Cache) lockPath() string { return c.scratch + lockSuffix }

// clearDeadScratch removes the scratch space of dead processes, and lists that of the living others.
func (c *Cache) clearDeadScratch() (living []string) {
	locks, _ := os.ReadDir(c.scratchRoot())
	for _, lock := range locks {
		path := filepath.Join(c.scratchRoot(), lock.Name())
		if lock.IsDir() && orphaned(path) {
			_ = os.RemoveAll(path)
		}
		if !strings.HasSuffix(path, lockSuffix) || path == c.lockPath() {
			continue
		}
		if !abandoned(path) {
			living = append(living, strings.TrimSuffix(path, lockSuffix))
			continue
		}
		if os.RemoveAll(strings.TrimSuffix(path, lockSuffix)) == nil {
			_ = os.Remove(path)
		}
	}
	return living
}

func abandoned(lockPath string) bool {
	if strings.HasPrefix(filepath.Base(lockPath), hostPrefix()) {
		lock := flock.New(lockPath)
		defer lock.Close()
		if free, err := lock.TryLock(); err == nil {
			return free
		}
	}
	return untouched(lockPath)
}

// orphaned reports whether a scratch folder has no lock. An interrupted stage may write one as its process exits.
func orphaned(scratch string) bool {
	_, err := os.Stat(scratch + lockSuffix)
	return errors.Is(err, os.ErrNotExist) && untouched(scratch)
}

func untouched(path string) bool {
	info, err := os.Stat(path)
	return err == nil && time.Since(info.ModTime()) > deadAfter
}

func hostPrefix() string {
	host, _ := os.Hostname()
	return host + "@"
}
