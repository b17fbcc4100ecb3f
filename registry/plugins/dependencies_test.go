package plugins

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/internal/testkit"
	"github.com/linklab/linklab/plugins/sdk/wire"
)

func put(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	mode := os.FileMode(0o644)
	if content[0] == 0 { // a compiled program
		mode = 0o755
	}
	if err := os.WriteFile(path, []byte(content), mode); err != nil {
		t.Fatal(err)
	}
}

// project is a compiled plugin that reports nothing, as those of the Go SDK and of earlier SDKs do.
type project struct {
	t               *testing.T
	dir, bin, cache string
}

func newProject(t *testing.T) project {
	p := project{t, t.TempDir(), t.TempDir(), t.TempDir()}
	t.Setenv("PATH", p.bin)
	for name, content := range map[string]string{
		"plugin":         "\x00usage: out of rangeprior.tsvtools/run.shalignercalls.txt\x00",
		"tools/run.sh":   "Rscript ../lib/model.R",
		"lib/model.R":    "1",
		"prior.tsv":      "1",
		"unrelated.tsv":  "1",
		"tools/other.sh": "1",
		"out":            "1",
	} {
		put(t, filepath.Join(p.dir, name), content)
	}
	put(t, filepath.Join(p.bin, "aligner"), "\x00")
	return p
}

// run gives the plugin's list. during happens within its one call.
func (p project) run(during func(), reported ...string) string {
	command := Command{Args: []string{"./plugin"}, Dir: p.dir}
	lists := filepath.Join(p.cache, "dependencies", listsOf(command, "sum", nil))
	command.Dependencies = currentList(lists, command.realDir())
	// Files that were there before the run are older than it.
	past := time.Now().Add(-time.Hour)
	for _, root := range []string{p.dir, p.bin} {
		_ = filepath.Walk(root, func(path string, _ os.FileInfo, _ error) error { return os.Chtimes(path, past, past) })
	}
	if during != nil {
		during()
	}
	if err := NewTracker(command, nil, past.Add(time.Minute)).Record(reported); err != nil {
		p.t.Fatal(err)
	}
	return command.Dependencies
}

func TestAListHoldsWhileTheNamedFilesDo(t *testing.T) {
	for name, matters := range map[string]bool{
		"prior.tsv": true, "tools/run.sh": true, "lib/model.R": true,
		"unrelated.tsv": false, "tools/other.sh": false, "out": false, "new.tsv": false,
	} {
		p := newProject(t)
		first := p.run(nil)
		put(t, filepath.Join(p.dir, name), "2")
		if renewed := p.run(nil) != first; renewed != matters {
			t.Errorf("after a change to %s, a new list: %v", name, renewed)
		}
	}
}

func TestAnotherProgramOnThePathGivesANewList(t *testing.T) {
	p, ahead := newProject(t), t.TempDir()
	first := p.run(nil)
	put(t, filepath.Join(ahead, "aligner"), "\x00newer")
	t.Setenv("PATH", ahead+":"+p.bin)
	if p.run(nil) == first {
		t.Error("the list was kept")
	}
}

func TestACopyOfAPluginSharesItsListUntilItIsEdited(t *testing.T) {
	p := newProject(t)
	first, original := p.run(nil), p.dir
	p.dir = filepath.Join(t.TempDir(), "copy")
	if err := os.CopyFS(p.dir, os.DirFS(original)); err != nil {
		t.Fatal(err)
	}
	if p.run(nil) != first {
		t.Error("an equal copy has another list")
	}
	put(t, filepath.Join(p.dir, "lib/model.R"), "2")
	if p.run(nil) == first {
		t.Error("an edited copy has the same list")
	}
}

func TestAnInputThatIsEditedDuringARunEndsItsList(t *testing.T) {
	for name, kept := range map[string]bool{"calls.txt": true, "lib/model.R": false, "unrelated.tsv": false} {
		p := newProject(t)
		edit := func() { put(t, filepath.Join(p.dir, name), "2") }
		first := p.run(edit, filepath.Join(p.dir, "unrelated.tsv"))
		if same := p.run(edit) == first; same != kept {
			t.Errorf("after %s was written, the same list: %v", name, same)
		}
	}
}

func TestADamagedListIsNotUsed(t *testing.T) {
	p := newProject(t)
	first := p.run(nil)
	put(t, filepath.Join(first, "cut.json"), `[{"path"`)
	if p.run(nil) == first {
		t.Error("the list was kept")
	}
}

func TestAFoldersChecksumFollowsNamesAndContent(t *testing.T) {
	dir, seen := t.TempDir(), map[string]bool{}
	if err := os.Symlink(dir, filepath.Join(dir, "loop")); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		name, content string
		matters       bool
	}{
		{"a/b.txt", "1", true}, {"a/b.txt", "2", true}, {"a/c.txt", "2", true}, {"a/c.txt", "2", false},
		{"work/cache/entry", "1", false}, {"a/__pycache__/b.pyc", "1", false},
	} {
		put(t, filepath.Join(dir, c.name), c.content)
		sum, err := hashPath(dir, []string{filepath.Join(dir, "work/cache")})
		if err != nil || seen[sum] == c.matters {
			t.Errorf("after %v, the checksum is new: %v (%v)", c, !seen[sum], err)
		}
		seen[sum] = true
	}
}

func TestTheChecksumFollowsADeclaredFolder(t *testing.T) {
	command, sums := Command{Args: []string{"plugin"}, Dir: t.TempDir()}, map[string]bool{}
	for _, content := range []string{"1", "2", "1"} {
		put(t, filepath.Join(command.Dir, "tables/deep/a"), content)
		sum, err := Checksum(command, &wire.Description{Files: []string{"tables"}})
		if err != nil {
			t.Fatal(err)
		}
		sums[sum] = true
	}
	if len(sums) != 2 {
		t.Errorf("two contents gave %d checksums", len(sums))
	}
}

func TestAFolderOfTooManyFilesIsRefused(t *testing.T) {
	dir, shared := t.TempDir(), t.TempDir()
	for i := range 100 {
		put(t, filepath.Join(shared, fmt.Sprint(i)), "1")
		if err := os.Symlink(shared, filepath.Join(dir, fmt.Sprint(i))); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := hashPath(dir, nil); !problem.Is(err) {
		t.Errorf("got %v", err)
	}
}

// BenchmarkNames looks for a folder's hundred files in a compiled program.
func BenchmarkNames(b *testing.B) {
	content := head(RunningBinary(), mostCodeBytes)
	each := func(search func(name string) bool) {
		for i := range 100 {
			search(fmt.Sprint("table", i, ".tsv"))
		}
	}
	testkit.Measure(b, "Contains", func() {
		each(func(name string) bool { return bytes.Contains(content, []byte(name)) })
	})
	testkit.Measure(b, "endings", func() { each((&source{content: content, endings: map[string][]int{}}).names) })
}
