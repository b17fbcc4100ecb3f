package app

import (
	"errors"
	"fmt"
	"syscall"

	"github.com/linklab/linklab/orchestrator/engine/cache"
)

// WithAdvice says what to do if a request failed for lack of room on a disk. Any other error stays as it is.
func WithAdvice(err error) error {
	switch {
	case cache.IsFull(err):
		return fmt.Errorf("%w, even with the cache cut to what the running trials need; free some room, lower --jobs, "+
			"or give --workspace a folder on a larger disk; the same command then resumes", cache.ErrFull)
	case errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT):
		return fmt.Errorf("%w\nthe disk is full; free some room, and give the same command again; "+
			"on the workspace's disk, `linklab cache prune` deletes only what can be computed again", err)
	}
	return err
}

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
		kind := item.Kind
		if item.Dropped {
			kind = "dropped"
		}
		result.ByKind[kind] = result.ByKind[kind].with(item)
	}
	return result, nil
}

// PruneResult says what pruning dropped.
type PruneResult struct {
	Dropped CacheUse `json:"dropped"`
	// Held is the bytes that stay because running commands need them.
	Held int64 `json:"held"`
}

// PruneCache cuts the cache to a size such as 2GB, large stages before small ones.
func (a *App) PruneCache(size string) (result PruneResult, err error) {
	store, err := cache.Inspect(a.Workspace)
	if err != nil {
		return result, err
	}
	keep, err := parseBytes("--keep", size)
	if err != nil {
		return result, err
	}
	pruned, err := store.Prune(keep)
	result.Held = pruned.Held
	for _, item := range pruned.Dropped {
		result.Dropped = result.Dropped.with(item)
	}
	return result, err
}
