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

	"github.com/linklab/linklab/internal/problem"
)

// stdinPath stands for standard input.
const stdinPath = "-"

// stdin is the copy of standard input. A dataset's files are read more than once, and again when a run is reopened,
// so it is kept in the user's cache folder under its checksum.
var stdin struct {
	sync.Once
	path string
	// isNew says that no earlier command had the same input.
	isNew bool
	err   error
}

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

// ForgetStdin deletes the copy of standard input, unless an earlier command made it. It is for commands that leave
// nothing which names the copy.
func ForgetStdin() {
	if stdin.isNew {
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
	file, err := os.CreateTemp(root, "partial")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	sum := sha256.New()
	_, err = io.Copy(io.MultiWriter(file, sum), os.Stdin)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	dir := filepath.Join(root, hex.EncodeToString(sum.Sum(nil))[:16])
	stdin.path = filepath.Join(dir, "stdin")
	stdin.isNew = os.Mkdir(dir, 0o700) == nil
	return os.Rename(file.Name(), stdin.path)
}
