package runner

import "github.com/linklab/linklab/orchestrator/engine/cache"

// KindCount counts the stages of one kind.
type KindCount struct {
	Stages int `json:"stages"`
	Cached int `json:"cached"`
}

// Forecast tells what a run would find in the cache, without running anything.
type Forecast struct {
	// Kinds counts the stages that have been asked about, and all that they need.
	Kinds map[string]KindCount

	store   *cache.Cache
	entries map[*Stage]*cache.Entry
	keys    map[string]bool
}

// NewForecast returns a forecast of nothing.
func NewForecast(store *cache.Cache) *Forecast {
	return &Forecast{
		Kinds: map[string]KindCount{}, store: store, entries: map[*Stage]*cache.Entry{}, keys: map[string]bool{},
	}
}

// Add counts a stage, and returns its entry if it is cached. A key rests on the inputs' content, so
// a stage with an input that is not cached counts as one to run.
func (f *Forecast) Add(s *Stage) *cache.Entry {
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
		key := keyOf(s, s.Identity, func(name string) *cache.Entry { return f.entries[s.Inputs[name].Stage] })
		entry, repeated = f.store.Lookup(key), f.keys[key]
		f.keys[key] = true
	}
	f.entries[s] = entry
	if !repeated {
		count := f.Kinds[s.Kind]
		count.Stages++
		if entry != nil {
			count.Cached++
		}
		f.Kinds[s.Kind] = count
	}
	return entry
}
