package progress

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/engine/runner"
)

const (
	barInterval  = 200 * time.Millisecond
	lineInterval = 10 * time.Second
	mostFailures = 10
)

// Display is a runner.Observer that shows progress until it is closed.
type Display struct {
	*board
	stop  chan struct{}
	ended sync.WaitGroup
	once  sync.Once

	writing  sync.Mutex
	out      io.Writer
	bars     *mpb.Progress // nil until there is a bar
	bar      *mpb.Bar
	failures int
}

// Writer is an output that takes progress as values.
type Writer interface{ Progress(Snapshot) }

// Show starts a display on out. A run that ends within an instant shows nothing.
func Show(out io.Writer) *Display {
	d := &Display{board: newBoard(time.Now), out: out, stop: make(chan struct{})}
	interval, draw := lineInterval, d.printLine
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb" {
		interval, draw = barInterval, d.drawBar
	}
	if w, ok := out.(Writer); ok {
		interval, draw = barInterval, w.Progress
	}
	d.ended.Go(func() {
		ticker := time.NewTicker(interval)
		defer ticker.Stop()
		for {
			select {
			case <-d.stop:
				return
			case <-ticker.C:
				if s := d.snapshot(); s.Done < s.Total {
					draw(s)
				}
			}
		}
	})
	return d
}

// Ended implements runner.Observer.
func (d *Display) Ended(job *runner.Job, outcome runner.Outcome, err error) {
	d.end(job)
	if outcome != runner.Failed || problem.Is(err) {
		return // a mistake in the input ends the command, which then names it
	}
	d.writing.Lock()
	d.failures++
	shown := d.failures <= mostFailures
	d.writing.Unlock()
	if shown {
		d.Notef("failed: %s: %v", job.Label, err)
	}
}

// Notef prints a line above the bar.
func (d *Display) Notef(format string, args ...any) {
	d.writing.Lock()
	defer d.writing.Unlock()
	out := d.out
	if d.bars != nil {
		out = d.bars
	}
	_, _ = fmt.Fprintln(out, text.Lines(fmt.Sprintf(format, args...)))
}

// Close takes the bar away. Notef still works.
func (d *Display) Close() {
	d.once.Do(func() { close(d.stop) })
	d.ended.Wait()
	d.writing.Lock()
	defer d.writing.Unlock()
	if d.bars != nil {
		d.bar.Abort(true)
		d.bars.Wait()
		d.bars = nil
	}
}

func (d *Display) printLine(s Snapshot) {
	d.Notef("%s", strings.Join(append([]string{s.Summary}, s.Details...), "; "))
}

func (d *Display) drawBar(s Snapshot) {
	d.writing.Lock()
	defer d.writing.Unlock()
	if d.bars == nil {
		summary := decor.Any(func(decor.Statistics) string { return " " + d.snapshot().Summary })
		d.bars = mpb.New(mpb.WithOutput(d.out), mpb.WithWidth(32), mpb.WithRefreshRate(barInterval))
		d.bar = d.bars.AddBar(0, mpb.AppendDecorators(summary), mpb.BarBtmExtender(d.runningLines()...))
	}
	d.bar.SetTotal(int64(s.Total), false)
	d.bar.SetCurrent(int64(s.Done))
}

// runningLines draws the running stages. The bar takes a filler for each line, and erases as many.
func (d *Display) runningLines() (fillers []mpb.BarFiller) {
	for i := range mostShown {
		fillers = append(fillers, mpb.BarFillerFunc(func(w io.Writer, stats decor.Statistics) error {
			line := ""
			if running := d.snapshot().Details; i < len(running) {
				line = "  " + running[i]
			}
			// A line that wrapped could not be erased.
			_, err := fmt.Fprintf(w, "%.*s\n", max(stats.AvailableWidth-1, 0), line)
			return err
		}))
	}
	return fillers
}
