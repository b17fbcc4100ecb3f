package cache

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/linklab/linklab/internal/number"
)

const (
	manifestName = "manifest.json"
	// droppedName is the manifest of an entry whose files are gone.
	droppedName = "manifest.dropped"
	kindDamaged = "damaged"
	blockSize   = 4096
)

// Entry is the output of one stage.
type Entry struct {
	Dir string `json:"-"`
	Journal
	Files []File `json:"files"`
	// Dropped says that only the manifest is left. Its digests still give the keys of the stages that read the entry,
	// so their results are found without its files.
	Dropped bool `json:"-"`

	manifestSize int64
}

// Key is the key that the entry was committed under.
func (e *Entry) Key() string { return filepath.Base(e.Dir) }

func (e *Entry) manifest() string {
	if e.Dropped {
		return e.Path(droppedName)
	}
	return e.Path(manifestName)
}

// Present reports whether the entry has not been dropped. One that is held and present stays so.
func (e *Entry) Present() bool { return stampOf(e.Path(manifestName)).Size >= 0 }

// Journal is what a stage tells about its run. It is no part of any digest.
type Journal struct {
	Kind    string   `json:"kind"`
	Seconds float64  `json:"seconds"`
	Notes   []string `json:"notes,omitempty"`
	Curves  []Curve  `json:"curves,omitempty"`
	// Params has each JSON object in which its plugin told of the params that it used.
	Params []string `json:"params,omitempty"`
	// Log is what its plugins printed.
	Log string `json:"log,omitempty"`
}

// Curve is a learning curve that a stage reported.
type Curve struct {
	Name   string          `json:"name"`
	Steps  []int64         `json:"steps"`
	Values []number.Number `json:"values"`
}

// File is a file of an entry.
type File struct {
	Name string `json:"name"` // with slashes
	Size int64  `json:"size"`
	Sum  string `json:"sum"`
}

// Lookup returns the entry of key, or nil. It does not read the entry's files: see [Entry.Verify].
func (c *Cache) Lookup(key string) *Entry {
	e := readEntry(c.entryDir(key))
	if e == nil && c.ReadOnly() {
		return readEntry(filepath.Join(c.lower, key[:2], key))
	}
	if e != nil {
		touch(e.manifest(), time.Now())
	}
	return e
}

// Refresh makes an entry that another machine has written visible.
// NFS forgets a failed lookup when the folder is opened.
func (c *Cache) Refresh(key string) {
	for _, dir := range []string{c.root, filepath.Dir(c.entryDir(key))} {
		if folder, err := os.Open(dir); err == nil {
			_ = folder.Close()
		}
	}
}

func readEntry(dir string) *Entry {
	e := &Entry{Dir: dir}
	data, err := os.ReadFile(e.manifest())
	if err != nil {
		e.Dropped = true
		data, err = os.ReadFile(e.manifest())
	}
	e.manifestSize = int64(len(data))
	if err != nil || json.Unmarshal(data, e) != nil || e.Kind == "" {
		return nil
	}
	return e
}

// Commit turns a directory from [Cache.TempDir] into the entry of key. If another process was
// faster, its entry stands.
func (c *Cache) Commit(key, dir string, journal Journal) (*Entry, error) {
	e := &Entry{Dir: c.entryDir(key), Journal: journal}
	if err := e.writeManifest(dir); err != nil {
		return nil, err
	}
	err := os.Rename(dir, e.Dir)
	if errors.Is(err, os.ErrNotExist) {
		err = os.MkdirAll(filepath.Dir(e.Dir), 0o777)
		if err == nil {
			err = os.Rename(dir, e.Dir)
		}
	}
	if errors.Is(err, os.ErrExist) {
		other := cmp.Or(readEntry(e.Dir), &Entry{Dir: e.Dir, Dropped: true})
		if other.Verify() == nil {
			return other, os.RemoveAll(dir)
		}
		err = c.Evict(other)
		if err == nil {
			err = os.Rename(dir, e.Dir)
		}
	}
	if err != nil {
		return nil, err
	}
	c.logSize(e.Size())
	return e, nil
}

// writeManifest lists the files under dir with their checksums, and makes them read-only.
func (e *Entry) writeManifest(dir string) error {
	err := filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		name := filepath.ToSlash(path[len(dir)+1:])
		if !d.Type().IsRegular() {
			return fmt.Errorf("the output %s is not a plain file", name)
		}
		sum, size, err := sumFile(path)
		e.Files = append(e.Files, File{Name: name, Size: size, Sum: sum})
		return errors.Join(err, os.Chmod(path, 0o444))
	})
	if err != nil {
		return err
	}
	manifest, err := json.Marshal(e)
	if err != nil {
		return err
	}
	e.manifestSize = int64(len(manifest))
	return os.WriteFile(filepath.Join(dir, manifestName), manifest, 0o666)
}

// Evict removes an entry at once, so that nobody sees a part of it.
func (c *Cache) Evict(e *Entry) error {
	if !c.owns(e) {
		return nil // a new one will hide it
	}
	c.logSize(-e.Size())
	aside, err := c.TempDir()
	if err != nil {
		return err
	}
	if err := os.Rename(e.Dir, filepath.Join(aside, "evicted")); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return os.RemoveAll(aside)
}

// Path is the path of a part of the entry: a file, a directory, or with "" the whole.
func (e *Entry) Path(part string) string { return filepath.Join(e.Dir, part) }

// Part lists the files of a part.
func (e *Entry) Part(part string) []File {
	var files []File
	for _, f := range e.Files {
		if rest, ok := strings.CutPrefix(f.Name, part); ok && (part == "" || rest == "" || rest[0] == '/') {
			files = append(files, f)
		}
	}
	return files
}

// Has reports whether a part has files. The whole is there even without any, as a model may be.
func (e *Entry) Has(part string) bool { return part == "" || len(e.Part(part)) > 0 }

// Digest identifies the content of a part.
func (e *Entry) Digest(part string) string {
	var texts []string
	for _, f := range e.Part(part) {
		texts = append(texts, f.Name[len(part):], f.Sum)
	}
	return Hash(texts...)
}

// Size is what the entry takes of a usual disk, where each file and each folder fills whole blocks.
func (e *Entry) Size() int64 {
	size := e.emptySize()
	if e.Dropped {
		return size
	}
	folders := map[string]bool{".": true}
	for _, f := range e.Files {
		size += wholeBlocks(f.Size)
		for folder := path.Dir(f.Name); !folders[folder]; folder = path.Dir(folder) {
			folders[folder], size = true, size+blockSize
		}
	}
	return size
}

// emptySize is that of the entry's own folder and its manifest.
func (e *Entry) emptySize() int64 { return blockSize + wholeBlocks(e.manifestSize) }

func wholeBlocks(size int64) int64 { return (size + blockSize - 1) / blockSize * blockSize }

// Verify checks every file against its checksum.
func (e *Entry) Verify() error {
	if e.Dropped {
		return fmt.Errorf("%s has been dropped", e.Dir)
	}
	for _, f := range e.Files {
		sum, _, err := sumFile(e.Path(f.Name))
		if err != nil {
			return err
		}
		if sum != f.Sum {
			return fmt.Errorf("%s is damaged", e.Path(f.Name))
		}
	}
	return nil
}

// ReadJSON fills value from a file of the entry.
func (e *Entry) ReadJSON(name string, value any) error {
	data, err := os.ReadFile(e.Path(name))
	if err != nil {
		return err
	}
	return json.Unmarshal(data, value)
}
