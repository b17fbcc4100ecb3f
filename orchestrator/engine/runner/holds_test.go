package runner

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/linklab/linklab/internal/testkit"
	"github.com/linklab/linklab/orchestrator/engine/cache"
)

const modelSize = 200 << 10

// writeModel makes the stages whose labels begin with "fit" large.
func writeModel(w *Work) error {
	if !strings.HasPrefix(w.Label, "fit") {
		return nil
	}
	return os.WriteFile(filepath.Join(w.Output, "model"), make([]byte, modelSize), 0o666)
}

func sweep(trials int) (validations []*Stage) {
	for i := range trials {
		fit := stage(fmt.Sprint("fit", i))
		validate := stage("validate", fit)
		fit.Order, validate.Order = 2*i, 2*i+1
		validations = append(validations, validate)
	}
	return validations
}

func (r *fixture) get(runner *Runner, stages ...*Stage) (last *cache.Entry) {
	r.Helper()
	for _, s := range stages {
		var err error
		last, err = runner.Get(r.Context(), s)
		testkit.Must(r, err)
	}
	return last
}

func TestASweepKeepsToTheCapAndItsRerunComputesNothing(t *testing.T) {
	const limit = 6 * modelSize
	r := newFixture(t)
	runner := r.runner(1, 1)
	runner.Cache.SetCap(limit, func(needed int64) { t.Errorf("%d bytes are held", needed) })
	r.hook = func(w *Work) error {
		var size int64
		for _, item := range runner.Cache.List() {
			size += item.Size()
		}
		if size > limit {
			t.Errorf("the cache takes %d bytes before %s", size, w.Label)
		}
		return writeModel(w)
	}
	trials := sweep(20)
	best := trials[0].Inputs["0"].Stage
	runner.Hold(best)
	r.get(runner, append(trials, stage("test", best))...)
	if len(r.ran) != 41 {
		t.Errorf("ran %q", r.ran)
	}
	if r.get(r.runner(1, 1), sweep(20)...); len(r.ran) > 0 {
		t.Errorf("the rerun ran %q", r.ran)
	}
	r.expect(stage("test", stage("fit1")), "test(fit1)", "fit1", "test")
}

func TestACapBelowOneTrialIsToldOnce(t *testing.T) {
	r, told := newFixture(t), 0
	r.hook = writeModel
	runner := r.runner(1, 1)
	runner.Cache.SetCap(modelSize/2, func(int64) { told++ })
	if r.get(runner, sweep(3)...); told != 1 || len(r.ran) != 6 {
		t.Errorf("told %d times, and ran %q", told, r.ran)
	}
}

func TestAModelThatComesOutDifferentMeetsNothingOfTheFormer(t *testing.T) {
	r, fits := newFixture(t), 0
	r.hook = func(w *Work) error {
		if w.Label == "fit" {
			fits++
			w.Label = fmt.Sprint("fit", fits)
		}
		return writeModel(w)
	}
	fit := stage("fit")
	learn := stage("learn", stage("extract", fit))
	first := r.runner(1, 1)
	r.get(first, learn)
	_, err := first.Cache.Prune(modelSize)
	testkit.Must(t, err)
	r.expect(stage("test", learn, fit), "test(learn(extract(fit2)))(fit2)", "extract", "fit", "learn", "test")
}

func TestAFullDiskCostsWhatIsNotHeld(t *testing.T) {
	r := newFixture(t)
	runner := r.runner(1, 1)
	r.hook = writeModel
	r.get(runner, sweep(2)...)
	isLarge := func(item cache.Item) bool { return item.Size() > modelSize }
	r.hook = func(w *Work) error {
		if w.Label == "too large" || slices.ContainsFunc(runner.Cache.List(), isLarge) {
			return &os.PathError{Op: "write", Path: w.Output, Err: syscall.ENOSPC}
		}
		return nil
	}
	r.get(runner, stage("fits in the end"))
	if _, err := runner.Get(t.Context(), stage("too large")); !cache.IsFull(err) {
		t.Errorf("got the error %v", err)
	}
}
