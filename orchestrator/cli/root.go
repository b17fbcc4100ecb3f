// Package cli holds the commands: one file for each, with the logic in the packages that they call.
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
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/internal/text"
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

// app is what all commands share.
type app struct {
	stdout, stderr io.Writer
	workspace      string
	json           bool
	sdkSources     fs.FS
	// started says that the command line was understood, so that a later error is not one of usage.
	started bool
}

func (a *app) commands() []*cobra.Command {
	all := []*cobra.Command{a.runCommand(), a.validateCommand(), a.predictCommand(), a.explainCommand(), a.exportCommand(), a.cacheCommand(), a.versionCommand(), a.jobCommand()}
	all = append(all, a.compareCommand(), a.runsCommand(), a.reportCommand())
	all = append(all, a.syncCommand())
	all = append(all, a.schemaCommand())
	all = append(all, a.initCommand(), a.dataCommand())
	all = append(all, a.pluginCommand())
	return all
}

// Main runs the command line and returns the exit status.
func Main(args []string, sdkSources fs.FS) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	a := &app{stdout: os.Stdout, stderr: os.Stderr, sdkSources: sdkSources}
	root := a.rootCommand()
	root.SetArgs(args)
	err := root.ExecuteContext(ctx)
	switch {
	case err == nil:
		return exitDone
	case ctx.Err() != nil:
		a.notef("interrupted; finished stages are kept, and the same command resumes")
		return exitInterrupted
	}
	a.notef("%v", err)
	if !a.started || problem.Is(err) {
		return exitBadInput
	}
	return exitFailed
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:              "linklab",
		Short:            "Link-prediction experiments on knowledge graphs",
		Long:             rootHelp,
		SilenceErrors:    true,
		SilenceUsage:     true,
		PersistentPreRun: func(*cobra.Command, []string) { a.started = true },
	}
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return errors.Join(err, fmt.Errorf("see `%s --help`", cmd.CommandPath()))
	})
	flags := root.PersistentFlags()
	flags.StringVar(&a.workspace, "workspace", cmp.Or(os.Getenv("LINKLAB_WORKSPACE"), ".linklab"), "folder of the cache and the run records (LINKLAB_WORKSPACE)")
	flags.BoolVar(&a.json, "json", false, "print one JSON document")
	root.AddCommand(a.commands()...)
	return root
}

// runsDir is the folder of the run records.
func (a *app) runsDir() string { return filepath.Join(a.workspace, "runs") }

// notef writes a line to standard error.
func (a *app) notef(format string, args ...any) {
	_, _ = fmt.Fprintln(a.stderr, text.Lines(fmt.Sprintf(format, args...)))
}

// print writes a command's result: value under --json, and otherwise what plain writes.
func (a *app) print(value any, plain func(io.Writer) error) error {
	if !a.json {
		return plain(a.stdout)
	}
	encoder := json.NewEncoder(a.stdout)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
