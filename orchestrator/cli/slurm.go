package cli

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/orchestrator/engine/slurm"
	"github.com/linklab/linklab/orchestrator/spec"
)

var executors = []string{"local", "slurm"}

// executorOptions say where a run's stages go. They win over the spec's `slurm`.
type executorOptions struct {
	executor string
	spec.Slurm
}

func (o *executorOptions) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&o.executor, "executor", executors[0], "where stages run: "+strings.Join(executors, " or "))
	flags.StringVar(&o.Partition, "partition", "", "Slurm: the partition")
	flags.StringVar(&o.Account, "account", "", "Slurm: the account to charge")
	flags.StringVar(&o.Time, "time", "", "Slurm: each job's time limit, such as 4:00:00")
	flags.StringVar(&o.Memory, "job-memory", "", "Slurm: each job's memory, such as 16G")
	flags.IntVar(&o.CPUs, "cpus", 0, "Slurm: each job's cores (default 1)")
	flags.IntVar(&o.MaxJobs, "max-jobs", 0, "Slurm: the most jobs at once (default 10)")
	_ = cmd.RegisterFlagCompletionFunc("executor", cobra.FixedCompletions(executors, cobra.ShellCompDirectiveNoFileComp))
}

// cluster gives the options of the jobs, or nil for a local run.
func (o executorOptions) cluster(base spec.Slurm) (*slurm.Options, error) {
	switch {
	case o.executor == "local" && o.Slurm != (spec.Slurm{}):
		return nil, problem.New("the flags for Slurm need --executor slurm")
	case o.executor == "local":
		return nil, nil
	case o.executor != "slurm":
		return nil, problem.New("%s", problem.Unknown("executor", o.executor, executors))
	case o.CPUs < 0 || o.MaxJobs < 0:
		return nil, problem.New("--cpus and --max-jobs cannot be negative")
	}
	options := &slurm.Options{
		Partition: cmp.Or(o.Partition, base.Partition), Account: cmp.Or(o.Account, base.Account), Time: cmp.Or(o.Time, base.Time),
		CPUs: cmp.Or(o.CPUs, base.CPUs), MaxJobs: cmp.Or(o.MaxJobs, base.MaxJobs),
	}
	var err error
	if memory := cmp.Or(o.Memory, base.Memory); memory != "" {
		options.Memory, err = parseBytes("a job's memory", slurmSize(memory))
	}
	return options, err
}

var slurmUnits = regexp.MustCompile(`(?i)^([0-9.]+) ?([kmgt]?)b?$`)

// slurmSize reads a size as Slurm does: units are binary, and a bare number is in megabytes.
func slurmSize(size string) string {
	if parts := slurmUnits.FindStringSubmatch(size); parts != nil {
		return parts[1] + cmp.Or(parts[2], "M") + "iB"
	}
	return size
}

func (a *app) jobCommand() *cobra.Command {
	return &cobra.Command{
		Use:    slurm.WorkerCommand + " DIR",
		Short:  "Run the stages that a driver sends to this Slurm job",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			cores, memory := slurm.Allocation()
			options := labOptions{jobs: cores}
			if memory > 0 {
				options.memory = strconv.FormatInt(memory, 10)
			}
			return a.withLab(options, func(s *session) error {
				s.CacheSize = math.MaxInt64 // pruning is the driver's
				return slurm.Work(cmd.Context(), args[0], s.Runner.Driver)
			})
		},
	}
}
