package plugins

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// There is no portable way to see what another process opens. But code nearly always spells out the
// names of the programs that it starts and of the files that lie beside it, in any language.

const (
	// mostCodeBytes is how much of a file is searched for names.
	mostCodeBytes = 256 << 20
	// namedDepth is how many levels of folders are searched for named files.
	namedDepth = 4
	// shortestProgram is the shortest name that counts in a compiled program, where any shorter word occurs by chance.
	shortestProgram = 4
)

var (
	scriptExtensions = strings.Fields(".py .sh .bash .zsh .r .jl .pl .pm .rb .js .mjs .lua .awk .m .mk")
	systemPrograms   = strings.Fields("/bin /sbin /usr/bin /usr/sbin")
	pathPattern      = regexp.MustCompile(`[\pL\pN_.+@/-]+`)
)

func isScript(path string) bool {
	return hasScriptExtension(path) || string(head(path, 2)) == "#!"
}

func hasScriptExtension(path string) bool {
	return slices.Contains(scriptExtensions, strings.ToLower(filepath.Ext(path)))
}

// head is the start of a plain file.
func head(path string, size int64) []byte {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	f, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = f.Close() }()
	content := make([]byte, min(size, info.Size()))
	n, _ := io.ReadFull(f, content)
	return content[:n]
}

// source is a file of code, in which names are looked up.
type source struct {
	content []byte
	// words is nil for a compiled program, whose texts follow each other without a gap.
	words map[string]bool
	paths []string
	// modules says that a script counts as named if its name stands there without the extension, as in an import.
	modules bool
	// endings has where each extension ends in a compiled program, which spares a search for each name.
	endings map[string][]int
}

func sourceOf(content []byte, modules bool) *source {
	s := &source{content: content, modules: modules, endings: map[string][]int{}}
	if bytes.IndexByte(s.content, 0) >= 0 {
		return s
	}
	s.words = map[string]bool{}
	for _, word := range pathPattern.FindAllString(string(s.content), -1) {
		if strings.Contains(word, "/") {
			s.paths = append(s.paths, word)
		}
		for part := range strings.SplitSeq(word, "/") {
			s.words[part] = true
		}
		for part := range strings.SplitSeq(word, ".") {
			s.words[part] = s.words[part] || modules
		}
	}
	return s
}

func (s *source) names(name string) bool {
	extension := filepath.Ext(name)
	switch stem := strings.TrimSuffix(name, extension); {
	case s.modules && hasScriptExtension(name) && (s.words[stem] || stem == "__init__" || stem == "__main__"):
		return true
	case s.words != nil && pathPattern.FindString(name) == name:
		return s.words[name]
	case extension == "":
		return bytes.Contains(s.content, []byte(name))
	}
	endsAt := func(end int) bool { return bytes.HasSuffix(s.content[:end], []byte(name)) }
	return slices.ContainsFunc(s.endsOf(extension), endsAt)
}

func (s *source) endsOf(extension string) []int {
	ends, known := s.endings[extension]
	if known {
		return ends
	}
	for end := 0; ; {
		at := bytes.Index(s.content[end:], []byte(extension))
		if at < 0 {
			s.endings[extension] = ends
			return ends
		}
		end += at + len(extension)
		ends = append(ends, end)
	}
}

// named lists the files that the source at the path code names: beside it, in some folders, and on the PATH.
func (s *source) named(code string, folders, skip []string) (files []string) {
	target, _ := filepath.EvalSymlinks(code)
	folders = slices.Concat(folders, []string{filepath.Dir(code), filepath.Dir(target)})
	for _, folder := range slices.Compact(folders) {
		if !filepath.IsAbs(folder) || within(folder, systemPrograms...) {
			continue
		}
		files = append(files, s.namedIn(folder, namedDepth, skip)...)
		for _, path := range s.paths {
			// A leading slash may follow a folder that is computed.
			files = append(files, filepath.Join(folder, path))
		}
	}
	files = append(files, slices.DeleteFunc(s.paths, func(path string) bool { return !filepath.IsAbs(path) })...)
	return slices.DeleteFunc(append(files, s.programs()...), func(file string) bool { return !isCodeOrData(file) })
}

// isCodeOrData leaves out a file with a bare word for a name, such as out, which any code may contain,
// logs, and the files into which this command prints.
func isCodeOrData(path string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || filepath.Ext(path) == ".log" {
		return false
	}
	stdout, _ := os.Stdout.Stat()
	stderr, _ := os.Stderr.Stat()
	printedTo := os.SameFile(info, stdout) || os.SameFile(info, stderr)
	return !printedTo && (filepath.Ext(path) != "" || isProgram(path) || isScript(path))
}

// namedIn goes only into the folders that are named too.
func (s *source) namedIn(folder string, depth int, skip []string) (paths []string) {
	if depth == 0 || within(folder, skip...) {
		return nil
	}
	for _, name := range namesIn(folder, mostFolderEntries) {
		if !s.names(name) {
			continue
		}
		path := filepath.Join(folder, name)
		paths = append(paths, path)
		info, err := os.Stat(path)
		if err == nil && info.IsDir() {
			paths = append(paths, s.namedIn(path, depth-1, skip)...)
		}
	}
	return paths
}

// programs lists the named programs of the PATH, without the system's own.
func (s *source) programs() (paths []string) {
	for _, folder := range filepath.SplitList(os.Getenv("PATH")) {
		if !filepath.IsAbs(folder) || within(folder, systemPrograms...) {
			continue
		}
		for _, name := range namesIn(folder, mostFolderEntries) {
			if (s.words != nil || len(name) >= shortestProgram) && s.names(name) {
				paths = append(paths, lookPath(name))
			}
		}
	}
	return paths
}

// lookPath is the program of a name, or empty.
func lookPath(name string) string {
	path, _ := exec.LookPath(name)
	return path
}
