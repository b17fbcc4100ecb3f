// Package paths reads the paths that users write.
package paths

import (
	"os"
	"path/filepath"
	"strings"
)

// ExpandHome puts the user's home folder in place of a leading ~, as a shell does.
func ExpandHome(path string) string {
	home, err := os.UserHomeDir()
	if err != nil || path != "~" && !strings.HasPrefix(path, "~/") {
		return path
	}
	return filepath.Join(home, path[1:])
}

// Anchor makes absolute a path that is relative to the absolute dir, or to ~.
func Anchor(dir, path string) string {
	path = ExpandHome(path)
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}
