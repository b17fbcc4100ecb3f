package cache

import (
	"cmp"
	"errors"
	"os"
	"slices"
)

// KindCheckpoint is the kind of an entry that holds unfinished work.
const KindCheckpoint = "checkpoint"

// slot is one of the two keys that a stage's checkpoints take in turn, so that one is whole at any moment.
type slot struct {
	key   string
	entry *Entry // nil if it is empty
}

func (s slot) seconds() float64 {
	if s.entry == nil {
		return -1
	}
	return s.entry.Seconds
}

func slotKeys(key string) [2]string {
	return [2]string{Hash(KindCheckpoint, key, "a"), Hash(KindCheckpoint, key, "b")}
}

// slots gives the one with the further checkpoint first.
func (c *Cache) slots(key string) []slot {
	var slots []slot
	for _, key := range slotKeys(key) {
		slots = append(slots, slot{key, c.Lookup(key)})
	}
	slices.SortStableFunc(slots, func(a, b slot) int { return cmp.Compare(b.seconds(), a.seconds()) })
	return slots
}

// Checkpoint returns the furthest undamaged checkpoint of the stage with a key, or nil.
func (c *Cache) Checkpoint(key string) *Entry {
	for _, s := range c.slots(key) {
		if s.entry != nil && s.entry.Verify() == nil {
			return s.entry
		}
	}
	return nil
}

// SecondsSaved is how much of the work of the stage with a key its checkpoint holds, or 0.
func (c *Cache) SecondsSaved(key string) float64 { return max(c.slots(key)[0].seconds(), 0) }

// CommitCheckpoint turns a directory on the cache's file system into the only checkpoint of the stage with a key.
func (c *Cache) CommitCheckpoint(key, dir string, journal Journal) error {
	slots := c.slots(key)
	journal.Kind = KindCheckpoint
	// Work that resumed from a checkpoint may have carried its manifest along, and that file is not ours to write to.
	if err := errors.Join(c.empty(slots[1]), os.RemoveAll((&Entry{Dir: dir}).Path(manifestName))); err != nil {
		return err
	}
	if _, err := c.Commit(slots[1].key, dir, journal); err != nil {
		return err
	}
	return c.empty(slots[0])
}

// DropCheckpoint deletes the checkpoint of the stage with a key.
func (c *Cache) DropCheckpoint(key string) error {
	slots := c.slots(key)
	return errors.Join(c.empty(slots[0]), c.empty(slots[1]))
}

func (c *Cache) empty(s slot) error {
	if s.entry == nil {
		return nil
	}
	return c.Evict(s.entry)
}
