package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/linklab/linklab/orchestrator/app"
)

func addExecutorFlags(cmd *cobra.Command, request *app.RunRequest) {
	flags, executors := cmd.Flags(), app.Executors
	flags.StringVar(&request.Executor, "executor", executors[0], "where stages run: "+strings.Join(executors, " or "))
	flags.StringVar(&request.Slurm.Partition, "partition", "", "Slurm: the partition")
	flags.StringVar(&request.Slurm.GPUPartition, "gpu-partition", "", "Slurm: the partition of the jobs with GPUs")
	flags.StringVar(&request.Slurm.Account, "account", "", "Slurm: the account to charge")
	flags.StringVar(&request.Slurm.Time, "time", "", "Slurm: each job's time limit, such as 4:00:00")
	flags.StringVar(&request.Slurm.Memory, "job-memory", "", "Slurm: each job's memory, such as 16G")
	flags.IntVar(&request.Slurm.CPUs, "cpus", 0, "Slurm: each job's cores (default 1)")
	flags.IntVar(&request.Slurm.MaxJobs, "max-jobs", 0, "Slurm: the most jobs at once (default 10)")
	complete := cobra.FixedCompletions(executors, cobra.ShellCompDirectiveNoFileComp)
	_ = cmd.RegisterFlagCompletionFunc("executor", complete)
}

func (c *console) jobCommand() *cobra.Command {
	return &cobra.Command{
		Use:    app.WorkerCommand + " DIR",
		Short:  "Run the stages that a driver sends to this Slurm job",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE:   func(cmd *cobra.Command, args []string) error { return c.app.Work(cmd.Context(), args[0]) },
	}
}
