package slurm

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/linklab/linklab/orchestrator/engine/runner"
)

// script is the whole of every job. Paths reach it as arguments, so no shell ever parses them.
const script = `#!/bin/sh
exec "$1" ` + WorkerCommand + ` "$2" --workspace "$3" >"$2/` + logFile + `" 2>&1
`

// Options say what jobs ask of Slurm. An empty one leaves it to the cluster.
type Options struct {
	Partition, Account, Time string
	// GPUPartition replaces Partition for the jobs that ask for GPUs.
	GPUPartition string
	// Memory is each job's, in bytes. WholeNode asks for all the memory of its node instead.
	Memory    int64
	WholeNode bool
	CPUs      int
	MaxJobs   int
	// Needs are those of the spec's steps, so that one which the cluster cannot meet is refused at once.
	Needs []runner.Needs
}

// flags ask for a job that serves the tasks with some needs.
func (o Options) flags(needs runner.Needs) []string {
	o.CPUs, o.Memory = max(o.CPUs, needs.CPUs), max(o.Memory, needs.Memory)
	// A job that died is replaced by the driver, which knows what it was doing.
	flags := []string{
		"--parsable", "--no-requeue", "--nodes=1", "--ntasks=1", "--output=/dev/null",
		"--cpus-per-task=" + strconv.Itoa(o.CPUs),
	}
	if needs.GPUs > 0 {
		flags, o.Partition = append(flags, "--gres=gpu:"+strconv.Itoa(needs.GPUs)), cmp.Or(o.GPUPartition, o.Partition)
	}
	for flag, value := range map[string]string{"--partition=": o.Partition, "--account=": o.Account, "--time=": o.Time} {
		if value != "" {
			flags = append(flags, flag+value)
		}
	}
	if o.WholeNode {
		flags = append(flags, "--mem=0")
	} else if o.Memory > 0 {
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

// handle is how Slurm knows a job. Its cluster is empty unless the user's SBATCH_CLUSTERS chose one.
type handle struct{ id, cluster string }

// onCluster is the flag that sends a command to a cluster, or else the flags given.
func onCluster(cluster string, otherwise ...string) []string {
	if cluster == "" {
		return otherwise
	}
	return []string{"--clusters=" + cluster}
}

func (e *Executor) sbatch(name string, needs runner.Needs, extra ...string) (printed string, err error) {
	args := slices.Concat(e.options.flags(needs), extra, []string{"--job-name=" + name})
	args = append(args, filepath.Join(e.dir, "job.sh"), e.program, filepath.Join(e.dir, name), e.workspace)
	return call("sbatch", args...)
}

var handleLine = regexp.MustCompile(`(?m)^(\d+)(?:;(\S+))?\s*$`)

// handleIn finds a job's number in what sbatch printed, where a site may have put a banner before it.
func handleIn(printed string) handle {
	found := handleLine.FindAllStringSubmatch(printed, -1)
	if found == nil {
		return handle{}
	}
	return handle{found[len(found)-1][1], found[len(found)-1][2]}
}

// status is a job as squeue shows it.
type status struct{ id, state string }

// over reports whether the job will do nothing more. One that is absent from the queue has no state.
func (s status) over() bool {
	return slices.Contains([]string{
		"", "COMPLETED", "FAILED", "CANCELLED", "TIMEOUT", "DEADLINE", "NODE_FAIL", "BOOT_FAIL", "PREEMPTED", "OUT_OF_MEMORY",
	}, s.state)
}

func byCluster(jobs []*job) map[string][]*job {
	groups := map[string][]*job{}
	for _, j := range jobs {
		groups[j.cluster] = append(groups[j.cluster], j)
	}
	return groups
}

// squeue finds jobs by their names, which are known even if the driver was killed before it learned their ids.
func squeue(jobs []*job) (map[string]status, error) {
	statuses := map[string]status{}
	for cluster, jobs := range byCluster(jobs) {
		var names []string
		for _, j := range jobs {
			names = append(names, j.name)
		}
		// With a single user, the controller sends only that user's jobs.
		out, err := call("squeue", append(onCluster(cluster, "--federation"), "--user="+strconv.Itoa(os.Getuid()),
			"--noheader", "--all", "--states=all", "--format=%j %i %T", "--name="+strings.Join(names, ","))...)
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(out) {
			// In a federation, a job that one cluster has started is revoked on the others.
			if fields := strings.Fields(line); len(fields) == 3 && fields[2] != "REVOKED" {
				statuses[fields[0]] = status{fields[1], fields[2]}
			}
		}
	}
	return statuses, nil
}

func scancel(jobs []*job) (err error) {
	for cluster, jobs := range byCluster(jobs) {
		args := append(onCluster(cluster), "--quiet")
		for _, j := range jobs {
			args = append(args, j.id)
		}
		_, failure := call("scancel", args...)
		err = errors.Join(err, failure)
	}
	return err
}
