package paths

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"

	"github.com/dustin/go-humanize"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/plugins/extractors/internal/relations"
	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/sdk"
)

// counter is all that calls with the same params on the same graph share.
type counter struct {
	Params
	*namer
	source    *sdk.Graph
	graph     *adjacency
	weights   []float32  // for each arc; nil unless counts are weighted, by degrees or by edges
	ownLabels [][2]label // for each relation
	walkers   sync.Pool  // so that the tiles of a grid index its candidates once
	named     atomic.Pointer[namedColumns]
}

func (p *Params) counterOf(g *sdk.Graph) (*counter, error) {
	latest, _ := sdk.Once(&g.Memo, func() (*atomic.Pointer[counter], error) {
		return new(atomic.Pointer[counter]), nil
	})
	if c := latest.Load(); c != nil && c.Params == *p {
		return c, nil
	}
	codes, err := newEncoding(g.Schema, p.Patterns, p.MaxLength)
	if err := cmp.Or(err, p.checkWeights(g)); err != nil {
		return nil, err
	}
	c := &counter{Params: *p, namer: newNamer(codes), source: g, graph: adjacencyOf(g)}
	c.weights = p.arcWeights(g, c.graph)
	for relation := range g.Relations {
		c.ownLabels = append(c.ownLabels, relations.OwnLabels(g.Schema, int32(relation)))
	}
	c.walkers.New = func() any { return newWalker(c) }
	latest.Store(c)
	return c, nil
}

func (c *counter) weighted() bool { return c.weights != nil }

// weightOf is an arc's factor in a count.
func (c *counter) weightOf(arc int) float64 {
	if c.weighted() {
		return float64(c.weights[arc])
	}
	return 1
}

// A pathCount is the count, plain or weighted, of the paths of one pattern to one of a job's targets.
type pathCount struct {
	target int32
	amount float64
}

// A sink takes what one worker finds.
type sink interface {
	// wants says whether any pattern of use starts so, read from the tail if fromTail is set.
	wants(start pattern, fromTail bool) bool
	// add takes all of a job's counts of one pattern, which reads from head to tail.
	add(p pattern, pathCounts []pathCount)
	// finish follows the job's last add.
	finish(j *job)
}

// run does the jobs with one sink for each worker.
func run[S sink](ctx context.Context, c *counter, q *sdk.Query, jobs []job, newSink func(*budget) S) ([]S, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	memory := &budget{limit: q.Memory, stop: stop}
	workers := max(1, min(q.Threads, len(jobs)))
	sinks, walkers := make([]S, workers), make([]*walker, workers)
	for i := range workers {
		sinks[i] = newSink(memory)
		walkers[i] = c.walkers.Get().(*walker)
	}
	var done atomic.Int64
	err := parallel.For(ctx, workers, len(jobs), func(worker, i int) {
		if j := &jobs[i]; j.buffer != nil {
			j.buffer.replay(sinks[worker])
		} else {
			walkers[worker].walk(ctx, q.Pairs, j, sinks[worker])
		}
		sinks[worker].finish(&jobs[i])
		if n := int(done.Add(1)); n%256 == 0 {
			q.Report.Progress(n, len(jobs))
		}
	})
	for _, w := range walkers {
		c.walkers.Put(w)
	}
	if err != nil {
		return nil, context.Cause(ctx)
	}
	return sinks, nil
}

// budget stops a call whose findings outgrow its memory, before the system does.
type budget struct {
	limit int64
	used  atomic.Int64
	stop  context.CancelCauseFunc
}

func (b *budget) spend(bytes int) {
	if b.limit > 0 && b.used.Add(int64(bytes)) > b.limit {
		b.stop(problem.New("paths: the features need more than %s of memory: "+
			"raise min_support, lower max_length, or use fewer pairs", humanize.IBytes(uint64(b.limit))))
	}
}
