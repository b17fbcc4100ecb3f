package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func command(t *testing.T, dir string, env []string, name string, args ...string) string {
	t.Helper()
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env = dir, env
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s %v: %v\n%s", name, args, err, out)
	}
	return string(out)
}

// clone makes a clone of this repository's last commit, from its git URL.
func clone(t *testing.T) string {
	t.Helper()
	top, err := exec.Command("git", "rev-parse", "--show-toplevel").Output()
	if err != nil || testing.Short() {
		t.Skip("needs a git checkout, and time to build it")
	}
	dir := filepath.Join(t.TempDir(), "linklab")
	command(t, "", nil, "git", "clone", "--quiet", "--depth=1", "file://"+strings.TrimSpace(string(top)), dir)
	return dir
}

// requireFirstRun follows the README with an installed binary, an empty home, no checkout and no data.
func requireFirstRun(t *testing.T, program, checkout string) {
	t.Helper()
	if err := os.RemoveAll(checkout); err != nil {
		t.Fatal(err)
	}
	home := t.TempDir()
	env := []string{"HOME=" + home, "PATH=" + filepath.Dir(program)}
	command(t, home, env, program, "init")
	specs, _ := filepath.Glob(filepath.Join(home, "*.yaml"))
	if len(specs) != 1 {
		t.Fatalf("init wrote the specs %v", specs)
	}
	if table := command(t, home, env, program, "run", specs[0]); !strings.Contains(table, "* paths+logistic") {
		t.Errorf("the first run printed\n%s", table)
	}
	if script := command(t, home, env, program, "completion", "bash"); !strings.Contains(script, "__start_linklab") {
		t.Error("there is no shell completion")
	}
}

func TestInstallFromAGitURL(t *testing.T) {
	t.Parallel()
	checkout, bin := clone(t), t.TempDir()
	command(t, checkout, append(os.Environ(), "GOBIN="+bin), "go", "install", ".")
	requireFirstRun(t, filepath.Join(bin, "linklab"), checkout)
}

func TestInstallFromAnArchive(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("goreleaser"); err != nil {
		t.Skip("needs goreleaser")
	}
	checkout, unpacked := clone(t), t.TempDir()
	// The release's own settings, for this platform alone.
	settings, err := os.ReadFile(filepath.Join(checkout, ".goreleaser.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	here := strings.NewReplacer("[linux, darwin]", "["+runtime.GOOS+"]", "[amd64, arm64]",
		"["+runtime.GOARCH+"]").Replace(string(settings))
	command(t, checkout, nil, "goreleaser", "release", "--snapshot", "--config",
		writeFile(t, filepath.Join(t.TempDir(), "release.yaml"), here))
	archives, _ := filepath.Glob(filepath.Join(checkout, "dist", "*.tar.gz"))
	if len(archives) != 1 {
		t.Fatalf("the archives are %v", archives)
	}
	command(t, unpacked, nil, "tar", "-xzf", archives[0])
	program := filepath.Join(unpacked, "linklab")
	if version := command(t, "", nil, program, "version"); strings.Contains(version, "development") {
		t.Errorf("the release says %s", version)
	}
	requireFirstRun(t, program, checkout)
}
