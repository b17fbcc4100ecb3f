// Package progress shows how far a run is: a bar on a terminal, plain lines elsewhere.
package progress

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/plugins/sdk"
)

// board is the state of a run's stages.
type board struct {
	mu          sync.Mutex
	now         func() time.Time
	total, done int
	groups      map[string]*group
	running     map[int]*stage
}

type group struct {
	left, timed int
	spent       time.Duration
}

type stage struct {
	job     *runner.Job
	started time.Time
	share   float64 // of its work that is done; 0 if it has not said
	// points has the latest value of the curves that were last heard of.
	points []sdk.Point
}

func newBoard(now func() time.Time) *board {
	return &board{now: now, groups: map[string]*group{}, running: map[int]*stage{}}
}

// Expected implements runner.Observer.
func (b *board) Expected(jobs []*runner.Job) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.total += len(jobs)
	for _, job := range jobs {
		b.groupOf(job).left++
	}
}

// Started implements runner.Observer.
func (b *board) Started(job *runner.Job) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.running[job.Order] = &stage{job: job, started: b.now()}
}

// Reported implements runner.Observer.
func (b *board) Reported(job *runner.Job, event sdk.Event) {
	b.mu.Lock()
	defer b.mu.Unlock()
	s := b.running[job.Order]
	if s != nil && event.Total > 0 {
		s.share = min(float64(event.Done)/float64(event.Total), 1)
	}
	if s != nil && event.Point != nil {
		const mostCurves = 2
		s.points = slices.DeleteFunc(s.points, func(p sdk.Point) bool { return p.Name == event.Point.Name })
		s.points = append(s.points, *event.Point)
		s.points = s.points[max(len(s.points)-mostCurves, 0):]
	}
}

func (b *board) end(job *runner.Job) {
	b.mu.Lock()
	defer b.mu.Unlock()
	g := b.groupOf(job)
	b.done++
	g.left--
	if s := b.running[job.Order]; s != nil {
		g.timed++
		g.spent += b.now().Sub(s.started)
		delete(b.running, job.Order)
	}
}

func (b *board) groupOf(job *runner.Job) *group {
	if b.groups[job.Group] == nil {
		b.groups[job.Group] = &group{}
	}
	return b.groups[job.Group]
}

// mostShown is how many of the running stages are listed.
const mostShown = 4

// Snapshot is the board at one moment.
type Snapshot struct {
	// Done and Total count stages. A search adds to Total as it goes.
	Done    int    `json:"done"`
	Total   int    `json:"total"`
	Summary string `json:"summary"`
	// Details has a line for some of the running stages.
	Details []string `json:"details"`
}

func (b *board) snapshot() Snapshot {
	b.mu.Lock()
	defer b.mu.Unlock()
	s := Snapshot{b.done, b.total, fmt.Sprintf("%d/%d stages", b.done, b.total), []string{}}
	if left := b.timeLeft(); left >= time.Second {
		s.Summary += fmt.Sprintf(", about %s left", left.Round(time.Second))
	}
	for _, order := range slices.Sorted(maps.Keys(b.running))[:min(len(b.running), mostShown)] {
		s.Details = append(s.Details, b.running[order].String())
	}
	return s
}

// timeLeft takes a stage to last as long as those of its group have, or as the running ones promise to.
// A group of which nothing is known yet counts for nothing.
func (b *board) timeLeft() time.Duration {
	typical := map[string]time.Duration{}
	for name, g := range b.groups {
		if g.timed > 0 {
			typical[name] = g.spent / time.Duration(g.timed)
		}
	}
	var work time.Duration
	for _, s := range b.running {
		if elapsed := b.now().Sub(s.started); s.share > 0 && b.groupOf(s.job).timed == 0 {
			typical[s.job.Group] = time.Duration(float64(elapsed) / s.share)
		}
	}
	for name, g := range b.groups {
		work += time.Duration(g.left) * typical[name]
	}
	for _, s := range b.running {
		work -= min(b.now().Sub(s.started), typical[s.job.Group])
	}
	return work / time.Duration(max(len(b.running), 1))
}

func (s *stage) String() string {
	line := s.job.Label
	if s.share > 0 {
		line += fmt.Sprintf(" %.0f%%", 100*s.share)
	}
	byName := func(a, b sdk.Point) int { return cmp.Compare(a.Name, b.Name) }
	for _, p := range slices.SortedFunc(slices.Values(s.points), byName) {
		line += fmt.Sprintf("  %s %.4g", p.Name, p.Value)
	}
	return text.Line(line)
}
