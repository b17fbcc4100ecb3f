package cache

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/linklab/linklab/internal/testkit"
)

func open(t *testing.T, dir string) *Cache {
	t.Helper()
	cache, err := Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	return cache
}

func put(t *testing.T, c *Cache, name string, files map[string]string) *Entry {
	t.Helper()
	dir, err := c.TempDir()
	for file, text := range files {
		path := filepath.Join(dir, file)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666))
	}
	if err != nil {
		t.Fatal(err)
	}
	entry, err := c.Commit(Hash(name), dir, Journal{Kind: "test"})
	if err != nil {
		t.Fatal(err)
	}
	return entry
}

func TestADigestIsThatOfAPartsContent(t *testing.T) {
	c := open(t, t.TempDir())
	defer c.Close()
	a := put(t, c, "a", map[string]string{"train/x": "1", "train-labels/x": "2"})
	b := put(t, c, "b", map[string]string{"valid/x": "1", "train-labels/x": "3"})
	if a.Digest("train") != b.Digest("valid") || a.Digest("train-labels") == b.Digest("train-labels") {
		t.Error("digests do not follow the content of parts")
	}
	if Hash("ab", "c") == Hash("a", "bc") {
		t.Error("the hash ignores where texts end")
	}
}

func TestTheFirstOfTwoProcessesToCommitWins(t *testing.T) {
	dir := t.TempDir()
	first, second := open(t, dir), open(t, dir)
	defer first.Close()
	defer second.Close()
	want := put(t, first, "key", map[string]string{"x": "first"}).Digest("")
	if got := put(t, second, "key", map[string]string{"x": "second"}); got.Digest("") != want || got.Verify() != nil {
		t.Error("the second commit replaced or damaged the first")
	}
}

func TestATruncatedManifestIsAMissAndIsReplaced(t *testing.T) {
	c := open(t, t.TempDir())
	defer c.Close()
	entry := put(t, c, "key", map[string]string{"x": "1"})
	if err := os.Truncate(entry.Path(manifestName), 10); err != nil || c.Lookup(Hash("key")) != nil {
		t.Fatalf("the entry is still found (%v)", err)
	}
	put(t, c, "key", map[string]string{"x": "1"})
	if c.Lookup(Hash("key")) == nil {
		t.Fatal("the entry was not replaced")
	}
}

func TestTrimDropsTheLeastRecentlyUsedWhenAlone(t *testing.T) {
	dir := t.TempDir()
	c := open(t, dir)
	defer c.Close()
	for age, name := range []string{"new", "old", "oldest"} {
		then := time.Now().Add(-time.Duration(age+1) * time.Hour)
		if err := os.Chtimes(put(t, c, name, map[string]string{"x": "0123456789"}).Path(manifestName), then,
			then); err != nil {
			t.Fatal(err)
		}
	}
	c.Lookup(Hash("oldest"))
	other := open(t, dir)
	if _, err := c.Prune(0); !errors.Is(err, ErrInUse) {
		t.Fatalf("pruned a cache in use: %v", err)
	}
	if err := errors.Join(other.Close(), c.Trim(2*c.Lookup(Hash("oldest")).Size())); err != nil {
		t.Fatal(err)
	}
	if c.Lookup(Hash("old")) != nil || c.Lookup(Hash("new")) == nil || c.Lookup(Hash("oldest")) == nil {
		t.Errorf("the wrong entries are left: %v", c.List())
	}
}

func TestTheScratchOfADeadProcessIsSwept(t *testing.T) {
	dir := t.TempDir()
	dead, alive := open(t, dir), open(t, dir)
	defer alive.Close()
	_ = dead.alive.Unlock()
	defer open(t, dir).Close()
	if _, err := os.Stat(dead.scratch); err == nil {
		t.Error("the dead process's scratch is left")
	}
	if _, err := os.Stat(alive.scratch); err != nil {
		t.Error("a living process's scratch was swept")
	}
}

func TestAProcessOnAnotherMachineCountsUntilItFallsSilent(t *testing.T) {
	dir := t.TempDir()
	c := open(t, dir)
	put(t, c, "key", map[string]string{"x": "1"})
	testkit.Must(t, c.Close())
	lock := filepath.Join(c.scratchRoot(), "elsewhere@1-x"+lockSuffix)
	testkit.Must(t, os.WriteFile(lock, nil, 0o666))
	c, err := Inspect(dir)
	testkit.Must(t, err)
	if _, err := c.Prune(0); !errors.Is(err, ErrInUse) {
		t.Fatalf("pruned a cache in use: %v", err)
	}
	then := time.Now().Add(-deadAfter - time.Minute)
	testkit.Must(t, os.Chtimes(lock, then, then))
	if dropped, err := c.Prune(0); err != nil || len(dropped) != 1 || len(c.List()) > 0 {
		t.Errorf("%d entries were dropped: %v", len(dropped), err)
	}
}

func TestAnEntrysSizeCountsWholeBlocks(t *testing.T) {
	c := open(t, t.TempDir())
	defer c.Close()
	// Three folders, the manifest, and files of one block and of two.
	if size := put(t, c, "key", map[string]string{"a/b/x": "1", "a/y": strings.Repeat("1", 4097)}).Size(); size != 7*4096 {
		t.Errorf("the size is %d", size)
	}
}

// BenchmarkTrim sets the size log beside a walk over a thousand entries.
func BenchmarkTrim(b *testing.B) {
	c, err := Open(b.TempDir())
	testkit.Must(b, err)
	for i := range 1000 {
		dir, err := c.TempDir()
		testkit.Must(b, err)
		_, err = c.Commit(Hash(strconv.Itoa(i)), dir, Journal{Kind: "empty"})
		testkit.Must(b, err)
	}
	testkit.Measure(b, "List", func() { c.List() })
	testkit.Measure(b, "Trim", func() { testkit.Must(b, c.Trim(1)) })
}
