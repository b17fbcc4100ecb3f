package cache

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	// smallSize is the most that a small entry takes. Such results are what make a rerun quick, so they go last.
	smallSize = 64 << 10
	// forgottenAfter is the age from which a small entry has no such privilege.
	forgottenAfter = 30 * 24 * time.Hour
)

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
			item := Item{Entry: &Entry{Dir: dir, Journal: Journal{Kind: kindDamaged}}}
			if e := readEntry(dir); e != nil {
				e.Log = "" // all of them together may be large
				item = Item{e, time.Unix(0, stampOf(e.manifest()).Modified)}
			}
			items = append(items, item)
		}
	}
	slices.SortStableFunc(items, func(a, b Item) int { return a.Used.Compare(b.Used) })
	return items
}

// Pruned is the outcome of pruning.
type Pruned struct {
	// Dropped has the entries as they were.
	Dropped []Item
	// Left is the size of the cache, and Held the part of it that running commands need.
	Left, Held int64
}

// Prune drops entries until at most keep bytes are left, but none that is held. It needs no room on the disk.
func (c *Cache) Prune(keep int64) (Pruned, error) { return c.prune(keep, keep/2) }

// prune drops large entries, and then small ones as far as these take more than spared bytes. Within each class the
// least recently used go first.
func (c *Cache) prune(keep, spared int64) (Pruned, error) {
	logged := c.loggedSize()
	items := c.List()
	c.holds.Lock()
	held := c.heldKeys()
	victims := chooseVictims(items, held, keep, spared)
	// A process holds a key and then looks for the manifest. We take the manifest and then look for holds. So one
	// of us sees the other.
	for _, v := range victims {
		_ = os.Rename(v.Path(manifestName), v.Path(droppedName)) // it may be dropped or damaged already
	}
	if len(victims) > 0 {
		held = c.heldKeys()
	}
	var pruned Pruned
	var err error
	for _, item := range items {
		pruned.Left += item.Size()
		if held[item.Key()] {
			pruned.Held += item.Size()
		}
	}
	for _, v := range victims {
		switch {
		case !held[v.Key()]:
			err = cmp.Or(err, v.remove())
			pruned.Dropped, pruned.Left = append(pruned.Dropped, v.Item), pruned.Left-v.freed()
		case !v.Dropped:
			_ = os.Rename(v.Path(droppedName), v.Path(manifestName)) // else its holder makes it again
		}
	}
	c.holds.Unlock()
	added := max(c.loggedSize()-logged, 0) // meanwhile, so the list may lack it
	err = cmp.Or(err, os.RemoveAll(c.sizeLog()))
	c.logSize(pruned.Left + added)
	return pruned, err
}

// victim is an entry that is to lose its files or, if whole is set, its manifest too.
type victim struct {
	Item
	whole bool
}

func (v victim) freed() int64 {
	if v.whole {
		return v.Size()
	}
	return v.Size() - v.emptySize()
}

func (v victim) remove() error {
	if v.whole {
		return os.RemoveAll(v.Dir)
	}
	parts, err := os.ReadDir(v.Dir)
	if errors.Is(err, os.ErrNotExist) {
		return nil // another process was faster
	}
	for _, part := range parts {
		if part.Name() != droppedName {
			err = errors.Join(err, os.RemoveAll(v.Path(part.Name())))
		}
	}
	return err
}

func chooseVictims(items []Item, held map[string]bool, keep, spared int64) (victims []victim) {
	var size, small int64
	for _, item := range items {
		size += item.Size()
	}
	fates := make([]*victim, len(items))
	for i, item := range items {
		useless := item.Kind == kindDamaged || time.Since(item.Used) > forgottenAfter
		large := !item.Dropped && item.Size() > smallSize
		left := item.Size()
		if size > keep && !held[item.Key()] && (large || useless) {
			fates[i] = &victim{item, useless || item.Kind == KindCheckpoint}
			size, left, large = size-fates[i].freed(), left-fates[i].freed(), false
		}
		if !large {
			small += left
		}
	}
	for i, item := range items {
		if size > keep && small > spared && !held[item.Key()] {
			left := item.Size()
			if fates[i] != nil {
				left -= fates[i].freed()
			}
			fates[i], size, small = &victim{item, true}, size-left, small-left
		}
		if fates[i] != nil {
			victims = append(victims, *fates[i])
		}
	}
	return victims
}

// The size log lists the sizes of entries as they are added, which spares a walk over the cache.
func (c *Cache) sizeLog() string { return filepath.Join(c.root, "sizes") }

func (c *Cache) logSize(size int64) { appendLine(c.sizeLog(), strconv.FormatInt(size, 10)) }

func (c *Cache) loggedSize() (size int64) {
	lines, _ := os.ReadFile(c.sizeLog())
	for line := range strings.FieldsSeq(string(lines)) {
		n, _ := strconv.ParseInt(line, 10, 64)
		size += n
	}
	return size
}
