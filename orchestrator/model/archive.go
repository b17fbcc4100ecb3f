package model

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/klauspost/compress/zip"
	"golang.org/x/sync/errgroup"
)

const (
	manifestEntry = "manifest.json"
	filesFolder   = "files/"

	mostManifestBytes = 64 << 20
	mostFiles         = 100_000
	// An archive may unpack to freeBytes and mostInflation times its own size. Models shrink about five times.
	freeBytes     = 256 << 20
	mostInflation = 100
)

// writeArchive stores each content of the folders once, and then the manifest with their checksums.
func writeArchive(w io.Writer, m manifest, folders []string) error {
	archive, stored := zip.NewWriter(w), map[string]bool{}
	m.Files = map[string]string{}
	for number, folder := range folders {
		err := fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || name == cacheManifest {
				return err
			}
			sum, err := copyFile(io.Discard, filepath.Join(folder, name))
			m.Files[path.Join(fmt.Sprint(number), name)] = sum
			if err != nil || stored[sum] {
				return err
			}
			stored[sum] = true
			content, err := archive.Create(filesFolder + sum)
			if err == nil {
				_, err = copyFile(content, filepath.Join(folder, name))
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	content, err := archive.Create(manifestEntry)
	if err != nil {
		return err
	}
	encoder := json.NewEncoder(content)
	encoder.SetIndent("", " ")
	return errors.Join(encoder.Encode(m), archive.Close())
}

// copyFile gives the SHA-256 of what it copied.
func copyFile(w io.Writer, name string) (string, error) {
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return copySummed(w, file)
}

func copySummed(w io.Writer, r io.Reader) (string, error) {
	sum := sha256.New()
	_, err := io.CopyBuffer(io.MultiWriter(w, sum), struct{ io.Reader }{r}, make([]byte, 256<<10))
	return hex.EncodeToString(sum.Sum(nil)), err
}

// archive is a saved model whose entries and manifest are within the limits.
type archive struct {
	*zip.ReadCloser
	manifest
	entries map[string]*zip.File
}

var errDamaged = errors.New("it is damaged or cut short, or no saved model; copy it again, or export it anew")

func damaged(format string, args ...any) error {
	return fmt.Errorf("%w (%s)", errDamaged, fmt.Sprintf(format, args...))
}

func openArchive(file string, size int64) (*archive, error) {
	reader, err := zip.OpenReader(file)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, damaged("%v", err)
	}
	a := &archive{ReadCloser: reader, entries: map[string]*zip.File{}}
	if err := a.check(uint64(freeBytes + mostInflation*size)); err != nil {
		return nil, errors.Join(err, a.Close())
	}
	return a, nil
}

func (a *archive) check(mostBytes uint64) error {
	left := mostBytes
	for _, entry := range a.File {
		if !filepath.IsLocal(entry.Name) {
			return fmt.Errorf("its entry %q would land outside its folder", entry.Name)
		}
		// The reader fails an entry that is longer than it says.
		if entry.UncompressedSize64 > left {
			return fmt.Errorf("it unpacks to more than %s, the limit for a file of its size", humanize.Bytes(mostBytes))
		}
		left -= entry.UncompressedSize64
		a.entries[entry.Name] = entry
	}
	if err := a.readManifest(); err != nil {
		return err
	}
	made := map[string]bool{}
	for name, sum := range a.Files {
		for at := name; at != "." && at != "/" && !made[at]; at = path.Dir(at) {
			made[at] = true
		}
		if len(made) > mostFiles {
			return fmt.Errorf("it unpacks to more than %d files and folders", mostFiles)
		}
		if !filepath.IsLocal(name) {
			return fmt.Errorf("its entry %q would land outside its folder", name)
		}
		if a.entries[filesFolder+sum] == nil {
			return damaged("it lacks %s", name)
		}
	}
	return nil
}

func (a *archive) readManifest() error {
	entry := a.entries[manifestEntry]
	if entry == nil || entry.UncompressedSize64 > mostManifestBytes {
		return damaged("it has no usable %s", manifestEntry)
	}
	content, err := entry.Open()
	if err != nil {
		return damaged("%v", err)
	}
	defer content.Close()
	text, err := io.ReadAll(content)
	var version struct{ Format int }
	if err == nil {
		err = json.Unmarshal(text, &version)
	}
	if err == nil && version.Format > Format {
		return fmt.Errorf("it has format %d, and this linklab reads up to %d; upgrade linklab", version.Format, Format)
	}
	if err == nil {
		err = json.Unmarshal(text, &a.manifest)
	}
	if err != nil || a.Format < 1 {
		return damaged("%s: %v", manifestEntry, err)
	}
	return nil
}

// unpack writes each content once, checks it, and links it to its other paths.
func (a *archive) unpack(dir string, threads int) error {
	names := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(a.Files)) {
		names[a.Files[name]] = append(names[a.Files[name]], name)
		if err := os.MkdirAll(filepath.Join(dir, filepath.Dir(name)), 0o777); err != nil {
			return err
		}
	}
	var group errgroup.Group
	group.SetLimit(max(threads, 1))
	for sum, names := range names {
		group.Go(func() error {
			first := filepath.Join(dir, names[0])
			err := a.unpackFile(sum, names[0], first)
			for _, name := range names[1:] {
				if err == nil {
					err = os.Link(first, filepath.Join(dir, name))
				}
			}
			return err
		})
	}
	return group.Wait()
}

func (a *archive) unpackFile(sum, name, target string) error {
	content, err := a.entries[filesFolder+sum].Open()
	if err != nil {
		return damaged("%s: %v", name, err)
	}
	defer content.Close()
	file, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o444)
	if err != nil {
		return err
	}
	got, err := copySummed(file, content)
	if _, ofDisk := errors.AsType[*fs.PathError](err); !ofDisk && (err != nil || got != sum) {
		err = damaged("%s does not have its checksum", name)
	}
	return errors.Join(err, file.Close())
}
