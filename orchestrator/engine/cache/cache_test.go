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

func TestTrimDropsTheLeastRecentlyUsed(t *testing.T) {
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
	c.SetCap(2*c.Lookup(Hash("oldest")).Size(), nil)
	testkit.Must(t, c.Trim())
	if c.Lookup(Hash("old")) != nil || c.Lookup(Hash("new")) == nil || c.Lookup(Hash("oldest")) == nil {
		t.Errorf("the wrong entries are left: %v", c.List())
	}
}

var large = map[string]string{"model": strings.Repeat("1", 2*smallSize)}

func TestLosersGoFirstAndSmallResultsLast(t *testing.T) {
	c := open(t, t.TempDir())
	defer c.Close()
	result := put(t, c, "result", map[string]string{"x": "1"})
	winner, loser := put(t, c, "winner", large), put(t, c, "loser", large)
	touch(result.manifest(), time.Now().Add(-2*lostAge))
	c.Hold(loser.Key())
	c.Release(loser.Key(), true)
	for _, next := range []*Entry{loser, winner} {
		pruned, err := c.Prune(c.loggedSize() - 1)
		if err != nil || len(pruned.Dropped) != 1 || pruned.Dropped[0].Key() != next.Key() {
			t.Fatalf("pruned %+v: %v", pruned, err)
		}
		left := c.Lookup(next.Key())
		if _, err := os.Stat(next.Path("model")); err == nil || !left.Dropped || left.Digest("") != next.Digest("") {
			t.Errorf("the model is left, or its digest is not: %+v", left)
		}
	}
	if again := put(t, c, "loser", large); again.Verify() != nil || c.Lookup(loser.Key()).Dropped {
		t.Error("the dropped entry was not replaced")
	}
	if _, err := c.Prune(0); err != nil || len(c.List()) > 0 {
		t.Errorf("%d entries are left: %v", len(c.List()), err)
	}
}

func TestWhatAnyLivingProcessHoldsIsKept(t *testing.T) {
	dir := t.TempDir()
	c, other := open(t, dir), open(t, dir)
	defer c.Close()
	defer other.Close()
	c.Hold(Hash("ours"))
	for _, name := range []string{"theirs", "released", "training"} {
		other.Hold(Hash(name))
	}
	other.Release(Hash("released"), false)
	ours, theirs, released := put(t, c, "ours", large), put(t, c, "theirs", large), put(t, c, "released", large)
	checkpoint, err := other.TempDir()
	testkit.Must(t, errors.Join(err, other.CommitCheckpoint(Hash("training"), checkpoint, Journal{})))
	_, err = c.Prune(0)
	testkit.Must(t, errors.Join(err, ours.Verify(), theirs.Verify()))
	if released.Present() || c.Checkpoint(Hash("training")) == nil {
		t.Errorf("the wrong entries are left: %v", c.List())
	}
}

func TestAReadOnlyCacheIsReadAndLeftAlone(t *testing.T) {
	dir := t.TempDir()
	owner := open(t, dir)
	old := put(t, owner, "old", large)
	testkit.Must(t, owner.Close())
	c, err := Inspect(dir)
	testkit.Must(t, errors.Join(err, c.overlay()))
	added := put(t, c, "new", large)
	if c.Lookup(old.Key()) == nil || c.Lookup(added.Key()) == nil {
		t.Error("an entry is not found")
	}
	testkit.Must(t, errors.Join(c.Evict(old), c.Close(), old.Verify()))
	if _, err := os.Stat(c.Dir()); err == nil || len(owner.List()) != 1 {
		t.Error("the new entry is left")
	}
}

func TestAPathThatIsNotUTF8IsRefused(t *testing.T) {
	if _, err := Open(filepath.Join(t.TempDir(), "caf\xe9")); err == nil || !strings.Contains(err.Error(), "UTF-8") {
		t.Errorf("got the error %v", err)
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

func TestScratchWithoutALockIsSweptOnceItIsOld(t *testing.T) {
	c := open(t, t.TempDir())
	defer c.Close()
	old, fresh := filepath.Join(c.scratchRoot(), "old"), filepath.Join(c.scratchRoot(), "fresh")
	testkit.Must(t, errors.Join(os.Mkdir(old, 0o777), os.Mkdir(fresh, 0o777)))
	touch(old, time.Now().Add(-2*deadAfter))
	touch(c.scratch, time.Now().Add(-2*deadAfter))
	c.clearDeadScratch()
	for path, stays := range map[string]bool{old: false, fresh: true, c.scratch: true} {
		if _, err := os.Stat(path); (err == nil) != stays {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestAProcessOnAnotherMachineCountsUntilItFallsSilent(t *testing.T) {
	dir := t.TempDir()
	c := open(t, dir)
	put(t, c, "key", map[string]string{"x": "1"})
	testkit.Must(t, c.Close())
	scratch := filepath.Join(c.scratchRoot(), "elsewhere@1-x")
	lock := scratch + lockSuffix
	testkit.Must(t, errors.Join(os.WriteFile(lock, nil, 0o666), os.Mkdir(scratch, 0o777)))
	appendLine(filepath.Join(scratch, holdsName), "+"+Hash("key"))
	c, err := Inspect(dir)
	testkit.Must(t, err)
	if pruned, err := c.Prune(0); err != nil || len(pruned.Dropped) > 0 || pruned.Held == 0 {
		t.Fatalf("pruned an entry in use: %+v, %v", pruned, err)
	}
	then := time.Now().Add(-deadAfter - time.Minute)
	testkit.Must(t, os.Chtimes(lock, then, then))
	if pruned, err := c.Prune(0); err != nil || len(pruned.Dropped) != 1 || len(c.List()) > 0 {
		t.Errorf("%d entries were dropped: %v", len(pruned.Dropped), err)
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
	testkit.Measure(b, "Trim", func() { testkit.Must(b, c.Trim()) })
}
