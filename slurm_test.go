package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/linklab/linklab/internal/testkit"
)

// thousandTrials is 100 candidates in 10 repeats.
const thousandTrials = `
name: "it's a $name"
dataset: demo
protocol: {relations: [treats], split: {repeats: 10}}
extractor: paths
learner: logistic
sweep: {random: {trials: 100, learner.params.c: {min: 0.001, max: 100, log: true}}}
slurm: {partition: main, time: "10", memory: 1G, max_jobs: 2, cpus: 2}
`

// onSlurm gives a spec and a workspace whose paths a shell would mangle.
func onSlurm(t *testing.T, text string) (args []string, workspace string) {
	if os.Getenv("LINKLAB_SLURM") == "" {
		t.Skip("needs the cluster that `task slurm` starts, and LINKLAB_SLURM")
	}
	dir := filepath.Join(t.TempDir(), `a "b" $(touch c) 'd' %j`)
	workspace = filepath.Join(dir, "work $HOME")
	return []string{"run", writeFile(t, filepath.Join(dir, "spec.yaml"), text), "--workspace",
		workspace, "--executor", "slurm"}, workspace
}

func queue(t *testing.T, states, format string) []string {
	t.Helper()
	out, err := exec.Command("squeue", "--noheader", "--states="+states, "--format="+format).Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Fields(string(out))
}

func awaitEmptyQueue(t *testing.T) {
	t.Helper()
	testkit.Eventually(t, "no job is left", func() bool { return len(queue(t, "pending,running", "%i")) == 0 })
}

func TestSlurmCancelsItsJobsOnInterrupt(t *testing.T) {
	args, _ := onSlurm(t, thousandTrials)
	other, err := exec.Command("sbatch", "--parsable", "--hold", "--output=/dev/null", "--wrap=true").Output()
	if err != nil {
		t.Fatal(err)
	}
	cancel := exec.Command("scancel", strings.TrimSpace(string(other)))
	defer cancel.Run() //nolint:errcheck // the cluster's end cancels it too
	in := start(t, args...)
	testkit.Eventually(t, "a job runs", func() bool { return len(queue(t, "running", "%i")) > 0 })
	_ = in.Process.Signal(os.Interrupt)
	_ = in.Wait()
	if in.ProcessState.ExitCode() != 130 {
		t.Fatalf("exit status %d\n%s", in.ProcessState.ExitCode(), &in.stderr)
	}
	if left := queue(t, "pending,running", "%i"); len(left) != 1 || left[0] != strings.TrimSpace(string(other)) {
		t.Fatalf("the queue holds %v, where only the job %s is somebody else's", left, other)
	}
}

func TestSlurmRefusesABadPartitionAtOnce(t *testing.T) {
	args, _ := onSlurm(t, thousandTrials)
	in := start(t, append(args, "--partition", "nowhere")...)
	_ = in.Wait()
	if in.ProcessState.ExitCode() != 2 || !strings.Contains(in.stderr.String(), "nowhere") {
		t.Fatalf("exit status %d\n%s", in.ProcessState.ExitCode(), &in.stderr)
	}
}

func TestSlurmSweepSurvivesAKilledDriverAndAKilledNode(t *testing.T) {
	args, workspace := onSlurm(t, thousandTrials)
	want := start(t, "run", args[1], "--workspace", t.TempDir()).record(t)
	submitted := len(queue(t, "all", "%i"))

	first := start(t, args...)
	testkit.Eventually(t, "the sweep is under way", func() bool { return cachedStages(workspace) > 150 })
	_ = first.Process.Kill()
	_ = first.Wait()
	second, before := start(t, args...), cachedStages(workspace)
	testkit.Eventually(t, "it goes on", func() bool { return cachedStages(workspace) > before+100 })
	// The driver stands still meanwhile, so that the sweep cannot end first. Its two jobs leave a node free.
	_ = second.Process.Signal(syscall.SIGSTOP)
	for _, node := range queue(t, "running", "%N") {
		killNode(t, node)
	}
	_ = second.Process.Signal(syscall.SIGCONT)

	requireSameBits(t, second.record(t), want)
	for _, note := range []string{"attached to", "will run again"} {
		if !strings.Contains(second.stderr.String(), note) {
			t.Errorf("the driver did not say %q:\n%s", note, &second.stderr)
		}
	}
	if jobs := len(queue(t, "all", "%i")) - submitted; jobs > 10 {
		t.Errorf("%d stages took %d jobs", want.Stages.Run, jobs)
	}
	awaitEmptyQueue(t)
}

