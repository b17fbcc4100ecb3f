package export

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/linklab/linklab/internal/testkit"
)

func TestAFailedExportLeavesTheEarlierOneAsItWas(t *testing.T) {
	dir := t.TempDir()
	export := func(cell string, failure error) error {
		f := &Folder{Dir: dir, Guard: func(string) error { return nil }}
		testkit.Must(t, f.writeRows("a.tsv", [][]string{{"column"}, {cell}}))
		_, err := f.Finish(failure)
		return err
	}
	testkit.Must(t, export("old", nil))
	if err := export("new", io.ErrShortWrite); !errors.Is(err, io.ErrShortWrite) {
		t.Fatal(err)
	}
	left, _ := os.ReadDir(dir)
	if text, _ := os.ReadFile(filepath.Join(dir, "a.tsv")); string(text) != "column\nold\n" || len(left) != 1 {
		t.Errorf("the folder has %v, with %q", left, text)
	}
}
