// Package tempdir makes temporary folders that do not pile up: one whose process was killed is removed by the next.
package tempdir

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
)

const prefix = "linklab-tmp-"

// Dir is a temporary folder. Its owner holds a lock on it, which ends with the process.
type Dir struct {
	// Path is absolute.
	Path string
	lock *os.File
}

// swept has the parents that this process has cleared.
var swept sync.Map

// New makes a folder in parent, and removes the abandoned ones there.
func New(parent string) (*Dir, error) {
	parent, err := filepath.Abs(parent)
	if err != nil {
		return nil, err
	}
	if _, done := swept.LoadOrStore(parent, true); !done {
		sweep(parent)
	}
	for {
		path, err := os.MkdirTemp(parent, prefix)
		if err != nil {
			return nil, err
		}
		lock, err := os.Open(path)
		if err == nil {
			_ = syscall.Flock(int(lock.Fd()), syscall.LOCK_EX) // where that fails, nobody sweeps
			_, err = os.Stat(path)
		}
		if err == nil {
			return &Dir{path, lock}, nil
		}
		_ = lock.Close()
		if !errors.Is(err, os.ErrNotExist) { // else another process swept it before it was locked
			return nil, err
		}
	}
}

// Remove deletes the folder with all that it holds.
func (d *Dir) Remove() {
	_, _ = os.RemoveAll(d.Path), d.lock.Close() // what stays is swept later
}

func sweep(parent string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), prefix) {
			continue
		}
		path := filepath.Join(parent, entry.Name())
		lock, err := os.Open(path)
		if err != nil {
			continue
		}
		info, err := lock.Stat()
		own := err == nil && int(info.Sys().(*syscall.Stat_t).Uid) == os.Getuid()
		if own && syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil {
			_ = os.RemoveAll(path)
		}
		_ = lock.Close()
	}
}
