package plugins

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/linklab/linklab/internal/problem"
)

const executablePrefix = "linklab-plugin-"

var legalName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_-]{0,63}$`)

// VerifyName refuses a name that would not fit into a file's name, a method's name or a sweep's axis.
func VerifyName(name string) error {
	if !legalName.MatchString(name) {
		return problem.New("%q cannot name a plugin: use up to 64 letters, digits, - and _, and start with a letter", name)
	}
	return nil
}

// Installed gives the files that claim each name, without starting any.
func Installed() map[string][]string {
	installed := map[string][]string{}
	for _, folder := range folders() {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			if name, ok := strings.CutPrefix(entry.Name(), executablePrefix); ok {
				if files := executablesOf(name); len(files) > 0 {
					installed[name] = files
				}
			}
		}
	}
	return installed
}

// executablesOf lists the distinct files that claim a name.
func executablesOf(name string) []string {
	if VerifyName(name) != nil {
		return nil
	}
	var files []string
	var seen []os.FileInfo
	for _, folder := range folders() {
		file := filepath.Join(folder, executablePrefix+name)
		info, err := os.Stat(file)
		if err != nil || !info.Mode().IsRegular() || info.Mode()&0o111 == 0 {
			continue
		}
		if !slices.ContainsFunc(seen, func(other os.FileInfo) bool { return os.SameFile(info, other) }) {
			files = append(files, file)
			seen = append(seen, info)
		}
	}
	return files
}

// folders leaves out the relative entries of PATH, as os/exec does.
func folders() []string {
	var folders []string
	for _, folder := range filepath.SplitList(os.Getenv("LINKLAB_PLUGINS")) {
		if absolute, err := filepath.Abs(folder); folder != "" && err == nil {
			folders = append(folders, absolute)
		}
	}
	return append(folders, slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(folder string) bool {
		return !filepath.IsAbs(folder)
	})...)
}
