package runner

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/linklab/linklab/orchestrator/engine/cache"
	"github.com/linklab/linklab/plugins/sdk"
)

// counting is work that counts up to a goal, with a point and a checkpoint after each step.
type counting struct {
	*fixture
	goals map[string]int
	// failAt is the step before which it crashes, unless 0.
	failAt int
	made   []int
}

func newCounting(t *testing.T) *counting {
	c := &counting{fixture: newFixture(t), goals: map[string]int{}}
	c.hook = func(w *Work) error {
		if !w.Resumable {
			return nil
		}
		step := 0
		if w.Resume != "" {
			state, err := os.ReadFile(filepath.Join(w.Resume, "state"))
			if err != nil {
				return err
			}
			step = len(state)
		}
		for step++; step <= c.goals[w.Label]; step++ {
			if step == c.failAt {
				return errors.New("a crash")
			}
			c.made = append(c.made, step)
			w.Report.Metric("loss", step, 1)
			dir := filepath.Join(w.Checkpoints, fmt.Sprint(step))
			err := errors.Join(os.MkdirAll(dir, 0o777), os.WriteFile(filepath.Join(dir, "state"), make([]byte, step), 0o666))
			if err != nil {
				return err
			}
			w.Report(sdk.Event{Checkpoint: fmt.Sprint(step)})
		}
		return nil
	}
	return c
}

const wholeCount = 9

// rung counts to the last of some goals.
func (c *counting) rung(input string, goals ...int) *Stage {
	goal := goals[len(goals)-1]
	s := stage(fmt.Sprint("to ", goal), stage(input))
	s.Resumable, s.StopsEarly, c.goals[s.Label] = true, goal < wholeCount, goal
	for _, earlier := range goals[:len(goals)-1] {
		s.Earlier = append(s.Earlier, fmt.Sprint("to ", earlier))
	}
	return s
}

// makes runs a stage in a new run, and checks its steps and the checkpoints that the cache then holds.
func (c *counting) makes(s *Stage, checkpoints int, steps ...int) *cache.Entry {
	c.Helper()
	c.made = nil
	entry, err := c.runner(1, 1).Get(c.Context(), s)
	if (err != nil) != (c.failAt > 0) || !slices.Equal(c.made, steps) || len(c.checkpoints()) != checkpoints {
		c.Fatalf("%s made the steps %v and left %d checkpoints, want %v and %d; %v",
			s.Label, c.made, len(c.checkpoints()), steps, checkpoints, err)
	}
	return entry
}

func (c *counting) checkpoints() []cache.Item {
	all := c.runner(1, 1).Cache.List()
	return slices.DeleteFunc(all, func(item cache.Item) bool { return item.Kind != cache.KindCheckpoint })
}

func TestEachRungGoesOnFromTheOneBefore(t *testing.T) {
	c := newCounting(t)
	c.makes(c.rung("a", 1), 1, 1)
	c.makes(c.rung("a", 1, 3), 1, 2, 3)
	entry := c.makes(c.rung("a", 1, 3, 9), 0, 4, 5, 6, 7, 8, 9)
	if steps := entry.Curves[0].Steps; !slices.Equal(steps, []int64{1, 2, 3, 4, 5, 6, 7, 8, 9}) || entry.Kind != "join" {
		t.Errorf("the journal of a %s has the steps %v", entry.Kind, steps)
	}
	c.makes(c.rung("a", 9), 0) // it is the same stage without its rungs
}

func TestACheckpointServesOnlyItsOwnInputs(t *testing.T) {
	c := newCounting(t)
	c.makes(c.rung("a", 1), 1, 1)
	c.makes(c.rung("b", 1, 3), 2, 1, 2, 3)
}

func TestWorkThatCrashedGoesOnFromItsLastCheckpoint(t *testing.T) {
	c := newCounting(t)
	c.makes(c.rung("a", 1), 1, 1)
	c.failAt = 4
	c.makes(c.rung("a", 1, 9), 1, 2, 3)
	c.failAt = 0
	c.makes(c.rung("a", 1, 9), 0, 4, 5, 6, 7, 8, 9)
}

func TestADamagedCheckpointIsNotUsed(t *testing.T) {
	c := newCounting(t)
	c.makes(c.rung("a", 1), 1, 1)
	overwrite(t, c.checkpoints()[0].Path("state"))
	c.makes(c.rung("a", 1, 3), 1, 1, 2, 3)
}

func TestACheckpointThatVanishesCostsOnlyItsSteps(t *testing.T) {
	c := newCounting(t)
	c.makes(c.rung("a", 1), 1, 1)
	count := c.hook
	c.hook = func(w *Work) error {
		if w.Resume != "" {
			return errors.Join(os.RemoveAll(w.Resume), count(w))
		}
		return count(w)
	}
	c.makes(c.rung("a", 1, 3), 1, 1, 2, 3)
}
