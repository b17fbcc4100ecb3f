package cache

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

const (
	// holdsName is the file in a scratch folder that tells other processes what is held: a line +KEY or -KEY a change.
	holdsName = "holds"
	// lostAge is added to the age of an entry whose trial lost. It goes before recent work, and after old work.
	lostAge = 24 * time.Hour
)

// holds counts this process's holds on each key.
type holds struct {
	sync.Mutex
	counts map[string]int
}

// Hold keeps every process from dropping the entry and the checkpoints of a key, which need not exist yet.
func (c *Cache) Hold(key string) {
	c.holds.Lock()
	defer c.holds.Unlock()
	c.holds.counts[key]++
	if c.holds.counts[key] == 1 {
		appendLine(filepath.Join(c.scratch, holdsName), "+"+key)
	}
}

// Release ends a hold. If the entry has lost, it is unlikely to be used again.
func (c *Cache) Release(key string, lost bool) {
	c.holds.Lock()
	defer c.holds.Unlock()
	c.holds.counts[key]--
	if c.holds.counts[key] > 0 {
		return
	}
	delete(c.holds.counts, key)
	appendLine(filepath.Join(c.scratch, holdsName), "-"+key)
	used := time.Now()
	if lost {
		used = used.Add(-lostAge)
	}
	touch(filepath.Join(c.entryDir(key), manifestName), used)
}

// releaseAll ends all holds, as the last uses of their entries.
func (c *Cache) releaseAll() {
	c.holds.Lock()
	defer c.holds.Unlock()
	for key := range c.holds.counts {
		touch(filepath.Join(c.entryDir(key), manifestName), time.Now())
	}
	clear(c.holds.counts)
}

// heldKeys gives the keys that this process or another living one holds. It needs the lock of c.holds.
func (c *Cache) heldKeys() map[string]bool {
	held := map[string]bool{}
	add := func(key string) {
		slots := slotKeys(key)
		held[key], held[slots[0]], held[slots[1]] = true, true, true
	}
	for key := range c.holds.counts {
		add(key)
	}
	for _, scratch := range c.clearDeadScratch() {
		lines, _ := os.ReadFile(filepath.Join(scratch, holdsName))
		theirs := map[string]bool{}
		for line := range strings.FieldsSeq(string(lines)) {
			theirs[line[1:]] = line[0] == '+'
		}
		for key, holds := range theirs {
			if holds {
				add(key)
			}
		}
	}
	return held
}

// appendLine adds to a log. A line that is lost delays pruning, or costs a recomputation.
func appendLine(path, line string) {
	if f, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o666); err == nil {
		_, _ = f.WriteString(line + "\n")
		_ = f.Close()
	}
}
