package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
)

// randomEdge is a row of a synthetic table.
type randomEdge struct {
	head, relation, tail string
	weight, year         int
	document             string
}

// noSignalGraph draws edges whose ends are independent, so that degrees are all there is to learn about the relation
// `links`. Each has a weight and a year.
type noSignalGraph struct {
	name string
	draw func(rng *rand.Rand) []randomEdge
}

var noSignalGraphs = []noSignalGraph{
	{"sparse", func(rng *rand.Rand) []randomEdge {
		return randomEdges(rng, 3000, uniform("n", 2500), uniform("n", 2500))
	}},
	{"dense", func(rng *rand.Rand) []randomEdge { return randomEdges(rng, 3000, uniform("n", 160), uniform("n", 160)) }},
	{"hubs", func(rng *rand.Rand) []randomEdge { return randomEdges(rng, 3000, skewed("n", 900), skewed("n", 900)) }},
	{"two-sided", func(rng *rand.Rand) []randomEdge {
		return randomEdges(rng, 3000, skewed("c", 500), uniform("d", 120))
	}},
	{"weighted", func(rng *rand.Rand) []randomEdge {
		edges := plainEdges(rng)
		for i := range edges {
			edges[i].weight = 1 + int(5*rng.ExpFloat64())
		}
		return edges
	}},
	// Old edges are mentioned again.
	{"dated", func(rng *rand.Rand) []randomEdge {
		edges := plainEdges(rng)
		for _, again := range edges[:1000] {
			again.weight, again.year = 1+rng.IntN(9), again.year+rng.IntN(10)
			edges = append(edges, again)
		}
		return edges
	}},
	{"mirrors", func(rng *rand.Rand) []randomEdge {
		edges := plainEdges(rng)
		for _, e := range edges[:1200] {
			e.head, e.tail, e.year = e.tail, e.head, e.year+rng.IntN(7)-3
			edges = append(edges, e)
		}
		return edges
	}},
	{"restatements", func(rng *rand.Rand) []randomEdge {
		edges := randomEdges(rng, 4000, uniform("c", 400), uniform("d", 200))
		for i, e := range edges[:3000] {
			e.relation, e.year = "also_links", e.year+rng.IntN(7)-3
			if i%2 == 0 {
				e.head, e.relation, e.tail = e.tail, "linked_from", e.head
			}
			if i < 1000 {
				edges[i] = e
			} else {
				edges = append(edges, e)
			}
		}
		return edges
	}},
	{"documents", func(rng *rand.Rand) (edges []randomEdge) {
		for document := range 500 {
			nodes, year := rng.Perm(700)[:4], 1990+rng.IntN(30)
			for i, a := range nodes {
				for _, b := range nodes[:i] {
					edges = append(edges, randomEdge{fmt.Sprint("n", a), "links", fmt.Sprint("n", b), 1, year, fmt.Sprint(document)})
				}
			}
		}
		return edges
	}},
	{"two-sided" + withTables, func(rng *rand.Rand) []randomEdge {
		return randomEdges(rng, 3000, skewed("c", 500), uniform("d", 120))
	}},
	{"symmetric" + withTables, func(rng *rand.Rand) []randomEdge {
		return randomEdges(rng, 3000, uniform("n", 400), uniform("n", 400))
	}},
}

type nodeDraw func(*rand.Rand) string

func uniform(prefix string, n int) nodeDraw {
	return func(rng *rand.Rand) string { return fmt.Sprint(prefix, rng.IntN(n)) }
}

func skewed(prefix string, n int) nodeDraw {
	return func(rng *rand.Rand) string { return fmt.Sprint(prefix, int(float64(n)*math.Pow(rng.Float64(), 2.5))) }
}

func plainEdges(rng *rand.Rand) []randomEdge {
	return randomEdges(rng, 3000, uniform("n", 600), uniform("n", 600))
}

func randomEdges(rng *rand.Rand, count int, head, tail nodeDraw) (edges []randomEdge) {
	seen := map[[2]string]bool{}
	for len(edges) < count {
		if a, b := head(rng), tail(rng); a != b && !seen[[2]string{a, b}] {
			seen[[2]string{a, b}] = true
			edges = append(edges, randomEdge{head: a, relation: "links", tail: b, weight: 1, year: 1990 + rng.IntN(30)})
		}
	}
	return edges
}

func tableOf(edges []randomEdge) []byte {
	var text strings.Builder
	text.WriteString("head\trelation\ttail\tweight\tyear\tpmid\n")
	for _, e := range edges {
		year := ""
		if e.year != 0 {
			year = fmt.Sprint(e.year)
		}
		fmt.Fprintf(&text, "%s\t%s\t%s\t%d\t%s\t%s\n", e.head, e.relation, e.tail, e.weight, year, e.document)
	}
	return []byte(text.String())
}

// givenSplitsOf assigns pairs of nodes, with all their edges, to the files of a split that does not leak.
func givenSplitsOf(rng *rand.Rand, edges []randomEdge) map[string][]randomEdge {
	files, fileOf := map[string][]randomEdge{}, map[[2]string]string{}
	for _, e := range edges {
		pair := [2]string{min(e.head, e.tail), max(e.head, e.tail)}
		if fileOf[pair] == "" {
			fileOf[pair] = []string{"test", "test", "valid", "train", "train", "train", "train", "train"}[rng.IntN(8)]
		}
		files[fileOf[pair]] = append(files[fileOf[pair]], e)
	}
	return files
}

// withBackground takes the years from all relations but `links`, and adds an undated one that restates half of that.
func withBackground(rng *rand.Rand, edges []randomEdge) (all []randomEdge) {
	for _, e := range edges {
		if e.relation != "links" {
			e.year = 0
		} else if rng.IntN(2) == 0 {
			all = append(all, randomEdge{head: e.head, relation: "known", tail: e.tail, weight: 1, document: e.document})
		}
		all = append(all, e)
	}
	return all
}

// groupsOf puts the nodes in 40 random groups, and lists those of 8.
func groupsOf(rng *rand.Rand, edges []randomEdge) (groups, area []byte) {
	seen := map[string]bool{}
	for _, e := range edges {
		for _, node := range []string{e.head, e.tail} {
			if seen[node] {
				continue
			}
			seen[node] = true
			group := rng.IntN(40)
			groups = fmt.Appendf(groups, "%s\tgroup %d\n", node, group)
			if group < 8 {
				area = fmt.Appendln(area, node)
			}
		}
	}
	return groups, area
}

// withInference takes the test of some given splits from others, whose nodes are all new.
func withInference(seen, unseen map[string][]randomEdge) map[string][]randomEdge {
	for _, edges := range unseen {
		for i := range edges {
			edges[i].head, edges[i].tail = edges[i].head+"'", edges[i].tail+"'"
		}
	}
	seen["inference"], seen["test"] = unseen["train"], unseen["test"]
	return seen
}
