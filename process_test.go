package main

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/linklab/linklab/orchestrator/record"
)

// invocation is a linklab process, for the tests that signal one.
type invocation struct {
	*exec.Cmd
	stdout, stderr bytes.Buffer
	// mark is in the environment of the process and of all that it starts.
	mark string
}

func start(t *testing.T, args ...string) *invocation {
	t.Helper()
	return startProgram(t, "linklab", args...)
}

func startProgram(t *testing.T, program string, args ...string) *invocation {
	t.Helper()
	in := &invocation{Cmd: exec.Command(program, append(args, "--json")...)}
	in.mark = "LINKLAB_TEST_MARK=" + t.Name() + t.TempDir()
	in.Env = append(os.Environ(), in.mark, "MLFLOW_TRACKING_URI=")
	in.Stdout = &in.stdout
	in.Stderr = &in.stderr
	if err := in.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = in.Process.Kill() })
	return in
}

// record waits for a run that must succeed.
func (in *invocation) record(t *testing.T) *record.Record {
	t.Helper()
	r := &record.Record{}
	if err := in.Wait(); err != nil {
		t.Fatalf("%v\n%s", err, &in.stderr)
	}
	if err := json.Unmarshal(in.stdout.Bytes(), r); err != nil {
		t.Fatal(err)
	}
	return r
}

// survivors lists the processes that it started and that still live, where /proc shows them.
func (in *invocation) survivors() (pids []string) {
	environments, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, path := range environments {
		if environment, _ := os.ReadFile(path); bytes.Contains(environment, []byte(in.mark+"\x00")) {
			pids = append(pids, filepath.Base(filepath.Dir(path)))
		}
	}
	return pids
}

func writeFile(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func cachedStages(workspace string) int {
	entries, _ := filepath.Glob(filepath.Join(strings.ReplaceAll(workspace, `\`, `\\`), "cache", "??", "*"))
	return len(entries)
}

// bits is all of a run that must not depend on how it was run: its figures and its score files.
func bits(t *testing.T, r *record.Record) map[string]string {
	t.Helper()
	for i := range r.Results {
		r.Results[i].Seconds = record.Seconds{}
		for k := range r.Results[i].Trials {
			r.Results[i].Trials[k].Seconds = 0
		}
	}
	figures, _ := json.Marshal([]any{r.Results, r.Comparisons})
	all := map[string]string{"figures": string(figures)}
	folder := os.DirFS(r.Dir)
	err := fs.WalkDir(folder, record.ScoresDir, func(path string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			var data []byte
			data, err = fs.ReadFile(folder, path)
			all[path] = string(data)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func requireSameBits(t *testing.T, got, want *record.Record) {
	t.Helper()
	gotBits, wantBits := bits(t, got), bits(t, want)
	for name := range maps.Keys(wantBits) {
		if gotBits[name] != wantBits[name] {
			t.Fatalf("%s differs:\n%.2000s\nwant\n%.2000s", name, gotBits[name], wantBits[name])
		}
	}
}
