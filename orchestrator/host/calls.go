package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"google.golang.org/grpc"

	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/wire"
	"github.com/linklab/linklab/registry/plugins"
)

// mostLogLines is how many lines of one call's log are passed on.
const mostLogLines = 100

type eventStream = grpc.ServerStreamingClient[wire.Event]

// Describe asks a command which plugins it serves.
func (p *Processes) Describe(ctx context.Context, command plugins.Command) (reply *wire.DescribeReply, err error) {
	err = p.call(ctx, command, affinity{}, nil, func(ctx context.Context, proc *process) (err error) {
		reply, err = proc.plugin.Describe(ctx, &wire.DescribeRequest{})
		return err
	})
	return reply, namePlugin(command.String(), err)
}

// Check asks a plugin whether it can do a job.
func (p *Processes) Check(
	ctx context.Context, command plugins.Command, request *wire.CheckRequest,
) (reply *wire.CheckReply, err error) {
	err = p.call(ctx, command, affinity{}, nil, func(ctx context.Context, proc *process) (err error) {
		reply, err = proc.plugin.Check(ctx, request)
		return err
	})
	return reply, namePlugin(request.Plugin, err)
}

// Fit has a plugin write a model.
func (p *Processes) Fit(
	ctx context.Context, command plugins.Command, request *wire.FitRequest, report sdk.Reporter,
) error {
	err := p.stream(ctx, command, affinity{graph: request.Graph.GetEdges()}, report,
		func(ctx context.Context, plugin wire.PluginClient) (eventStream, error) {
			return plugin.Fit(ctx, request)
		})
	if tracker, ok := p.trackers.Load(command.Dependencies); ok && err == nil && command.Adapter() != "" {
		err = tracker.(func() *plugins.Tracker)().RecordProgram(request.Call.GetParams())
	}
	return namePlugin(request.Call.GetPlugin(), err)
}

// Transform has an extractor write blocks, and checks them.
func (p *Processes) Transform(
	ctx context.Context, command plugins.Command, query *wire.Query, report sdk.Reporter,
) error {
	return p.query(ctx, command, query, report, wire.PluginClient.Transform, func(r result) error {
		return r.verifyBlocks(!command.IsBuiltin())
	})
}

// Score has a plugin write scores, checks them, and copies them into scores.
func (p *Processes) Score(
	ctx context.Context, command plugins.Command, query *wire.Query, report sdk.Reporter, scores []float32,
) error {
	return p.query(ctx, command, query, report, wire.PluginClient.Score, func(r result) error {
		return r.takeScores(scores)
	})
}

// Explain has a plugin write an explanation.
func (p *Processes) Explain(
	ctx context.Context, command plugins.Command, query *wire.Query, report sdk.Reporter,
) error {
	return p.query(ctx, command, query, report, wire.PluginClient.Explain, result.verifyExplanation)
}

// Embed has an extractor write its tables of vectors.
func (p *Processes) Embed(ctx context.Context, command plugins.Command, query *wire.Query, report sdk.Reporter) error {
	return p.query(ctx, command, query, report, wire.PluginClient.Embed, result.verifyEmbeddings)
}

func (p *Processes) query(ctx context.Context, command plugins.Command, query *wire.Query, report sdk.Reporter,
	method func(wire.PluginClient, context.Context, *wire.Query, ...grpc.CallOption) (eventStream, error),
	check func(result) error,
) error {
	err := p.stream(ctx, command, affinity{query.Graph.GetEdges(), query.Model}, report,
		func(ctx context.Context, plugin wire.PluginClient) (eventStream, error) {
			return method(plugin, ctx, query)
		})
	if err == nil {
		err = verify(query, check)
	}
	return namePlugin(query.Call.GetPlugin(), err)
}

func (p *Processes) stream(ctx context.Context, command plugins.Command, want affinity, report sdk.Reporter,
	open func(context.Context, wire.PluginClient) (eventStream, error),
) error {
	var unrecorded error
	report = oneAtATime(report)
	printed := func(text string) { report(sdk.Event{Output: text}) }
	err := p.call(ctx, command, want, printed, func(ctx context.Context, proc *process) error {
		events, err := open(ctx, proc.plugin)
		if err != nil {
			return err
		}
		err = p.relay(command, events, proc, report)
		unrecorded = p.recordReads(command, proc)
		return err
	})
	return cmp.Or(err, unrecorded)
}

// oneAtATime lets a call's events and what it prints, which arrive apart, share a reporter.
func oneAtATime(report sdk.Reporter) sdk.Reporter {
	var mu sync.Mutex
	return func(event sdk.Event) {
		mu.Lock()
		defer mu.Unlock()
		if report != nil {
			report(event)
		}
	}
}

// call runs work in a process, which is kept unless the call broke it. printed is nil for the calls that only ask
// about a plugin. These do not wait for a device, and are made on a login node too.
func (p *Processes) call(ctx context.Context, command plugins.Command, want affinity, printed func(string),
	work func(context.Context, *process) error,
) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if command.Foreground {
		p.terminal.Lock()
		defer p.terminal.Unlock()
	}
	devices, err := p.takeDevices(ctx, command, printed != nil)
	if err != nil {
		return err
	}
	defer p.returnDevices(devices)
	proc, err := p.acquire(ctx, command, devices, want)
	if err != nil {
		return err
	}
	proc.remember(want)
	proc.child.output.listen(printed)
	reusable, err := proc.serve(ctx, work)
	proc.child.output.listen(nil)
	if reusable {
		p.release(proc)
	} else {
		p.discard(proc)
	}
	return err
}

func (p *Processes) relay(command plugins.Command, events eventStream, proc *process, report sdk.Reporter) error {
	for lines := 0; ; {
		e, err := events.Recv()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		proc.child.output.count(len(e.Log) + 1)
		proc.noteReads(e.Read)
		event := sdk.Event{Done: e.Done, Total: e.Total, Log: printable(e.Log), Checkpoint: e.Checkpoint, Params: e.Params}
		if e.Point != nil {
			event.Point = &sdk.Point{Name: e.Point.Name, Step: e.Point.Step, Value: e.Point.Value}
		}
		if e.Log != "" {
			lines++
			if lines == mostLogLines+1 {
				event.Log = "further lines of this call's log are left out"
			} else if lines > mostLogLines {
				continue
			}
		}
		// A checkpoint rests on the files that were read so far, and must not outlast a change to one.
		if e.Checkpoint != "" {
			if err := p.recordReads(command, proc); err != nil {
				return err
			}
		}
		report(event)
	}
}

func namePlugin(plugin string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("plugin %s: %w", plugin, err)
}
