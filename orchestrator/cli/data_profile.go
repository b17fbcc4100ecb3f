package cli

import (
	"fmt"
	"io"
	"slices"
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
	}{
		{"lrrrrrrr", sources}, {"lrrrrr", types}, {"lrlll", relations}, {"lrrrrr", splits}, {"lrr", examples},
		{"llrrrrl", tableRows(p.Tables)},
	} {
		if len(table.rows) > 1 {
			_, _ = fmt.Fprintln(w)
			if err := text.Columns(w, table.align, table.rows); err != nil {
				return err
			}
		}
	}
	return nil
}

// tableRows describes the attributes and the similarities.
func tableRows(tables []datasets.TableSummary) [][]string {
	const mostTypes = 4
	rows := [][]string{{"table", "kind", "rows", "columns", "missing values", "unmatched", "covers"}}
	for _, t := range tables {
		var covers []string
		for _, c := range t.Coverage {
			covers = append(covers, fmt.Sprintf("%s of %s %s", comma(c.Covered), comma(c.Nodes), c.Type))
		}
		if len(covers) > mostTypes {
			covers = append(covers[:mostTypes-1], text.Count(len(covers)-mostTypes+1, "more type"))
		}
		counts := countRow(t.Kind, t.Rows, t.Columns, t.Missing, t.Unmatched)
		rows = append(rows, slices.Concat([]string{t.Name}, counts, []string{strings.Join(covers, ", ")}))
	}
	return rows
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
