package sdk

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/linklab/linklab/plugins/sdk/internal/state"
	"github.com/linklab/linklab/plugins/sdk/wire"
)

// Checkpoints lets the Fit of a [Plugin] that is Resumable stop part of the way, and go on from there in another call.
// Most training loops need only [Checkpoints.Steps]. The nil Checkpoints trains from the start to the end.
//
// A state is a list of pointers and slices that reach all that training changes: weights, the optimizer, random
// generators. All that they reach is saved, unexported fields too; it may hold no map, function, channel or cycle.
// Restoring writes into the memory that is there, so whatever shares it sees the values.
type Checkpoints struct {
	*checkpointFiles
	model    int
	restored bool
}

// Steps numbers the steps of a training from 0, or from where a checkpoint left off, and saves the state between them.
// It ends early where the fit is asked to stop; Fit then writes the model as it is. An error fails the call.
func (c *Checkpoints) Steps(total int, state ...any) iter.Seq[int] {
	return func(yield func(int) bool) {
		step := 0
		state := append([]any{&step}, state...)
		for err := c.Restore(state...); err == nil; {
			if step >= total || c.Reached(float64(step), float64(total)) {
				_ = c.Finish(state...)
				return
			}
			if !yield(step) {
				return
			}
			step++
			if c.Due() {
				err = c.Save(state...)
			}
		}
	}
}

// Restore fills the state from the checkpoint that the fit resumes from, if there is one.
func (c *Checkpoints) Restore(values ...any) error {
	if c == nil {
		return nil
	}
	if c.restored {
		return c.fail(errors.New("a fit can resume only one loop; number the steps of all its phases in one"))
	}
	c.restored = true
	if !exists(c.stateFile(c.model)) {
		return nil
	}
	return c.fail(state.Read(c.stateFile(c.model), values))
}

// Reached reports whether the fit is to stop, now that so much of its total is done.
func (c *Checkpoints) Reached(done, total float64) bool {
	const rounding = 1e-12
	return c != nil && c.stopsEarly() && done > 0 && done >= c.request.StopAt*total*(1-rounding)
}

// Due reports whether it is time to save.
func (c *Checkpoints) Due() bool {
	return c != nil && time.Since(c.announced).Seconds() >= c.request.Interval
}

// Save writes a checkpoint.
func (c *Checkpoints) Save(values ...any) error {
	if c == nil {
		return nil
	}
	// A step that was cancelled may be half done.
	if err := c.ctx.Err(); err != nil {
		return c.fail(err)
	}
	if err := c.fail(state.Write(c.stateFile(c.model), values)); err != nil {
		return err
	}
	c.unannounced = true
	if c.model < c.models-1 && !c.Due() {
		return nil // one checkpoint will hold the states of all models
	}
	return c.announce()
}

// Finish is called when the loop has ended, and before the state is made into a model. It saves if a later call may
// take the fit further.
func (c *Checkpoints) Finish(values ...any) error {
	if c == nil || !c.stopsEarly() {
		return nil
	}
	return c.Save(values...)
}

// checkpointFiles are the checkpoints of one call. Each holds the latest state of every model that has one, and
// the files of those that are complete.
type checkpointFiles struct {
	ctx     context.Context
	request *wire.Checkpoints
	report  Reporter
	models  int

	// complete lists the folders of the complete models that no checkpoint holds yet.
	complete    []string
	count       int
	announced   time.Time
	unannounced bool
	err         error
}

// withCheckpoints runs a fit of so many models. Its files are nil if the call takes no checkpoints.
func (j *job) withCheckpoints(request *wire.Checkpoints, models int, fit func(*checkpointFiles) error) error {
	if !j.plugin.Resumable || request.GetDir() == "" {
		return fit(nil)
	}
	f := &checkpointFiles{ctx: j.ctx, request: request, report: j.Report, models: models, announced: time.Now()}
	if request.Resume != "" {
		if err := linkTree(request.Resume, f.latest()); err != nil {
			return err
		}
	}
	err := fit(f)
	if err == nil && f.unannounced && f.stopsEarly() {
		err = f.announce()
	}
	return cmp.Or(f.err, err)
}

func (f *checkpointFiles) of(model int) *Checkpoints {
	if f == nil {
		return nil
	}
	return &Checkpoints{checkpointFiles: f, model: model}
}

// once has fit write a model into the folder dir, unless the checkpoint holds it complete.
func (f *checkpointFiles) once(dir string, fit func() error) error {
	if f == nil || f.stopsEarly() {
		return fit()
	}
	if kept := f.modelDir(dir); f.request.Resume != "" && exists(kept) {
		return linkTree(kept, dir)
	}
	err := fit()
	f.complete = append(f.complete, dir)
	return err
}

func (f *checkpointFiles) announce() error {
	for _, dir := range f.complete {
		if err := f.fail(linkTree(dir, f.modelDir(dir))); err != nil {
			return err
		}
	}
	f.count++
	name := strconv.Itoa(f.count)
	if err := f.fail(linkTree(f.latest(), filepath.Join(f.request.Dir, name))); err != nil {
		return err
	}
	f.report.send(Event{Checkpoint: name})
	f.complete, f.announced, f.unannounced = nil, time.Now(), false
	return nil
}

func (f *checkpointFiles) stopsEarly() bool { return f.request.StopAt > 0 && f.request.StopAt < 1 }

// latest is the folder that each checkpoint is a copy of.
func (f *checkpointFiles) latest() string { return filepath.Join(f.request.Dir, "latest") }

func (f *checkpointFiles) stateFile(model int) string {
	return filepath.Join(f.latest(), "states", strconv.Itoa(model))
}

func (f *checkpointFiles) modelDir(output string) string {
	return filepath.Join(f.latest(), "models", filepath.Base(output))
}

func (f *checkpointFiles) fail(err error) error {
	f.err = cmp.Or(f.err, err)
	return err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// linkTree copies a folder, by hard links where the file system has them.
func linkTree(from, to string) error {
	return fs.WalkDir(os.DirFS(from), ".", func(name string, entry fs.DirEntry, err error) error {
		source, target := filepath.Join(from, name), filepath.Join(to, name)
		switch {
		case err != nil:
			return err
		case entry.IsDir():
			return os.MkdirAll(target, 0o777)
		case os.Link(source, target) == nil:
			return nil
		}
		data, err := os.ReadFile(source)
		if err != nil {
			return err
		}
		return os.WriteFile(target, data, 0o666)
	})
}
