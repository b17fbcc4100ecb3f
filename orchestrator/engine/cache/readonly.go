package cache

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/linklab/linklab/internal/tempdir"
)

// dependenciesName is the folder of the lists of the files that outside plugins have read.
const dependenciesName = "dependencies"

// IsReadOnly reports whether err says that a place may not be written to.
func IsReadOnly(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS)
}

// overlay has a cache that cannot be written to keep its new entries in a temporary folder, until Close.
func (c *Cache) overlay() (err error) {
	c.temporary, err = tempdir.New(os.TempDir())
	if err != nil {
		return err
	}
	c.lower, c.root = c.root, c.temporary.Path
	// The lists' names are in keys. Without them, outside plugins only compute again.
	_ = os.CopyFS(filepath.Join(c.root, dependenciesName), os.DirFS(filepath.Join(c.lower, dependenciesName)))
	if err = c.claimScratch(); err != nil {
		c.temporary.Remove()
	}
	return err
}

// ReadOnly reports whether the workspace cannot be written to, so that new entries last only until Close.
func (c *Cache) ReadOnly() bool { return c.temporary != nil }

func (c *Cache) owns(e *Entry) bool { return e.Dir == c.entryDir(e.Key()) }
