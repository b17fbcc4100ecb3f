// Package adapter serves the steps `run` and `scores` as plugins: a program that reads and writes plain files, and
// files of scores that were made elsewhere.
//
// An adapter is this binary, started as an outside plugin is. So it has the same limits, process group and cache keys.
package adapter

import (
	"os"

	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/registry/plugins"
)

// version is in the cache keys in place of the build. Raise it when the same files can give other scores.
const version = "2"

// Serve answers linklab's calls for the adapter that some arguments name. It returns only if they name none.
func Serve(args []string) {
	command := plugins.Command{Args: args}
	if command.Adapter() == "" {
		return
	}
	plugin := sdk.Plugin{Name: command.AdaptedName(), Version: version}
	p := newProgram(command.Program(), os.Stderr)
	plugin.Uses.Seed = p.names(plugins.SeedPlaceholder)
	switch command.Adapter() {
	case plugins.ScoreFiles:
		plugin.Summary = "Scores that were made outside linklab."
		plugin.New, plugin.Inductive = func() any { return &scoreFile{} }, true
	case plugins.RunForScores:
		plugin.Summary = "A program that writes scores."
		plugin.New, plugin.SharedFeatures = func() any { return &scorer{program: p} }, true
	case plugins.RunForVectors:
		plugin.Summary = "A program that writes node vectors."
		plugin.New = func() any { return &embedder{program: p} }
	}
	sdk.Serve(plugin)
}