func TestSlurmGivesASearchTheSameBits(t *testing.T) {
	t.Setenv("LINKLAB_CHECKPOINT_EVERY", "10ms")
	args, workspace := onSlurm(t, searchSpec+"slurm: {max_jobs: 2, cpus: 2}")
	want := start(t, "run", args[1], "--workspace", t.TempDir(), "--jobs", "1").record(t)
	in := start(t, args...)
	testkit.Eventually(t, "a job has saved a checkpoint", func() bool { return checkpoints(workspace) != "" })
	if err := exec.Command("scancel", queue(t, "running", "%i")...).Run(); err != nil {
		t.Fatal(err)
	}
	requireSameBits(t, in.record(t), want)
	awaitEmptyQueue(t)
}

const onGPUs = `
import os, subprocess
import linklab

class Asks(linklab.Extractor):
    def fit(self, fit):
        job = subprocess.check_output(["scontrol", "show", "job", os.environ["SLURM_JOB_ID"]])
        os.write(2, job)
        print("device", os.environ["CUDA_VISIBLE_DEVICES"], "threads", fit.threads, "mode", os.environ["MODE"])

    def score(self, query):
        return query.pairs.tail

linklab.serve(Asks)
`

// With one job at a time, the job with the GPU and the plain one have to give way to each other.
func TestSlurmGivesAStepItsResourcesAndKeepsItsLogs(t *testing.T) {
	python := os.Getenv("LINKLAB_PYTHON")
	if python == "" {
		t.Skip("needs LINKLAB_PYTHON")
	}
	sdk, _ := filepath.Abs(filepath.Join("plugins", "python"))
	args, workspace := onSlurm(t, `
dataset: demo
protocol: {relations: [treats], split: {repeats: 1}}
extractor:
  command: [`+python+`, plugin.py]
  resources: {gpus: 1, cpus: 2, memory: 1G}
  env: {MODE: fast, PYTHONPATH: `+sdk+`}
slurm: {max_jobs: 1}
`)
	writeFile(t, filepath.Join(filepath.Dir(args[1]), "plugin.py"), onGPUs)
	start(t, args...).record(t)
	logs, err := exec.Command("linklab", "logs", "--workspace", workspace).CombinedOutput()
	for _, want := range []string{"gpu:1", "MinMemoryNode=1G", "device 0 threads 2 mode fast"} {
		if err != nil || !strings.Contains(string(logs), want) {
			t.Errorf("the logs lack %q (%v):\n%s", want, err, logs)
		}
	}
	tooMany := start(t, append(args, "--set", "extractor.resources.gpus=3")...)
	_ = tooMany.Wait()
	if tooMany.ProcessState.ExitCode() != 2 || !strings.Contains(tooMany.stderr.String(), "a step's `resources`") {
		t.Errorf("exit status %d\n%s", tooMany.ProcessState.ExitCode(), &tooMany.stderr)
	}
	awaitEmptyQueue(t)
}

// killNode ends a node's daemon and the processes of its jobs without a word, as a power cut would.
func killNode(t *testing.T, node string) {
	t.Helper()
	daemon, err := os.ReadFile(filepath.Join(os.Getenv("LINKLAB_SLURM"), node+".pid"))
	if err != nil {
		t.Fatal(err)
	}
	pids := []string{strings.TrimSpace(string(daemon))}
	ours := &invocation{mark: "SLURM_CONF=" + os.Getenv("SLURM_CONF")}
	for _, pid := range ours.survivors() {
		if environment, _ := os.ReadFile("/proc/" + pid + "/environ"); strings.Contains(string(environment),
			"SLURMD_NODENAME="+node+"\x00") {
			pids = append(pids, pid)
		}
	}
	for _, text := range pids {
		if pid, err := strconv.Atoi(text); err == nil {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
	}
}
