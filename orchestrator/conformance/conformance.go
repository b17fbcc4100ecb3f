// Package conformance tries whether a plugin keeps the contract on which caching and fair comparisons rest.
package conformance

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/linklab/linklab/internal/interrupt"
	"github.com/linklab/linklab/internal/tempdir"
	"github.com/linklab/linklab/orchestrator/host"
	"github.com/linklab/linklab/registry/plugins"
)

// The outcomes of a check.
const (
	Passed  = "passed"
	Failed  = "failed"
	Skipped = "skipped"
)

// Result is the outcome of one check.
type Result struct {
	Check  string `json:"check"`
	Status string `json:"status"`
	// Cause is what a failed check saw, and Advice what to change.
	Cause  string `json:"cause,omitempty"`
	Advice string `json:"advice,omitempty"`
}

type check struct {
	name   string
	run    func(*harness) error
	advice string
	// required says that later checks make no sense without it.
	required bool
}

var checks = []check{
	{"params", (*harness).acceptsParams, "Give each param a default that the plugin accepts, or pass --params.", true},
	{"space", (*harness).acceptsItsSpace, "Publish only params that the plugin has, and values that it accepts.", false},
	{"runs", (*harness).runs, "Fix this first: the other checks compare with this result.", true},
	{
		"repeatable", (*harness).isRepeatable, "Draw random numbers only from the seed, declare that Fit uses it, " +
			"and keep clocks and the order of maps out of results.", true,
	},
	{
		"threads", (*harness).ignoresThreads,
		"Divide work into chunks of a fixed size, seed each by its number, and add up their results in order.", false,
	},
	{
		"fresh-process", (*harness).worksInFreshProcess,
		"Keep all that Fit learns in the model, and refer to the model's files by name: its directory is moved.", false,
	},
	{
		"resumes", (*harness).resumes, "Put all that training changes into the state of its checkpoints: weights, " +
			"the optimizer, random generators and the order of the examples.", false,
	},
	{"row-order", (*harness).ignoresRowOrder, "Give row i of the result for pair i, from that pair alone.", false},
	{
		"batch", (*harness).ignoresBatch, "Take means, scales and vocabularies in Fit, not from the rows of a later call.",
		false,
	},
	{
		"grid", (*harness).equalsOnGrids,
		"Row i × candidates + j of a grid pairs anchor i with candidate j, and the anchors may be tails.", false,
	},
	{"empty", (*harness).takesNoRows, "Give a result without rows when there are no pairs.", false},
	{
		"dependencies", (*harness).usesOnlyWhatItDeclares,
		"Declare all that Fit uses: stages that differ only in something else are computed once.", false,
	},
	{
		"patterns", (*harness).namesItsRelations,
		"Name in each column all relations that it depends on, or do not declare that the columns are patterns.", false,
	},
	{"optional-calls", (*harness).answersOptionalCalls, "Fix the call, or leave it out.", false},
	{
		"learns", (*harness).learns, "See that likelier pairs score higher, and that the defaults suit a graph of 120 nodes.",
		false,
	},
	{
		"other-graph", (*harness).scoresOtherGraphs,
		"Keep nothing about single nodes in the model, or do not declare the plugin inductive.", false,
	},
	{
		"inputs", (*harness).leavesInputs, "Write only to the model in Fit, and to nothing that a call is given afterwards.",
		false,
	},
	{"cancellation", (*harness).stopsWhenCancelled, "Look at the context in long loops, and return its error.", false},
}

// comparingFits are the checks that set two fits against each other, which a plugin that is not repeatable is spared.
var comparingFits = []string{"repeatable", "threads", "resumes", "dependencies", "patterns"}

// Run tries a plugin with some params, a JSON object. It reports each check as it ends.
func Run(ctx context.Context, plugin *plugins.Plugin, params string, report func(Result)) error {
	dir, err := tempdir.New(os.TempDir())
	if err != nil {
		return err
	}
	processes := host.NewProcesses()
	defer interrupt.Defer(func() {
		processes.Close()
		dir.Remove()
	})()
	h := &harness{
		ctx: ctx, plugin: plugin, params: params, processes: processes, disk: &disk{root: dir.Path},
		problem: planted(easySize, 1),
	}
	skipRest := false
	for _, c := range checks {
		if skipRest || plugin.NotRepeatable && slices.Contains(comparingFits, c.name) {
			report(Result{Check: c.name, Status: Skipped})
			continue
		}
		failure := c.run(h)
		if err := errors.Join(ctx.Err(), h.disk.err); err != nil {
			return err
		}
		if failure == nil {
			report(Result{Check: c.name, Status: Passed})
			continue
		}
		skipRest = c.required
		report(Result{Check: c.name, Status: Failed, Cause: failure.Error(), Advice: c.advice})
	}
	return nil
}
