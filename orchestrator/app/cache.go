package app

import (
	"github.com/linklab/linklab/orchestrator/engine/cache"
)

// CacheUse adds up some cached stages.
type CacheUse struct {
	Entries int     `json:"entries"`
	Bytes   int64   `json:"bytes"`
	Seconds float64 `json:"seconds"` // that they took to compute
}

func (u CacheUse) with(item cache.Item) CacheUse {
	return CacheUse{u.Entries + 1, u.Bytes + item.Size(), u.Seconds + item.Seconds}
}

// CacheResult describes the cache.
type CacheResult struct {
	Dir   string `json:"dir"`
	Limit int64  `json:"limit"`
	CacheUse
	ByKind map[string]CacheUse `json:"by_kind"`
}

// ShowCache gives the cache's size by kind of stage.
func (a *App) ShowCache() (*CacheResult, error) {
	store, err := cache.Inspect(a.Workspace)
	if err != nil {
		return nil, err
	}
	limit, err := cacheSize()
	if err != nil {
		return nil, err
	}
	result := &CacheResult{Dir: store.Dir(), Limit: limit, ByKind: map[string]CacheUse{}}
	for _, item := range store.List() {
		result.CacheUse = result.with(item)
		result.ByKind[item.Kind] = result.ByKind[item.Kind].with(item)
	}
	return result, nil
}

// PruneResult says what pruning dropped.
type PruneResult struct {
	Dropped CacheUse `json:"dropped"`
}

// PruneCache cuts the cache to a size such as 2GB, the least recently used stages first.
func (a *App) PruneCache(size string) (result PruneResult, err error) {
	store, err := cache.Inspect(a.Workspace)
	if err != nil {
		return result, err
	}
	keep, err := parseBytes("--keep", size)
	if err != nil {
		return result, err
	}
	items, err := store.Prune(keep)
	for _, item := range items {
		result.Dropped = result.Dropped.with(item)
	}
	return result, err
}
