// Package conformance tries whether a plugin keeps the contract on which caching and fair comparisons rest.
package conformance

import (
	"context"
	"errors"
	"os"
	"path/filepath"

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
	run    func(*trial) error
	advice string
	// vital says that later checks make no sense without it.
	vital bool
}

var checks = []check{
	{"params", (*trial).acceptsParams, "Give each param a default that the plugin accepts, or pass --params.", true},
	{"runs", (*trial).runs, "Fix this first: the other checks compare with this result.", true},
	{"repeatable", (*trial).isRepeatable, "Draw random numbers only from the seed, declare that Fit uses it, and keep clocks and the order of maps out of results.", true},
	{"threads", (*trial).ignoresThreads, "Divide work into chunks of a fixed size, seed each by its number, and add up their results in order.", false},
	{"fresh-process", (*trial).worksInFreshProcess, "Keep all that Fit learns in the model, and refer to the model's files by name: its directory is moved.", false},
	{"row-order", (*trial).ignoresRowOrder, "Give row i of the result for pair i, from that pair alone.", false},
	{"batch", (*trial).ignoresBatch, "Take means, scales and vocabularies in Fit, not from the rows of a later call.", false},
	{"grid", (*trial).equalsOnGrids, "Row i × candidates + j of a grid pairs anchor i with candidate j, and the anchors may be tails.", false},
	{"empty", (*trial).takesNoRows, "Give a result without rows when there are no pairs.", false},
	{"dependencies", (*trial).usesOnlyWhatItDeclares, "Declare all that Fit uses: stages that differ only in something else are computed once.", false},
	{"optional-calls", (*trial).answersOptionalCalls, "Fix the call, or leave it out.", false},
	{"learns", (*trial).learns, "See that likelier pairs score higher, and that the defaults suit a graph of 120 nodes.", false},
	{"inputs", (*trial).leavesInputs, "Write only to the model in Fit, and to nothing that a call is given afterwards.", false},
	{"cancellation", (*trial).stopsWhenCancelled, "Look at the context in long loops, and return its error.", false},
}

// Run tries a plugin with some params, a JSON object. It reports each check as it ends.
func Run(ctx context.Context, plugin *plugins.Plugin, params string, report func(Result)) error {
	dir, err := os.MkdirTemp("", "linklab-check-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if dir, err = filepath.Abs(dir); err != nil {
		return err
	}
	t := &trial{ctx: ctx, plugin: plugin, params: params, processes: host.NewProcesses(), disk: &disk{root: dir}, problem: planted(easySize, 1)}
	defer t.processes.Close()
	hopeless := false
	for _, c := range checks {
		if hopeless {
			report(Result{Check: c.name, Status: Skipped})
			continue
		}
		failure := c.run(t)
		if err := errors.Join(ctx.Err(), t.disk.err); err != nil {
			return err
		}
		if failure == nil {
			report(Result{Check: c.name, Status: Passed})
			continue
		}
		hopeless = c.vital
		report(Result{Check: c.name, Status: Failed, Cause: failure.Error(), Advice: c.advice})
	}
	return nil
}
