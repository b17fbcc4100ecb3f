package cli

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/engine/cache"
)

func (a *app) cacheCommand() *cobra.Command {
	show := func(*cobra.Command, []string) error { return a.withCache(a.showCache) }
	cmd := &cobra.Command{
		Use:   "cache",
		Short: "Show or prune the stage cache",
		Long: `Show or prune the stage cache.

The cache holds only what can be computed again, and may be deleted at any time; run records are
kept apart from it. After each command it is cut to LINKLAB_CACHE_SIZE (default ` + defaultCacheSize + `), the least
recently used first.`,
		Example: "  linklab cache\n  linklab cache prune --keep 2GB\n  linklab cache prune",
		Args:    cobra.NoArgs,
		RunE:    show,
	}
	var keep string
	prune := &cobra.Command{
		Use:     "prune",
		Short:   "Drop cached stages, the least recently used first",
		Example: "  linklab cache prune --keep 2GB",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return a.withCache(func(store *cache.Cache) error { return a.pruneCache(store, keep) })
		},
	}
	prune.Flags().StringVar(&keep, "keep", "0", "the size to keep, such as 2GB")
	cmd.AddCommand(prune, &cobra.Command{Use: "show", Short: "Show the cache's size by kind of stage", Example: "  linklab cache show", Args: cobra.NoArgs, RunE: show})
	return cmd
}

func (a *app) withCache(use func(*cache.Cache) error) error {
	store, err := cache.Open(a.workspace)
	if err != nil {
		return err
	}
	defer store.Close()
	return use(store)
}

type cacheUse struct {
	Entries int     `json:"entries"`
	Bytes   int64   `json:"bytes"`
	Seconds float64 `json:"seconds"` // that they took to compute
}

func (u cacheUse) with(item cache.Item) cacheUse {
	return cacheUse{u.Entries + 1, u.Bytes + item.Size(), u.Seconds + item.Seconds}
}

func (u cacheUse) row(name string) []string {
	return []string{name, strconv.Itoa(u.Entries), humanize.Bytes(uint64(u.Bytes)), fmt.Sprintf("%.1f s", u.Seconds)}
}

func (a *app) showCache(store *cache.Cache) error {
	limit, err := cacheSize()
	if err != nil {
		return err
	}
	use := struct {
		Dir   string `json:"dir"`
		Limit int64  `json:"limit"`
		cacheUse
		ByKind map[string]cacheUse `json:"by_kind"`
	}{Dir: store.Dir(), Limit: limit, ByKind: map[string]cacheUse{}}
	for _, item := range store.List() {
		use.cacheUse, use.ByKind[item.Kind] = use.with(item), use.ByKind[item.Kind].with(item)
	}
	return a.print(use, func(w io.Writer) error {
		rows := [][]string{{"stage", "entries", "size", "work"}}
		for _, kind := range slices.Sorted(maps.Keys(use.ByKind)) {
			rows = append(rows, use.ByKind[kind].row(kind))
		}
		_, _ = fmt.Fprintf(w, "%s, capped at %s\n\n", text.Line(use.Dir), humanize.Bytes(uint64(limit)))
		return text.Columns(w, "lrrr", append(rows, use.row("all")))
	})
}

func (a *app) pruneCache(store *cache.Cache, size string) error {
	keep, err := parseBytes("--keep", size)
	if err != nil {
		return err
	}
	items, err := store.Prune(keep)
	if err != nil {
		return err
	}
	var dropped cacheUse
	for _, item := range items {
		dropped = dropped.with(item)
	}
	return a.print(map[string]cacheUse{"dropped": dropped}, func(w io.Writer) error {
		_, err := fmt.Fprintf(w, "dropped %s, %s\n", text.Count(dropped.Entries, "stage"), humanize.Bytes(uint64(dropped.Bytes)))
		return err
	})
}
