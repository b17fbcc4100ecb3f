// Package cli holds the commands: each turns its flags into a request to package app, and renders the result.
package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/linklab/linklab/internal/interrupt"
	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/orchestrator/app"
)

// Exit statuses.
const (
	exitDone        = 0
	exitFailed      = 1
	exitBadInput    = 2
	exitInterrupted = 130
)

const rootHelp = `linklab runs link-prediction experiments on knowledge graphs.

A YAML spec names a dataset, the methods to compare and an evaluation protocol.
Results go to standard output, progress to standard error.

Exit status: 0 done, 1 something failed, 2 bad spec, data or usage, 130 interrupted.`

// console is what all commands share. Results go to stdout, and all else to the Messages of app.
type console struct {
	app        *app.App
	stdout     io.Writer
	json       bool
	sdkSources fs.FS
	// started says that the command line was understood, so that a later error is not one of usage.
	started bool
	// stop ends the command with an error.
	stop context.CancelCauseFunc
}

// Main runs the command line and returns the exit status.
func Main(args []string, sdkSources fs.FS) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second Ctrl-C ends the process at once, unless it is only the first, passed on by a parent.
	context.AfterFunc(ctx, func() { time.AfterFunc(time.Second, stop) })
	c := &console{app: &app.App{Messages: os.Stderr}, stdout: os.Stdout, sdkSources: sdkSources}
	defer c.app.Close()
	return c.execute(ctx, args)
}

func (c *console) execute(ctx context.Context, args []string) int {
	ctx, c.stop = context.WithCancelCause(ctx)
	defer c.stop(nil)
	root := c.rootCommand()
	root.SetArgs(args)
	err := interrupt.Run(ctx, func() error { return root.ExecuteContext(ctx) })
	switch {
	case err == nil:
		return exitDone
	case problem.Is(context.Cause(ctx)):
		err = context.Cause(ctx)
	case ctx.Err() != nil:
		c.fail("interrupted; finished stages are kept, and the same command resumes")
		return exitInterrupted
	}
	c.fail(app.WithAdvice(err).Error())
	if !c.started || problem.Is(err) {
		return exitBadInput
	}
	return exitFailed
}

func (c *console) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:               "linklab",
		Short:             "Link-prediction experiments on knowledge graphs",
		Long:              rootHelp,
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error { return c.start(cmd) },
	}
	root.SetOut(c.stdout)
	root.SetErr(c.app.Messages)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return errors.Join(err, fmt.Errorf("see `%s --help`", cmd.CommandPath()))
	})
	flags := root.PersistentFlags()
	flags.StringVar(&c.app.Workspace, "workspace", cmp.Or(os.Getenv("LINKLAB_WORKSPACE"), ".linklab"),
		"folder of the cache and the run records (LINKLAB_WORKSPACE)")
	flags.StringVar(&c.app.Memory, "memory", "", "the memory to use, such as 16GB (default: four fifths of the machine's)")
	flags.BoolVar(&c.json, "json", false, "print one JSON document")
	// It acts as soon as it is parsed, so that a mistake in a later flag is an event too.
	flags.BoolFunc("events", "print notes, progress and errors as lines of JSON", func(string) error {
		c.app.Messages = &events{out: c.app.Messages}
		return nil
	})
	root.AddCommand(
		c.runCommand(), c.validateCommand(), c.predictCommand(), c.explainCommand(), c.exportCommand(),
		c.compareCommand(), c.runsCommand(), c.reportCommand(), c.syncCommand(), c.initCommand(), c.dataCommand(),
		c.logsCommand(), c.debugCommand(),
		c.pluginCommand(), c.cacheCommand(), c.schemaCommand(), c.versionCommand(), c.jobCommand(),
	)
	addUsageToMistakes(root)
	return root
}

// addUsageToMistakes has a command that gets too few or too many arguments say which it takes.
func addUsageToMistakes(cmd *cobra.Command) {
	for _, sub := range cmd.Commands() {
		addUsageToMistakes(sub)
	}
	if check := cmd.Args; check != nil && !cmd.HasSubCommands() {
		cmd.Args = func(cmd *cobra.Command, args []string) error {
			if err := check(cmd, args); err != nil {
				return fmt.Errorf("%w\nusage: %s", err, cmd.UseLine())
			}
			return nil
		}
	}
}

// start gives standard output to the file of `--out -`, if there is one. What else is printed then joins the notes.
func (c *console) start(cmd *cobra.Command) error {
	if out := cmd.Flags().Lookup("out"); out != nil && out.Value.String() == app.StandardOutput {
		if c.json {
			return errors.New("--json and `--out -` both write to standard output; give one")
		}
		c.app.Output, c.stdout = c.stdout, c.app.Messages
	}
	c.started = true
	if cmd.Name() == app.WorkerCommand { // Slurm limits its jobs
		return nil
	}
	return c.app.LimitMemory(cmd.Context(), c.stop)
}

// wrote is the plain form of a result that went to a file. Standard output needs no such words.
func wrote(out, words string) func(io.Writer) error {
	if out == app.StandardOutput {
		return func(io.Writer) error { return nil }
	}
	return line(words)
}

// print writes a command's result: value under --json, and otherwise what plain writes.
func (c *console) print(value any, plain func(io.Writer) error) error {
	if !c.json {
		return plain(c.stdout)
	}
	return newEncoder(c.stdout).Encode(value)
}

func newEncoder(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder
}

// line is the plain form of a result that is one line.
func line(content string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := fmt.Fprintln(w, content)
		return err
	}
}
