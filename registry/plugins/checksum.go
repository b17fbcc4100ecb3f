package plugins

import (
	"bytes"
	"crypto/sha256"
	"debug/elf"
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"

	"github.com/linklab/linklab/internal/paths"
	"github.com/linklab/linklab/plugins/sdk/wire"
)

// Checksum covers a plugin's command, variables, files and libraries, but not where its files lie.
func Checksum(command Command, d *wire.Description) (string, error) {
	if command.IsBuiltin() {
		return BuildID(), nil
	}
	sum := sha256.New()
	hashed := map[string]string{}
	for _, arg := range command.Args {
		// An argument that names no file counts as text.
		if content, err := HashFile(command.resolve(arg)); err == nil {
			arg, hashed[command.resolve(arg)] = content, content
		}
		_, _ = fmt.Fprintf(sum, "argument %q\n", arg)
	}
	if command.Env != nil || command.GPUs > 0 {
		_, _ = fmt.Fprintf(sum, "environment %q\ngpus %d\n", command.Env, command.GPUs)
	}
	var files []string
	for _, file := range command.own(d.Files) {
		file = command.resolve(file)
		if hashed[file] != "" {
			continue
		}
		content, err := hashPath(file, nil)
		if err != nil {
			return "", fmt.Errorf("one of its files cannot be read: %w", err)
		}
		files = append(files, filepath.Base(file)+" "+content)
	}
	slices.Sort(files)
	_, _ = fmt.Fprintf(sum, "version %q\nfiles %q\n", d.Version, files)
	for _, library := range command.own(slices.Sorted(maps.Keys(d.Libraries))) {
		_, _ = fmt.Fprintf(sum, "library %q %q\n", library, d.Libraries[library])
	}
	return hex.EncodeToString(sum.Sum(nil)), nil
}

func (c Command) resolve(path string) string {
	path = paths.ExpandHome(path) // as a plugin may do with a param
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(c.Dir, path)
}

// HashFile is the SHA-256 of a plain file.
func HashFile(path string) (string, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a plain file", path)
	}
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = f.Close() }()
	sum := sha256.New()
	if _, err := io.Copy(sum, f); err != nil {
		return "", err
	}
	return hex.EncodeToString(sum.Sum(nil)), nil
}

// RunningBinary is a path of this program's file. On Linux it holds even after a rebuild has replaced that file.
func RunningBinary() string {
	const link = "/proc/self/exe"
	path, _ := os.Executable()
	running, err := os.Stat(link)
	if err != nil {
		return path
	}
	if present, err := os.Stat(path); err != nil || !os.SameFile(running, present) {
		return link
	}
	return path
}

// BuildID identifies this binary's code.
func BuildID() string { return buildID() }

var buildID = sync.OnceValue(func() string {
	id := linkerID(RunningBinary())
	// Some builds blank the linker's ID, or put a word in its place.
	if !bytes.Contains(id, []byte("/")) {
		content, _ := HashFile(RunningBinary())
		return content
	}
	sum := sha256.Sum256(id)
	return hex.EncodeToString(sum[:])
})

// linkerID is the hash that Go's linker leaves in an ELF note, or else at the start of the code.
func linkerID(path string) []byte {
	f, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = f.Close() }()
	if binary, err := elf.NewFile(f); err == nil {
		if section := binary.Section(".note.go.buildid"); section != nil {
			note, _ := section.Data()
			return note
		}
		return nil
	}
	head, _ := io.ReadAll(io.LimitReader(f, 32<<10))
	return regexp.MustCompile(`Go build ID: "[^"]*"`).Find(head)
}
