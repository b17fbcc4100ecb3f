package runner

import "github.com/linklab/linklab/orchestrator/workspace"

// Tally counts the stages of one kind.
type Tally struct {
	Stages int `json:"stages"`
	Cached int `json:"cached"`
}

// Forecast tells what a run would find in the cache, without running anything.
type Forecast struct {
	// Kinds tallies the stages that have been asked about, and all that they need.
	Kinds map[string]Tally

	cache   *workspace.Cache
	entries map[*Stage]*workspace.Entry
	keys    map[string]bool
}

// NewForecast returns a forecast of nothing.
func NewForecast(cache *workspace.Cache) *Forecast {
	return &Forecast{Kinds: map[string]Tally{}, cache: cache, entries: map[*Stage]*workspace.Entry{}, keys: map[string]bool{}}
}

// Add counts a stage, and returns its entry if it is cached. A key rests on the inputs' content, so
// a stage with an input that is not cached counts as one to run.
func (f *Forecast) Add(s *Stage) *workspace.Entry {
	entry, known := f.entries[s]
	if known {
		return entry
	}
	ready := true
	for _, in := range s.Inputs {
		ready = f.Add(in.Stage) != nil && ready
	}
	repeated := false
	if ready {
		key := keyOf(s, func(name string) *workspace.Entry { return f.entries[s.Inputs[name].Stage] })
		entry, repeated = f.cache.Lookup(key), f.keys[key]
		f.keys[key] = true
	}
	f.entries[s] = entry
	if !repeated {
		tally := f.Kinds[s.Kind]
		tally.Stages++
		if entry != nil {
			tally.Cached++
		}
		f.Kinds[s.Kind] = tally
	}
	return entry
}
