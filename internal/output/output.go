// Package output writes files whole or not at all.
package output

import (
	"bufio"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
)

// Write puts what fill writes in the file at path. If anything fails, the file stays as it was.
func Write(path string, fill func(io.Writer) error) error {
	aside := filepath.Join(filepath.Dir(path), ".partial-"+rand.Text())
	file, err := os.OpenFile(aside, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return &os.PathError{Op: "write", Path: path, Err: errors.Unwrap(err)}
	}
	defer os.Remove(aside)
	buffer := bufio.NewWriter(file)
	if err := errors.Join(fill(buffer), buffer.Flush(), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(aside, path)
}
