package cache

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
)

// ErrFull is the failure of work that found no room on the cache's disk.
var ErrFull = errors.New("the workspace's disk is full")

// IsFull reports whether err is [ErrFull], even if only its text has come from another machine.
func IsFull(err error) bool { return err != nil && strings.Contains(err.Error(), ErrFull.Error()) }

// limiter keeps the cache under its cap while entries are added.
type limiter struct {
	sync.Mutex
	cap      int64
	exceeded func(needed int64)
	// quota is what a full disk has shown the cache to have room for.
	quota int64
	// largest is the largest entry that this process has seen added.
	largest int64
	// slack is how much may be added before the next look at the size.
	slack int64
	// latest is the limit at the last look.
	latest atomic.Int64
}

// SetCap limits the cache to a size in bytes. The first time that what is held takes more, exceeded is told.
func (c *Cache) SetCap(size int64, exceeded func(needed int64)) {
	c.limiter.cap, c.limiter.exceeded = size, exceeded
}

// limit is the most that a cache of a size may take. It leaves a tenth of the room that the disk has for it.
func (c *Cache) limit(size int64) int64 {
	limit := min(c.limiter.cap, c.limiter.quota)
	if free := c.freeBytes(); free < math.MaxInt64 {
		limit = min(limit, (size+free)/10*9)
	}
	return limit
}

// Added takes note of a new entry, and prunes if the cache is near its limit.
func (c *Cache) Added(e *Entry) {
	l := &c.limiter
	l.Lock()
	defer l.Unlock()
	l.largest, l.slack = max(l.largest, e.Size()), l.slack-e.Size()
	if l.slack <= 0 {
		c.keepToLimit()
	}
}

// IsBulky reports whether an entry of some size takes so much of the limit that a few more or less matter.
func (c *Cache) IsBulky(size int64) bool { return size > max(smallSize, c.limiter.latest.Load()/32) }

// Reserve makes room for an entry as large as the largest so far.
func (c *Cache) Reserve() {
	c.limiter.Lock()
	defer c.limiter.Unlock()
	c.keepToLimit()
}

// keepToLimit needs the limiter's lock.
func (c *Cache) keepToLimit() {
	l, size := &c.limiter, c.loggedSize()
	limit := c.limit(size)
	l.slack = limit / 100
	l.latest.Store(limit)
	room := limit - min(l.largest, limit/2)
	if size <= room {
		return
	}
	// Pruning walks the whole cache, so it goes a tenth further, and waits for a tenth more if it fell short.
	pruned, _ := c.prune(room/10*9, limit/2) // what cannot be dropped is reported at the end
	if pruned.Left > room {
		l.slack = max(l.slack, pruned.Left/10)
	}
	if pruned.Held > l.cap && l.exceeded != nil {
		l.exceeded(pruned.Held)
		l.exceeded = nil
	}
}

// MakeRoom follows [ErrFull]. It halves the cache for the rest of this process, and as a last resort it drops all
// large entries that are not held.
func (c *Cache) MakeRoom(lastResort bool) {
	c.limiter.Lock()
	defer c.limiter.Unlock()
	c.limiter.quota, c.limiter.slack = min(c.limiter.quota, c.loggedSize()/2), 0
	keep := c.limiter.quota
	if lastResort {
		keep = 0
	}
	_, _ = c.prune(keep, c.limiter.quota/2) // the next attempt shows whether it helped
}

// Trim ends all holds, and prunes the cache if it is over its limit.
func (c *Cache) Trim() error {
	c.limiter.Lock()
	defer c.limiter.Unlock()
	c.limiter.quota = math.MaxInt64 // nothing more is written
	size := c.loggedSize()
	limit := c.limit(size)
	if size <= limit {
		return nil
	}
	c.releaseAll()
	_, err := c.Prune(limit)
	return err
}

// Diagnose marks the failure of some work as [ErrFull] if it is that. A plugin's error may not say so, or may be about
// another disk.
func (c *Cache) Diagnose(err error) error {
	const nearlyNothing = 256 << 10
	says := func(errno syscall.Errno) bool { return strings.Contains(strings.ToLower(err.Error()), errno.Error()) }
	ours := strings.Contains(err.Error(), c.root)
	if says(syscall.EDQUOT) || says(syscall.ENOSPC) && ours || c.freeBytes() < nearlyNothing {
		first, _, _ := strings.Cut(err.Error(), "\n") // each file that was not written may have a line
		return fmt.Errorf("%w: %s", ErrFull, first)
	}
	return err
}

// freeBytes is the room on the cache's disk, or the largest number if the file system does not say.
func (c *Cache) freeBytes() int64 {
	var disk syscall.Statfs_t
	if syscall.Statfs(c.root, &disk) != nil || disk.Blocks == 0 {
		return math.MaxInt64
	}
	const plenty = 1 << 60
	return int64(min(float64(disk.Bavail)*float64(disk.Bsize), plenty))
}
