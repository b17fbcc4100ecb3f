package output

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
)

func writing(content string, failure error) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, content)
		return errors.Join(err, failure)
	}
}

func TestWholeOrNotAtAll(t *testing.T) {
	dir := t.TempDir()
	file, link := filepath.Join(dir, "file"), filepath.Join(dir, "link")
	if err := errors.Join(os.WriteFile(file, []byte("old"), 0o600), os.Symlink(file, link)); err != nil {
		t.Fatal(err)
	}
	check := func(step string, asExpected bool, want string) {
		t.Helper()
		got, _ := os.ReadFile(file)
		entries, _ := os.ReadDir(dir)
		info, _ := os.Stat(file)
		if !asExpected || string(got) != want || len(entries) != 2 || info.Mode().Perm() != 0o600 {
			t.Errorf("%s left %q with mode %v among %v", step, got, info.Mode(), entries)
		}
	}
	check("a failed write", Write(file, writing("half", io.ErrShortWrite)) != nil, "old")
	check("a write through a link", Write(link, writing("new", nil)) == nil, "new")
	check("replacing the link", Replace(link, writing("other", nil)) == nil, "new")
}
