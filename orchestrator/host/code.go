package host

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/linklab/linklab/plugins/sdk/wire"
	"github.com/linklab/linklab/registry/plugins"
)

// startedCode is an outside command as its first process described it.
type startedCode struct {
	at    time.Time
	sums  string
	files []string
}

// verifyCode keeps the results of an edited plugin from being cached as those of the old one.
func (p *Processes) verifyCode(ctx context.Context, proc *process) error {
	if proc.command.IsBuiltin() {
		return nil
	}
	var reply *wire.DescribeReply
	_, err := proc.serve(ctx, func(ctx context.Context, proc *process) (err error) {
		reply, err = proc.plugin.Describe(ctx, &wire.DescribeRequest{})
		return err
	})
	if err != nil {
		return err
	}
	now := &startedCode{at: proc.started}
	for _, description := range reply.Plugins {
		sum, err := plugins.Checksum(proc.command, description)
		if err != nil {
			return err
		}
		now.sums += sum
		now.files = append(now.files, description.Files...)
	}
	first, _ := p.code.LoadOrStore(proc.command.Key(), now)
	proc.code = first.(*startedCode)
	if proc.code.sums != now.sums {
		return errors.New("its code changed during the run; run again")
	}
	return nil
}

func (proc *process) noteReads(paths [][]byte) {
	for _, path := range paths {
		proc.read = append(proc.read, string(path))
	}
}

// recordReads adds what a process has reported to the command's dependency list. A failed call counts
// too, since what it read stays in the process.
func (p *Processes) recordReads(command plugins.Command, proc *process) error {
	read := proc.read
	proc.read = nil
	if command.Dependencies == "" {
		return nil
	}
	tracker, _ := p.trackers.LoadOrStore(command.Dependencies, sync.OnceValue(func() *plugins.Tracker {
		return plugins.NewTracker(command, proc.code.files, proc.code.at)
	}))
	return tracker.(func() *plugins.Tracker)().Record(read)
}
