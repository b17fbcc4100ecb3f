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
	"github.com/linklab/linklab/orchestrator/app"
)

func (c *console) cacheCommand() *cobra.Command {
	show := func(*cobra.Command, []string) error {
		use, err := c.app.ShowCache()
		if err != nil {
			return err
		}
		return c.print(use, func(w io.Writer) error { return printCache(w, use) })
	}
	cmd := &cobra.Command{
		Use:   "cache",
		Short: "Show or prune the stage cache",
		Long: `Show or prune the stage cache.

The cache holds only what can be computed again, and may be deleted at any time; run records are
kept apart from it. Commands keep it under LINKLAB_CACHE_SIZE (default ` +
			app.DefaultCacheSize + `) as they run.
Large stages are dropped before small ones, and the least recently used first.`,
		Example: "  linklab cache\n  linklab cache prune --keep 2GB\n  linklab cache prune",
		Args:    cobra.NoArgs,
		RunE:    show,
	}
	var keep string
	prune := &cobra.Command{
		Use:     "prune",
		Short:   "Drop the cached stages that no running command needs",
		Example: "  linklab cache prune --keep 2GB",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			result, err := c.app.PruneCache(keep)
			if err != nil {
				return err
			}
			stages, size := text.Count(result.Dropped.Entries, "stage"), humanize.Bytes(uint64(result.Dropped.Bytes))
			words := "dropped " + stages + ", " + size
			if result.Held > 0 {
				words += "; kept " + humanize.Bytes(uint64(result.Held)) + " that a running command needs"
			}
			return c.print(result, line(words))
		},
	}
	prune.Flags().StringVar(&keep, "keep", "0", "the size to keep, such as 2GB")
	cmd.AddCommand(prune, &cobra.Command{
		Use: "show", Short: "Show the cache's size by kind of stage", Example: "  linklab cache show",
		Args: cobra.NoArgs, RunE: show,
	})
	return cmd
}

func printCache(w io.Writer, use *app.CacheResult) error {
	row := func(name string, u app.CacheUse) []string {
		size := humanize.Bytes(uint64(u.Bytes))
		return []string{name, strconv.Itoa(u.Entries), size, fmt.Sprintf("%.1f s", u.Seconds)}
	}
	rows := [][]string{{"stage", "entries", "size", "work"}}
	for _, kind := range slices.Sorted(maps.Keys(use.ByKind)) {
		rows = append(rows, row(kind, use.ByKind[kind]))
	}
	_, _ = fmt.Fprintf(w, "%s, capped at %s\n\n", text.Line(use.Dir), humanize.Bytes(uint64(use.Limit)))
	return text.Columns(w, "lrrr", append(rows, row("all", use.CacheUse)))
}
