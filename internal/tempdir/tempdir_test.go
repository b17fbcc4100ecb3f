package tempdir

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/linklab/linklab/internal/testkit"
)

func TestOnlyAbandonedFoldersAreSwept(t *testing.T) {
	parent := t.TempDir()
	alive, err := New(parent)
	testkit.Must(t, err)
	defer alive.Remove()
	killed, err := New(parent)
	testkit.Must(t, err)
	testkit.Must(t, killed.lock.Close())
	foreign := filepath.Join(parent, "other")
	testkit.Must(t, os.Mkdir(foreign, 0o777))

	sweep(parent)
	for path, want := range map[string]bool{alive.Path: true, foreign: true, killed.Path: false} {
		if _, err := os.Stat(path); (err == nil) != want {
			t.Errorf("%s: %v", path, err)
		}
	}
}
