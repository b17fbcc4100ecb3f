package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/app"
	"github.com/linklab/linklab/registry/datasets"
)

func printProfile(w io.Writer, p datasets.Profile) error {
	_, _ = fmt.Fprintf(w, "%s  %s, %s, %s%s%s\n", headline(p.Summary),
		text.Count(p.Duplicates, "duplicate"), text.Count(p.SelfLoops, "self-loop"), text.Count(p.Isolated, "isolated node"),
		map[bool]string{true: "; edges have weights"}[p.Weighted],
		map[bool]string{true: "; edges have times"}[p.Timed])
	for _, entry := range app.ListData().Datasets {
		if entry.Name == p.Name {
			_, _ = fmt.Fprintf(w, "  from %s; licence: %s\n", entry.Credit, entry.Licence)
		}
	}
	sources := [][]string{
		{"source", "rows kept", "filtered", "unmapped", "edges", "already known", "joined at both ends", "at one"},
	}
	for _, s := range p.Sources {
		sources = append(sources, countRow(s.Name, s.Kept, s.Filtered, s.Unmapped, s.Edges, s.Known, s.Joined, s.HalfJoined))
	}
	types := [][]string{{"type", "nodes", "isolated", "median degree", "mean", "max"}}
	for _, t := range p.ByType {
		row := countRow(t.Name, t.Nodes, t.Isolated, t.Degrees.Median)
		types = append(types, append(row, fmt.Sprintf("%.1f", t.Degrees.Mean), comma(t.Degrees.Max)))
	}
	relations := [][]string{{"relation", "edges", "category", "joins", "mirror"}}
	for _, r := range p.ByRelation {
		row := countRow(p.Titles.Display(r.Name), r.Edges)
		relations = append(relations, append(row, r.Category, joinsOf(r), mirrorOf(r, p.Titles)))
	}
	splits := [][]string{{"split", "edges", "negatives", "leak: repeated", "leak: mirrored", "unseen node"}}
	for _, s := range p.Splits {
		splits = append(splits, countRow(s.Name, s.Edges, s.Negatives, s.Repeated, s.Mirrored, s.Unseen))
	}
	examples := [][]string{{"examples", "true", "false"}}
	for _, e := range p.Examples {
		examples = append(examples, countRow(e.Name, e.Positives, e.Negatives))
	}
	for _, table := range []struct {
		align string
		rows  [][]string
	}{{"lrrrrrrr", sources}, {"lrrrrr", types}, {"lrlll", relations}, {"lrrrrr", splits}, {"lrr", examples}} {
		if len(table.rows) > 1 {
			_, _ = fmt.Fprintln(w)
			if err := text.Columns(w, table.align, table.rows); err != nil {
				return err
			}
		}
	}
	return nil
}

func comma(n int) string { return humanize.Comma(int64(n)) }

func countRow(name string, counts ...int) []string {
	row := []string{name}
	for _, count := range counts {
		row = append(row, comma(count))
	}
	return row
}

func joinsOf(r datasets.RelationProfile) string {
	const most = 3
	if len(r.Joins) > most {
		return text.Count(len(r.Joins), "pair") + " of types"
	}
	var joins []string
	for _, join := range r.Joins {
		joins = append(joins, join[0]+map[bool]string{true: " - ", false: " -> "}[r.Symmetric]+join[1])
	}
	return strings.Join(joins, ", ")
}

func mirrorOf(r datasets.RelationProfile, titles datasets.Titles) string {
	var parts []string
	if r.Symmetric {
		parts = append(parts, "symmetric")
	}
	if r.Inverse != "" {
		parts = append(parts, "inverse of "+titles.Display(r.Inverse))
	}
	return strings.Join(parts, ", ")
}
