package cache

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// ErrInUse refuses to prune under the feet of another process.
var ErrInUse = errors.New("another linklab is using this workspace; prune it when that has ended. " +
	"One that was killed on another machine counts for ten more minutes")

// Item is an entry as a listing shows it.
type Item struct {
	*Entry
	Used time.Time
}

// List gives all entries, the least recently used first.
func (c *Cache) List() []Item {
	var items []Item
	shards, _ := os.ReadDir(c.root)
	for _, shard := range shards {
		if len(shard.Name()) != 2 {
			continue
		}
		keys, _ := os.ReadDir(filepath.Join(c.root, shard.Name()))
		for _, key := range keys {
			dir := filepath.Join(c.root, shard.Name(), key.Name())
			item := Item{Entry: &Entry{Dir: dir, Journal: Journal{Kind: "damaged"}}}
			if e := readEntry(dir); e != nil {
				e.Log = "" // all of them together may be large
				item = Item{e, time.Unix(0, stampOf(e.Path(manifestName)).Modified)}
			}
			items = append(items, item)
		}
	}
	slices.SortStableFunc(items, func(a, b Item) int { return a.Used.Compare(b.Used) })
	return items
}

// Prune drops the least recently used entries until at most keep bytes are left, and returns them.
func (c *Cache) Prune(keep int64) ([]Item, error) {
	if c.clearDeadScratch() {
		return nil, ErrInUse
	}
	items := c.List()
	var size int64
	for _, item := range items {
		size += item.Size()
	}
	dropped := 0
	for ; dropped < len(items) && (size > keep || keep == 0); dropped++ {
		// Without its manifest, an entry is gone for all. Unlike Evict, this needs no room on the disk.
		e := items[dropped].Entry
		if err := errors.Join(os.RemoveAll(e.Path(manifestName)), os.RemoveAll(e.Dir)); err != nil {
			return items[:dropped], err
		}
		size -= items[dropped].Size()
	}
	err := os.RemoveAll(c.sizeLog())
	c.logSize(size)
	return items[:dropped], err
}

// Trim prunes the cache if it has outgrown limit bytes and nobody else uses it.
func (c *Cache) Trim(limit int64) error {
	lines, _ := os.ReadFile(c.sizeLog())
	var size int64
	for line := range strings.FieldsSeq(string(lines)) {
		n, _ := strconv.ParseInt(line, 10, 64)
		size += n
	}
	if size <= limit {
		return nil
	}
	if _, err := c.Prune(limit); !errors.Is(err, ErrInUse) {
		return err
	}
	return nil
}

// The size log lists the sizes of entries as they are added, which spares Trim a walk over the cache.
func (c *Cache) sizeLog() string { return filepath.Join(c.root, "sizes") }

func (c *Cache) logSize(size int64) {
	// A line that is lost only delays pruning.
	if f, err := os.OpenFile(c.sizeLog(), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o666); err == nil {
		_, _ = fmt.Fprintln(f, size)
		_ = f.Close()
	}
}
