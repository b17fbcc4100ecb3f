package npy

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"
)

// stored makes a directory with one array of one value, and gives its file a mode.
func stored(t *testing.T, path string, value int32, mode os.FileMode) string {
	t.Helper()
	d := Create(path)
	Write(d, "x", []int32{value})
	d.Fail(os.Chmod(d.File("x"+extension), mode))
	if err := d.Close(); err != nil {
		t.Fatal(err)
	}
	return path
}

// borrow reads that value, and says whether it was still mapped.
func borrow(t *testing.T, path string) (value int32, cached bool) {
	t.Helper()
	d := Borrow(path)
	cached = len(d.mappings) > 0
	value = Read[int32](d, "x")[0]
	if err := d.Close(); err != nil {
		t.Fatal(err)
	}
	return value, cached
}

func TestOnlyReadOnlyDirectoriesStayMapped(t *testing.T) {
	for mode, want := range map[os.FileMode]bool{0o444: true, 0o644: false} {
		path := stored(t, t.TempDir(), 7, mode)
		borrow(t, path)
		if value, cached := borrow(t, path); value != 7 || cached != want {
			t.Errorf("mode %o: read %d, and cached is %v", mode, value, cached)
		}
	}
}

func TestAReplacedDirectoryIsReadAnew(t *testing.T) {
	path := stored(t, filepath.Join(t.TempDir(), "entry"), 1, 0o444)
	borrow(t, path)
	if err := os.Rename(path, path+"-evicted"); err != nil {
		t.Fatal(err)
	}
	if value, _ := borrow(t, stored(t, path, 2, 0o444)); value != 2 {
		t.Errorf("read the old value %d", value)
	}
}

func TestAFullCacheDropsTheOldestAndSparesWhatIsInUse(t *testing.T) {
	root := t.TempDir()
	oldest, used := stored(t, filepath.Join(root, "oldest"), 1, 0o444), stored(t, filepath.Join(root, "used"), 2, 0o444)
	borrow(t, oldest)
	borrow(t, used)
	d := Borrow(used)
	values := Read[int32](d, "x")
	for i := range cachedDirs {
		borrow(t, stored(t, filepath.Join(root, strconv.Itoa(i)), 0, 0o444))
	}
	if _, cached := borrow(t, oldest); cached || values[0] != 2 || d.Close() != nil {
		t.Errorf("the oldest is cached: %v", cached)
	}
}
