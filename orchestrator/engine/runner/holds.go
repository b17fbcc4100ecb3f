package runner

import (
	"maps"
	"slices"
	"sync"
)

// holds keeps the outputs of stages in the cache. A stage may be held before its key is known.
type holds struct {
	sync.Mutex
	counts map[*Stage]int
	keys   map[*Stage]string
}

// Hold keeps the outputs of some stages from being dropped, whether they exist yet or not, until release is called.
// That is told whether they have lost, and so are unlikely to be used again.
func (r *Runner) Hold(stages ...*Stage) (release func(lost bool)) {
	h := &r.holds
	h.Lock()
	defer h.Unlock()
	for _, s := range stages {
		h.counts[s]++
		if h.counts[s] == 1 && h.keys[s] != "" {
			r.Cache.Hold(h.keys[s])
		}
	}
	return func(lost bool) {
		h.Lock()
		defer h.Unlock()
		for _, s := range stages {
			h.counts[s]--
			if h.counts[s] == 0 && h.keys[s] != "" {
				r.Cache.Release(h.keys[s], lost)
			}
		}
	}
}

// holdWork holds a stage and its inputs.
func (r *Runner) holdWork(s *Stage) (release func(lost bool)) {
	return r.Hold(append(StagesOf(s.Inputs), s)...)
}

// setKey moves the holds on a stage to its key.
func (r *Runner) setKey(s *Stage, key string) {
	h := &r.holds
	h.Lock()
	defer h.Unlock()
	old := h.keys[s]
	h.keys[s] = key
	if h.counts[s] == 0 || old == key {
		return
	}
	r.Cache.Hold(key)
	if old != "" {
		r.Cache.Release(old, false)
	}
}

// StagesOf lists the stages that some inputs come from.
func StagesOf(inputs map[string]Input) (stages []*Stage) {
	for _, name := range slices.Sorted(maps.Keys(inputs)) {
		stages = append(stages, inputs[name].Stage)
	}
	return stages
}
