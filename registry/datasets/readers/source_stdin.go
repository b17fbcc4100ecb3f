package readers

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"

	"golang.org/x/term"

	"github.com/linklab/linklab/internal/interrupt"
	"github.com/linklab/linklab/internal/problem"
)

// stdinPath stands for standard input.
const stdinPath = "-"

// stdin is the copy of standard input in the user's cache folder, since a dataset's files are read more than once.
var stdin struct {
	sync.Once
	path string
	kept bool
	err  error
}

// KeepStdin is for commands that write a record or a spec which names the copy of standard input. It then stays, under
// its checksum.
func KeepStdin() { stdin.kept = true }

// WithStdin puts the path of a copy of standard input in place of "-".
func (s Source) WithStdin() (Source, error) {
	var err error
	s = s.mapPaths(func(path string) string {
		if path != stdinPath {
			return path
		}
		stdin.Do(func() { stdin.err = copyStdin() })
		err = stdin.err
		return cmp.Or(stdin.path, path)
	})
	return s, err
}

// ForgetStdin deletes the copy of standard input, unless it is to be kept.
func ForgetStdin() {
	if stdin.path != "" && !stdin.kept {
		_ = os.RemoveAll(filepath.Dir(stdin.path)) // it only takes room
	}
}

func copyStdin() error {
	if term.IsTerminal(int(os.Stdin.Fd())) {
		return problem.New("the file - stands for standard input, which is a terminal; pipe the data in, or name a file")
	}
	if cacheRoot() == "" {
		return problem.New("there is no cache folder to keep standard input in; set XDG_CACHE_HOME or HOME, or name a file")
	}
	root := filepath.Join(cacheRoot(), "stdin")
	if err := os.MkdirAll(root, 0o700); err != nil {
		return err
	}
	// Each command has a folder of its own, so that none deletes what another reads.
	own, err := os.MkdirTemp(root, "partial")
	if err != nil {
		return err
	}
	stdin.path = filepath.Join(own, "stdin")
	if stdin.kept {
		defer interrupt.Defer(func() { _ = os.RemoveAll(own) })()
	}
	sum, err := saveStdin(stdin.path)
	if err != nil || !stdin.kept {
		return err
	}
	dir := filepath.Join(root, hex.EncodeToString(sum)[:16])
	stdin.path = filepath.Join(dir, "stdin")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return os.Rename(filepath.Join(own, "stdin"), stdin.path)
}

// saveStdin writes standard input to a file, and gives its checksum.
func saveStdin(path string) ([]byte, error) {
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	sum := sha256.New()
	_, err = io.Copy(io.MultiWriter(file, sum), os.Stdin)
	return sum.Sum(nil), errors.Join(err, file.Close())
}
