package slurm

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// script is the whole of every job. Paths reach it as arguments, so no shell ever parses them.
const script = `#!/bin/sh
exec "$1" ` + WorkerCommand + ` "$2" --workspace "$3" >"$2/` + logFile + `" 2>&1
`

// Options say what jobs ask of Slurm. An empty one leaves it to the cluster.
type Options struct {
	Partition, Account, Time string
	// Memory is each job's, in bytes.
	Memory  int64
	CPUs    int
	MaxJobs int
}

func (o Options) flags() []string {
	// A job that died is replaced by the driver, which knows what it was doing.
	flags := []string{
		"--parsable", "--no-requeue", "--nodes=1", "--ntasks=1", "--output=/dev/null",
		"--cpus-per-task=" + strconv.Itoa(o.CPUs),
	}
	for flag, value := range map[string]string{"--partition=": o.Partition, "--account=": o.Account, "--time=": o.Time} {
		if value != "" {
			flags = append(flags, flag+value)
		}
	}
	if o.Memory > 0 {
		flags = append(flags, fmt.Sprintf("--mem=%dM", max(o.Memory>>20, 1)))
	}
	return flags
}

// call runs a command of Slurm's. It is not cancelled with the run: a submission that was cut short
// might leave a job that nobody knows of.
func call(name string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	// Jobs inherit this environment, and only the driver talks to MLflow. The user's defaults for
	// squeue and scancel could hide our jobs.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "MLFLOW_") || strings.HasPrefix(v, "SQUEUE_") || strings.HasPrefix(v, "SCANCEL_")
	})
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil && stderr.Len() > 0 {
		return "", fmt.Errorf("%s", bytes.TrimSpace(stderr.Bytes()))
	}
	return strings.TrimSpace(string(out)), err
}

func (e *Executor) sbatch(name string, extra ...string) (id string, err error) {
	args := slices.Concat(e.options.flags(), extra, []string{"--job-name=" + name})
	out, err := call("sbatch",
		append(args, filepath.Join(e.dir, "job.sh"), e.program, filepath.Join(e.dir, name), e.workspace)...)
	id, _, _ = strings.Cut(out, ";")
	return id, err
}

// status is a job as squeue shows it.
type status struct{ id, state string }

// over reports whether the job will do nothing more. One that is absent from the queue has no state.
func (s status) over() bool {
	return slices.Contains([]string{
		"", "COMPLETED", "FAILED", "CANCELLED", "TIMEOUT", "DEADLINE", "NODE_FAIL", "BOOT_FAIL", "PREEMPTED", "OUT_OF_MEMORY",
	}, s.state)
}

// squeue finds jobs by their names, which are known even if the driver was killed before it learned their ids.
func squeue(names []string) (map[string]status, error) {
	out, err := call("squeue", "--noheader", "--all", "--states=all", "--format=%j %i %T",
		"--name="+strings.Join(names, ","))
	statuses := map[string]status{}
	for line := range strings.Lines(out) {
		if fields := strings.Fields(line); len(fields) == 3 {
			statuses[fields[0]] = status{fields[1], fields[2]}
		}
	}
	return statuses, err
}
