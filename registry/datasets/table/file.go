// Package table reads lines and rows out of files as people save them. It knows nothing of graphs.
package table

import (
	"archive/tar"
	"archive/zip"
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/klauspost/compress/gzip"

	"github.com/linklab/linklab/internal/problem"
)

// A file may unpack to maxGrowth times its size, or to minUnpacked bytes if that is more.
const (
	maxGrowth   = 200
	minUnpacked = 256 << 20
)

// File is a file on disk, a member of an archive, or bytes in memory.
type File struct {
	Path string
	// Member is the file's name inside the tar or zip archive at Path, if it is in one.
	Member string
	// Data, unless it is nil, stands for the bytes at Path.
	Data []byte
	// Key is the file's dotted key under `dataset`, such as labels or edges.1. It is empty if no spec names the file.
	Key string
	// Encoding is that of its text, if it is not UTF-8 and has no byte-order mark.
	Encoding string
	// Lenient replaces invalid bytes, as the runs did that are reopened under earlier rules.
	Lenient bool
}

// Name is what messages call the file.
func (f File) Name() string { return filepath.Join(f.Path, f.Member) }

// Base is its name without the folder.
func (f File) Base() string { return filepath.Base(f.Name()) }

// Problem is a mistake on a line of the file, or in the whole of it if line is 0.
func (f File) Problem(line int, format string, args ...any) error {
	return problem.InFile(f.Name(), line, format, args...)
}

// Damaged blames the file for an error in reading it.
func (f File) Damaged(err error) error {
	if err == nil || problem.Is(err) {
		return err
	}
	return f.Problem(0, "is damaged or cut short (%v); copy or download it again", err)
}

// Raw is a file's bytes as they are stored.
type Raw struct {
	*io.SectionReader
	io.Closer
}

// Raw opens the bytes at Path.
func (f File) Raw() (Raw, error) {
	if f.Data != nil {
		return Raw{io.NewSectionReader(bytes.NewReader(f.Data), 0, int64(len(f.Data))), io.NopCloser(nil)}, nil
	}
	info, err := os.Stat(f.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Raw{}, f.Problem(0, "no such file; check the path (in a spec it is relative to the spec)")
	case err == nil && !info.Mode().IsRegular():
		return Raw{}, f.Problem(0, "is a folder, a pipe or a device; name a file")
	}
	file, err := os.Open(f.Path)
	if err != nil {
		return Raw{}, f.Problem(0, "cannot be read: %v", errors.Unwrap(err))
	}
	return Raw{io.NewSectionReader(file, 0, info.Size()), file}, nil
}

// MaxUnpacked is the most bytes that the file may unpack to.
func (r Raw) MaxUnpacked() int64 { return max(minUnpacked, maxGrowth*r.Size()) }

// Read hands use the file's content: unpacked, and taken out of its archive.
func (f File) Read(use func(io.Reader) error) error {
	raw, err := f.Raw()
	if err != nil {
		return err
	}
	defer raw.Close()
	content, err := unpack(raw)
	if err == nil && f.Member != "" {
		content, err = member(raw, content, func(name string) bool { return name == f.Member })
	}
	if err != nil {
		return f.Damaged(err)
	}
	return use(&limited{content, f, raw.MaxUnpacked()})
}

// Start gives the first bytes of the file's content.
func (f File) Start(size int64) (start []byte, err error) {
	err = f.Read(func(content io.Reader) error {
		start, err = io.ReadAll(io.LimitReader(content, size))
		return f.Damaged(err)
	})
	return start, err
}

var bzip2Start = regexp.MustCompile(`^BZh[1-9]1AY&SY`)

func unpack(raw Raw) (io.Reader, error) {
	start := make([]byte, 10)
	_, _ = raw.ReadAt(start, 0) // a shorter file is not packed
	switch {
	case bytes.HasPrefix(start, []byte("\x1f\x8b")):
		return gzip.NewReader(bufio.NewReaderSize(raw, 64<<10))
	case bzip2Start.Match(start):
		return bzip2.NewReader(raw), nil
	}
	return raw, nil
}

// IsZip reports whether a file that starts so is a zip archive.
func IsZip(start []byte) bool { return bytes.HasPrefix(start, []byte("PK\x03\x04")) }

// IsTar reports whether a file that starts so is a tar archive.
func IsTar(start []byte) bool { return len(start) > 262 && string(start[257:262]) == "ustar" }

// Members lists the files of a tar or zip archive.
func (f File) Members() (names []string, err error) {
	raw, err := f.Raw()
	if err != nil {
		return nil, err
	}
	defer raw.Close()
	content, err := unpack(raw)
	if err == nil {
		_, err = member(raw, &limited{content, f, raw.MaxUnpacked()}, func(name string) bool {
			names = append(names, name)
			return false
		})
	}
	if errors.Is(err, fs.ErrNotExist) {
		return names, nil
	}
	return nil, f.Damaged(err)
}

// member opens the first file of an archive that wanted accepts.
func member(raw Raw, content io.Reader, wanted func(name string) bool) (io.Reader, error) {
	start := make([]byte, 4)
	_, _ = raw.ReadAt(start, 0)
	if IsZip(start) {
		archive, err := zip.NewReader(raw, raw.Size())
		if err != nil {
			return nil, err
		}
		for _, file := range archive.File {
			if file.Mode().IsRegular() && wanted(file.Name) {
				return file.Open()
			}
		}
		return nil, fs.ErrNotExist
	}
	for archive := tar.NewReader(content); ; {
		header, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil, fs.ErrNotExist
		case err != nil:
			return nil, err
		case header.Typeflag == tar.TypeReg && wanted(header.Name):
			return archive, nil
		}
	}
}

// limited fails once more bytes were read than the file may unpack to.
type limited struct {
	io.Reader
	file File
	left int64
}

func (l *limited) Read(p []byte) (int, error) {
	n, err := l.Reader.Read(p)
	l.left -= int64(n)
	if l.left < 0 {
		return n, l.file.TooLarge()
	}
	if err != nil && !errors.Is(err, io.EOF) {
		err = l.file.Damaged(err)
	}
	return n, err
}

// TooLarge says that the file unpacks to more than its limit.
func (f File) TooLarge() error {
	return f.Problem(0, "unpacks to over %d times its size, which is the limit; if it is sound, unpack it first",
		maxGrowth)
}
