package plugins

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/plugins/sdk/wire"
)

// fileDescriber serves the built-in learner `inside`, and for a command the extractor that its file names.
type fileDescriber struct{ started []string }

func (d *fileDescriber) Describe(_ context.Context, command Command) (*wire.DescribeReply, error) {
	description := &wire.Description{Name: "inside", Kind: Learner, Schema: "{}"}
	if !command.IsBuiltin() {
		name, _ := os.ReadFile(command.Args[0])
		description.Name = string(name)
		description.Kind = Extractor
		d.started = append(d.started, string(name))
	}
	return &wire.DescribeReply{Plugins: []*wire.Description{description}}, nil
}

func write(t *testing.T, dir, name, content string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o777); err != nil {
		t.Fatal(err)
	}
}

func TestOnlyThePluginThatIsNamedStarts(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("LINKLAB_PLUGINS", dir)
	t.Setenv("PATH", dir) // the same file twice is no clash
	write(t, dir, "linklab-plugin-one", "one")
	write(t, dir, "linklab-plugin-two", "two")
	describer := &fileDescriber{}
	r := NewRegistry(describer)
	if names, err := r.Names(t.Context(), Extractor); err != nil || !slices.Equal(names, []string{"one", "two"}) {
		t.Errorf("got the names %v, %v", names, err)
	}
	for range 2 {
		p, err := r.Find(t.Context(), "two", Command{})
		if err != nil || p.Origin != filepath.Join(dir, "linklab-plugin-two") {
			t.Errorf("found %+v, %v", p, err)
		}
	}
	if !slices.Equal(describer.started, []string{"two"}) {
		t.Errorf("started %v", describer.started)
	}
}

func TestBadNamesAreProblems(t *testing.T) {
	first, second := t.TempDir(), t.TempDir()
	t.Setenv("LINKLAB_PLUGINS", first)
	t.Setenv("PATH", second+":.")
	t.Chdir(t.TempDir())
	write(t, first, "linklab-plugin-inside", "inside")
	write(t, first, "linklab-plugin-twice", "twice")
	write(t, second, "linklab-plugin-twice", "twice")
	write(t, second, "linklab-plugin-alias", "real")
	write(t, ".", "linklab-plugin-here", "here")
	for name, want := range map[string]string{
		"inside": "is built in, and " + first,
		"twice":  "several files claim",
		"alias":  "rename the file to linklab-plugin-real",
		"here":   "unknown plugin",
		"insid":  `did you mean "inside"`,
	} {
		_, err := NewRegistry(&fileDescriber{}).Find(t.Context(), name, Command{})
		if !problem.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
}

func TestTheChecksumFollowsContentNotPlace(t *testing.T) {
	sum := func(script, module, library string) string {
		dir := t.TempDir()
		write(t, dir, "plugin.py", script)
		write(t, dir, "module.py", module)
		description := &wire.Description{
			Files: []string{filepath.Join(dir, "module.py")}, Libraries: map[string]string{"torch": library},
		}
		sum, err := Checksum(Command{Args: []string{"python3", "plugin.py"}, Dir: dir}, description)
		if err != nil {
			t.Fatal(err)
		}
		return sum
	}
	base := sum("a", "b", "1")
	if sum("a", "b", "1") != base {
		t.Error("the same plugin has another checksum in another folder")
	}
	if at := slices.Index([]string{sum("x", "b", "1"), sum("a", "x", "1"), sum("a", "b", "2")}, base); at >= 0 {
		t.Errorf("change %d left the checksum as it was", at)
	}
}

func TestTheLinkerLeavesAnID(t *testing.T) {
	if id := linkerID(RunningBinary()); !strings.Contains(string(id), "/") {
		t.Errorf("got %q", id)
	}
}
