package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var shellBlock = regexp.MustCompile("(?s)```sh\n(.*?)```")

func shellBlocks(t *testing.T, page string) (blocks []string) {
	t.Helper()
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	for _, match := range shellBlock.FindAllStringSubmatch(string(text), -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

func pages() []string {
	pages, _ := filepath.Glob("docs/*.md")
	return append(pages, "README.md")
}

// The commands of these pages need nothing but the binary and the shipped specs, so they run as written.
func TestTheManualsCommandsRun(t *testing.T) {
	t.Parallel()
	for _, page := range []string{"docs/tutorial.md", "docs/predicting.md", "docs/shortlists.md"} {
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			if err := os.CopyFS(filepath.Join(dir, "experiments"), os.DirFS("experiments")); err != nil {
				t.Fatal(err)
			}
			blocks := shellBlocks(t, page)
			if len(blocks) == 0 {
				t.Fatal("the page has no commands")
			}
			command(t, dir, append(os.Environ(), "MLFLOW_TRACKING_URI="), "bash", "-euxc", strings.Join(blocks, "\n"))
		})
	}
}

// The others need data, a server or a cluster: their subcommands and flags must at least exist.
func TestTheManualsFlagsExist(t *testing.T) {
	t.Parallel()
	call := regexp.MustCompile(`(?m)^(?:[A-Z_]+=\S+ +)*linklab [^#|>\n]*`)
	for _, page := range pages() {
		for _, block := range shellBlocks(t, page) {
			for _, line := range call.FindAllString(strings.ReplaceAll(block, "\\\n", " "), -1) {
				command(t, t.TempDir(), nil, "bash", "-c", line+" --help")
			}
		}
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^):#]+)(?:#[^)]*)?\)`)
	for _, page := range pages() {
		text, _ := os.ReadFile(page)
		for _, match := range link.FindAllStringSubmatch(string(text), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), match[1])); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
}

func TestEveryShippedSpecValidates(t *testing.T) {
	t.Parallel()
	// Their data needs a licence or a download of its own. Other tests run them on synthetic files.
	needOwnData := []string{"semmeddb", "chem2bio2rdf"}
	workspace := t.TempDir()
	err := filepath.WalkDir("experiments", func(spec string, _ fs.DirEntry, err error) error {
		if filepath.Ext(spec) != ".yaml" || slices.ContainsFunc(needOwnData,
			func(name string) bool { return strings.Contains(spec, name) }) {
			return err
		}
		t.Run(spec, func(t *testing.T) {
			if text, _ := os.ReadFile(spec); os.Getenv("LINKLAB_DATA") == "" &&
				!strings.Contains(string(text), "\ndataset: demo") {
				t.Skip("needs LINKLAB_DATA")
			}
			command(t, "", nil, "linklab", "validate", spec, "--workspace", workspace)
		})
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
