package cache

import (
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

const manifestName = "manifest.json"

// Entry is the output of one stage.
type Entry struct {
	Dir string `json:"-"`
	Journal
	Files []File `json:"files"`
}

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
	if e != nil {
		now := time.Now()
		_ = os.Chtimes(filepath.Join(e.Dir, manifestName), now, now) // only the order of pruning rests on it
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
	data, err := os.ReadFile(filepath.Join(dir, manifestName))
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
		if other := readEntry(e.Dir); other != nil && other.Verify() == nil {
			return other, os.RemoveAll(dir)
		}
		err = c.Evict(e)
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
	return os.WriteFile(filepath.Join(dir, manifestName), manifest, 0o666)
}

// Evict removes an entry at once, so that nobody sees a part of it.
func (c *Cache) Evict(e *Entry) error {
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
	const block = 4096
	folders := map[string]bool{".": true}
	blocks := int64(1) // the manifest
	for _, f := range e.Files {
		blocks += (f.Size + block - 1) / block
		for folder := path.Dir(f.Name); !folders[folder]; folder = path.Dir(folder) {
			folders[folder] = true
		}
	}
	return block * (blocks + int64(len(folders)))
}

// Verify checks every file against its checksum.
func (e *Entry) Verify() error {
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
