package main

import (
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/linklab/linklab/internal/testkit"
)

var kills = flag.Int("kills", 10, "how many times the test of resuming kills the run")

const sweepSpec = `
dataset: demo
seed: 0
protocol: {relations: [treats], split: {repeats: 3}}
methods:
  - {extractor: paths, learner: logistic, sweep: {grid: {learner.params.c: [0.01, 0.1, 1, 10]}}}
  - {extractor: [paths, rwr], learner: {plugin: forest, params: {trees: 20}}}
  - {extractor: neighbors, learner: boost}
`

func TestAKilledRunResumesToTheSameBits(t *testing.T) {
	t.Parallel()
	spec := writeFile(t, filepath.Join(t.TempDir(), "spec.yaml"), sweepSpec)
	want := start(t, "run", spec, "--workspace", t.TempDir(), "--jobs", "1").record(t)

	random, workspace := rand.New(rand.NewPCG(1, 0)), t.TempDir()
	for kill := 1; kill <= *kills; kill++ {
		in := start(t, "run", spec, "--workspace", workspace)
		// Each kill comes a little after a few more stages, so that they spread over the whole run.
		stages := min(cachedStages(workspace)+random.IntN(10), want.Stages.Run)
		testkit.Eventually(t, "stages are cached", func() bool { return cachedStages(workspace) >= stages })
		time.Sleep(time.Duration(random.IntN(20_000)) * time.Microsecond)
		_ = in.Process.Kill()
		_ = in.Wait()
		testkit.Eventually(t, "no plugin outlives its host", func() bool { return len(in.survivors()) == 0 })
		if kill%10 == 0 || kill == *kills {
			requireSameBits(t, start(t, "run", spec, "--workspace", workspace).record(t), want)
			if left, _ := os.ReadDir(filepath.Join(workspace, "cache", "tmp")); len(left) > 0 {
				t.Errorf("scratch space is left: %v", left)
			}
			workspace = t.TempDir()
		}
	}
}

// Each method would stop early or go back to a snapshot, so that the rule's state is resumed too.
const searchSpec = `
dataset: demo
protocol: {relations: [treats], split: {repeats: 1}}
methods:
  - extractor: {plugin: complex, params: {dim: 8, epochs: 27, patience: 1}}
    sweep: {search: {trials: 4, extractor.params.lr: {min: 0.1, max: 2, log: true}}}
  - extractor: neighbors
    learner: {plugin: boost, params: {patience: 2}}
    sweep: {search: {trials: 4, learner.params.lr: {min: 0.05, max: 1, log: true}}}
`

func TestAKilledSearchGoesOnFromItsCheckpoints(t *testing.T) {
	t.Setenv("LINKLAB_CHECKPOINT_EVERY", "1h")
	spec := writeFile(t, filepath.Join(t.TempDir(), "spec.yaml"), searchSpec)
	want := start(t, "run", spec, "--workspace", t.TempDir(), "--jobs", "1").record(t)

	t.Setenv("LINKLAB_CHECKPOINT_EVERY", "10ms")
	random, workspace := rand.New(rand.NewPCG(1, 0)), t.TempDir()
	for range *kills {
		in, seen := start(t, "run", spec, "--workspace", workspace), checkpoints(workspace)
		ended := make(chan error, 1)
		go func() { ended <- in.Wait() }()
		testkit.Eventually(t, "it has saved a checkpoint", func() bool {
			return len(ended) > 0 || checkpoints(workspace) != seen
		})
		time.Sleep(time.Duration(random.IntN(30_000)) * time.Microsecond)
		_ = in.Process.Kill()
		<-ended
		testkit.Eventually(t, "no plugin outlives its host", func() bool { return len(in.survivors()) == 0 })
	}
	requireSameBits(t, start(t, "run", spec, "--workspace", workspace).record(t), want)
}

// checkpoints joins the manifests of a workspace's checkpoints.
func checkpoints(workspace string) (all string) {
	states, _ := filepath.Glob(filepath.Join(workspace, "cache", "??", "*", "states"))
	for _, path := range states {
		manifest, _ := os.ReadFile(filepath.Join(path, "..", "manifest.json"))
		all += string(manifest)
	}
	return all
}

func TestTwoRunsShareAWorkspace(t *testing.T) {
	t.Parallel()
	spec, workspace := writeFile(t, filepath.Join(t.TempDir(), "spec.yaml"), sweepSpec), t.TempDir()
	first := start(t, "run", spec, "--workspace", workspace, "--jobs", "1")
	second := start(t, "run", spec, "--workspace", workspace, "--jobs", "3")
	want := first.record(t)
	requireSameBits(t, second.record(t), want)

	files, _ := filepath.Glob(filepath.Join(workspace, "cache", "??", "*", "*"))
	deeper, _ := filepath.Glob(filepath.Join(workspace, "cache", "??", "*", "*", "*"))
	for i, file := range append(files, deeper...) {
		if info, err := os.Stat(file); err == nil && !info.IsDir() && i%3 == 0 {
			if os.Chmod(file, 0o666) != nil || os.Truncate(file, info.Size()/2) != nil {
				t.Fatalf("cannot truncate %s", file)
			}
		}
	}
	healed := start(t, "run", spec, "--workspace", workspace).record(t)
	requireSameBits(t, healed, want)
	if healed.Stages.Run == 0 {
		t.Error("truncated files cost no recomputation")
	}
}

func TestAnInterruptedRunEndsWithStatus130(t *testing.T) {
	t.Parallel()
	spec, workspace := writeFile(t, filepath.Join(t.TempDir(), "spec.yaml"), sweepSpec), t.TempDir()
	in := start(t, "run", spec, "--workspace", workspace, "--set", "protocol.split.repeats=200")
	testkit.Eventually(t, "it is under way", func() bool { return cachedStages(workspace) > 5 })
	_ = in.Process.Signal(os.Interrupt)
	_ = in.Wait()
	if in.ProcessState.ExitCode() != 130 || len(in.survivors()) > 0 {
		t.Fatalf("exit status %d, survivors %v\n%s", in.ProcessState.ExitCode(), in.survivors(), &in.stderr)
	}
	if r := start(t, "run", spec, "--workspace", workspace).record(t); r.Stages.Cached == 0 {
		t.Error("the next run found nothing in the cache")
	}
}
