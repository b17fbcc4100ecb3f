package main

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/linklab/linklab/internal/testkit"
)

// withTables ends the name of a graph whose nodes have random attributes and similarities, with nearest neighbours.
const withTables = " with tables"

// noSignalTableMethods are those for such a graph. The first noSignalInductive can score another graph.
var noSignalTableMethods = []string{
	"{name: vectors, extractor: attributes, learner: {plugin: forest, params: {trees: 30}}}",
	"{extractor: [paths, attributes], learner: logistic}",
	"{extractor: rwr}",
	noSignalPathNet,
	noSignalRules,
	"{extractor: kronrls}",
	"{extractor: {plugin: nrlmf, params: {head: numbers, tail: numbers, rank: 16, steps: 30}}}",
}

// writeRandomTables draws numbers with gaps, bits with many ties and a sparse similarity. It gives the dataset's keys.
func writeRandomTables(t *testing.T, rng *rand.Rand, dir string, files map[string][]randomEdge) []string {
	known := map[string]bool{}
	for _, e := range slices.Concat(slices.Collect(maps.Values(files))...) {
		known[e.head], known[e.tail] = true, true
	}
	nodes := slices.Sorted(maps.Keys(known))
	var numbers, bits, alike strings.Builder
	numbers.WriteString("id,x,y,z\n")
	bits.WriteString("id,b0,b1,b2,b3,b4,b5\n")
	alike.WriteString("a,b,similarity\n")
	for i, node := range nodes {
		z := fmt.Sprint(rng.NormFloat64())
		if rng.IntN(10) == 0 {
			z = ""
		}
		fmt.Fprintf(&numbers, "%s,%g,%g,%s\n", node, rng.NormFloat64(), rng.ExpFloat64(), z)
		bits.WriteString(node)
		for range 6 {
			fmt.Fprint(&bits, ",", rng.IntN(2))
		}
		bits.WriteString("\n")
		for _, earlier := range nodes[:i] {
			if rng.IntN(len(nodes)) < 10 {
				fmt.Fprintf(&alike, "%s,%s,%g\n", node, earlier, rng.Float64())
			}
		}
	}
	texts := map[string]string{"numbers": numbers.String(), "bits": bits.String(), "alike": alike.String()}
	for name, text := range texts {
		testkit.Must(t, os.WriteFile(filepath.Join(dir, name+".csv"), []byte(text), 0o666))
	}
	return []string{
		"attributes: {numbers: numbers.csv, bits: {file: bits.csv, neighbors: 2}}",
		"similarities: {alike: {file: alike.csv, neighbors: 3}}",
	}
}
