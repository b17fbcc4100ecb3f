package sdk

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/linklab/linklab/plugins/sdk/npy"
	"github.com/linklab/linklab/plugins/sdk/wire"
)

const (
	progressInterval = 50 * time.Millisecond
	// A process that has been idle for idleDelay gives back a heap of more than idleHeap bytes.
	idleDelay = 100 * time.Millisecond
	idleHeap  = 48 << 20
)

type eventStream = wire.Plugin_FitServer

// server turns the wire's calls into calls on plugins.
type server struct {
	wire.UnimplementedPluginServer
	plugins    []Plugin
	beforeCall func()

	// busy is held during a call, so that an answer to Describe shows that a cancelled call has ended.
	busy sync.Mutex
	open openFiles
	idle *time.Timer

	memoryLimit int64
}

func (s *server) Describe(context.Context, *wire.DescribeRequest) (*wire.DescribeReply, error) {
	s.busy.Lock()
	defer s.busy.Unlock()
	reply := &wire.DescribeReply{}
	for _, p := range s.plugins {
		description, err := p.describe()
		if err != nil {
			return nil, err
		}
		reply.Plugins = append(reply.Plugins, description)
	}
	return reply, nil
}

func (s *server) Check(_ context.Context, request *wire.CheckRequest) (*wire.CheckReply, error) {
	p, err := s.plugin(request.Plugin)
	if err != nil {
		return nil, err
	}
	reply := &wire.CheckReply{}
	params, err := p.Params(request.Params)
	if estimator, ok := params.(Estimator); ok && err == nil && request.Size != nil {
		size := request.Size
		reply.Memory, err = estimator.Estimate(Size{
			Nodes: int(size.Nodes), Relations: int(size.Relations), Edges: int(size.Edges), Rows: int(size.Rows),
			Heads: int(size.Heads), Tails: int(size.Tails),
		})
	}
	if err != nil {
		reply.Refusal = err.Error()
	}
	return reply, nil
}

func (s *server) Fit(request *wire.FitRequest, stream eventStream) error {
	return s.run(request.Call, stream, func(j *job) error {
		j.Model = &Model{Dir: j.output}
		if _, ok := j.params.(Learner); ok {
			return j.fitLearner(request)
		}
		return j.fitExtractor(request)
	})
}

func (s *server) Transform(query *wire.Query, stream eventStream) error {
	return s.run(query.Call, stream, func(j *job) error { return j.transform(query) })
}

func (s *server) Score(query *wire.Query, stream eventStream) error {
	return s.run(query.Call, stream, func(j *job) error {
		if _, ok := j.params.(Learner); ok {
			return j.scoreLearner(query)
		}
		return j.scoreExtractor(query)
	})
}

func (s *server) Explain(query *wire.Query, stream eventStream) error {
	return s.run(query.Call, stream, func(j *job) error {
		if _, ok := j.params.(Learner); ok {
			return j.weigh(query)
		}
		if query.Rows == nil {
			return j.listRules(query)
		}
		return j.explain(query)
	})
}

func (s *server) Embed(query *wire.Query, stream eventStream) error {
	return s.run(query.Call, stream, func(j *job) error { return j.embed(query) })
}

func (s *server) plugin(name string) (Plugin, error) {
	at := slices.IndexFunc(s.plugins, func(p Plugin) bool { return p.Name == name })
	if at < 0 {
		return Plugin{}, fmt.Errorf("this process serves no plugin %q", name)
	}
	return s.plugins[at], nil
}

// job is one running call.
type job struct {
	Call
	ctx    context.Context
	plugin Plugin
	params any
	open   *openFiles
	output *npy.Dir
	inputs dirs
}

func (s *server) run(call *wire.Call, stream eventStream, work func(*job) error) error {
	s.busy.Lock()
	defer s.busy.Unlock()
	s.beforeCall()
	s.open.closeDropped()
	p, err := s.plugin(call.GetPlugin())
	if err != nil {
		return err
	}
	params, err := p.Params(call.Params)
	if err != nil {
		return err
	}
	events := &eventSender{stream: stream}
	defer events.close()
	j := &job{
		Call: Call{Threads: max(int(call.Threads), 1), Memory: call.Memory, Report: events.send, output: call.Output},
		ctx:  stream.Context(), plugin: p, params: params, open: &s.open, output: npy.At(call.Output),
	}
	defer s.applyLimits(j.Call)()
	err = work(j)
	// A file that could not be read is the cause of whatever else went wrong.
	err = cmp.Or(j.inputs.close(), s.open.err(), err, j.output.Err())
	if err != nil {
		s.open.close()
	}
	return cmp.Or(err, j.output.Close())
}

// applyLimits fits the runtime to the call's share of the machine.
func (s *server) applyLimits(call Call) (release func()) {
	if s.idle != nil {
		s.idle.Stop()
	}
	runtime.GOMAXPROCS(call.Threads)
	// Setting the limit stops the world, even to leave it as it is.
	if limit := cmp.Or(call.Memory, math.MaxInt64); limit != s.memoryLimit {
		s.memoryLimit = limit
		debug.SetMemoryLimit(limit)
	}
	return func() { s.idle = time.AfterFunc(idleDelay, shrinkHeap) }
}

func shrinkHeap() {
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/free:bytes"}}
	metrics.Read(heap)
	if heap[0].Value.Uint64()+heap[1].Value.Uint64() > idleHeap {
		debug.FreeOSMemory()
	}
}

// eventSender lets any goroutine report, and thins out progress.
type eventSender struct {
	mu           sync.Mutex
	stream       eventStream
	lastProgress time.Time
}

func (s *eventSender) send(e Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stream == nil {
		return
	}
	if e.Log != "" {
		fmt.Fprintln(os.Stderr, e.Log) // for the stage's log, in order with what is printed
	}
	event := &wire.Event{
		Done: e.Done, Total: e.Total, Log: strings.ToValidUTF8(e.Log, "?"), Checkpoint: e.Checkpoint, Params: e.Params,
	}
	if e.Point != nil {
		event.Point = &wire.Point{Name: e.Point.Name, Step: e.Point.Step, Value: e.Point.Value}
	} else if e.Log == "" && e.Checkpoint == "" && e.Params == "" {
		if time.Since(s.lastProgress) < progressInterval {
			return
		}
		s.lastProgress = time.Now()
	}
	_ = s.stream.Send(event) // a broken stream also cancels the call
}

func (s *eventSender) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stream = nil
}
