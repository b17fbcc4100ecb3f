// Package output writes files whole or not at all.
package output

import (
	"bufio"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/linklab/linklab/internal/interrupt"
)

// Write puts what fill writes in the file at path. If anything fails, the file stays as it was.
// A link is followed, and a device or a pipe is written to directly.
func Write(path string, fill func(io.Writer) error) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return errors.Join(Buffered(file, fill), file.Close())
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return Replace(path, fill)
}

// Replace is [Write] for a path that no user named: a link there is replaced, not followed.
func Replace(path string, fill func(io.Writer) error) error {
	aside := filepath.Join(filepath.Dir(path), ".partial-"+rand.Text())
	file, err := os.OpenFile(aside, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return &os.PathError{Op: "write", Path: path, Err: errors.Unwrap(err)}
	}
	defer interrupt.Defer(func() { _ = os.Remove(aside) })()
	if err := errors.Join(Buffered(file, fill), keepMode(file, path), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(aside, path)
}

// Buffered has fill write to w through a buffer.
func Buffered(w io.Writer, fill func(io.Writer) error) error {
	buffer := bufio.NewWriterSize(w, 1<<16)
	return errors.Join(fill(buffer), buffer.Flush())
}

// keepMode keeps a private file private when it is replaced.
func keepMode(file *os.File, replaced string) error {
	info, err := os.Stat(replaced)
	if err != nil {
		return nil
	}
	return file.Chmod(info.Mode().Perm())
}
