package conformance

import (
	"cmp"
	"crypto/sha256"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/linklab/linklab/plugins/sdk/npy"
)

// disk makes the directories of a harness, and notices changes to those that are inputs. It keeps its first error.
type disk struct {
	root    string
	made    int
	watched []watched
	err     error
}

type watched struct {
	what, path string
	sum        string
}

func (d *disk) empty() string {
	d.made++
	dir := npy.Create(filepath.Join(d.root, strconv.Itoa(d.made)))
	d.err = cmp.Or(d.err, dir.Err())
	return dir.Path
}

// input writes a directory that holds what.
func (d *disk) input(what string, write func(*npy.Dir)) string {
	dir := npy.At(d.empty())
	write(dir)
	d.err = cmp.Or(d.err, dir.Close())
	d.watch(what, dir.Path)
	return dir.Path
}

func (d *disk) watch(what, path string) {
	d.watched = append(d.watched, watched{what, path, checksum(path)})
}

// changed says what the first changed input holds.
func (d *disk) changed() (what string, found bool) {
	for _, s := range d.watched {
		if checksum(s.path) != s.sum {
			return s.what, true
		}
	}
	return "", false
}

func checksum(dir string) string {
	sum := sha256.New()
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		content, _ := os.ReadFile(path)
		sum.Write([]byte(path))
		sum.Write(content)
		return nil
	})
	return string(sum.Sum(nil))
}
