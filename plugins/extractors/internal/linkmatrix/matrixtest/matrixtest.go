// Package matrixtest checks what every method of package linkmatrix promises.
package matrixtest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
)

// The synthetic data has drugs and targets in families. The last of each family have no link.
const (
	families = 3
	drugs    = 45
	targets  = 36
)

// Data is a synthetic graph, in which drugs bind most targets of their own family and interact with its other drugs.
// Two tables have the similarities of the drugs and of the targets.
func Data() (*sdk.Graph, sdk.Tables) {
	var text strings.Builder
	for d := range drugs {
		fmt.Fprintf(&text, "d%02d:Drug is stuff:Kind\n", d)
		for t := d % families; t < targets-families && d < drugs-families; t += families {
			if (d+t/families)%4 != 0 {
				fmt.Fprintf(&text, "d%02d binds t%02d\n", d, t)
			}
		}
		for other := d + families; other < drugs-families; other += 2 * families {
			fmt.Fprintf(&text, "d%02d interacts d%02d\n", d, other)
		}
	}
	for t := range targets {
		fmt.Fprintf(&text, "t%02d:Target is stuff\n", t)
	}
	g := sdktest.Graph(text.String(), "interacts")
	return g, sdk.Tables{similarity(g, "chemical", "d", drugs), similarity(g, "sequence", "t", targets)}
}

// similarity is high within a family, and not quite symmetric.
func similarity(g *sdk.Graph, name, prefix string, count int) *sdk.Table {
	rows := map[string][]float32{}
	for i := range count {
		row := make([]float32, count)
		for j := range row {
			row[j] = 0.1 + float32((7*i+3*j+i*j)%23)/400
			if i%families == j%families {
				row[j] += 0.5
			}
		}
		row[i] = 1
		rows[fmt.Sprintf("%s%02d", prefix, i)] = row
	}
	return sdktest.Similarity(g, name, rows)
}

// Run checks a plugin.
func Run(t *testing.T, plugin sdk.Plugin) {
	g, tables := Data()
	fit := func(t *testing.T, changes string, call sdk.Call, tables ...*sdk.Table) *sdktest.Extractor {
		return sdktest.FitExtractor(t, sdktest.Params(t, plugin, changes),
			sdk.ExtractorFit{Call: call, Graph: g, Tables: tables})
	}
	binds := sdktest.Grid(g, sdktest.Triple(g, "d00", "binds", "t00").Relation, false)
	fitted := fit(t, "", sdk.Call{}, tables...)

	t.Run("finds the family of new nodes", func(t *testing.T) {
		findsFamilies(t, g, fitted)
		findsFamilies(t, g, fit(t, "", sdk.Call{}, attributes(g)))
	})
	t.Run("gives the same bits on any threads, for named or sparse tables", func(t *testing.T) {
		want := sdktest.Dense(fitted.Transform(binds)).Data
		other := fit(t, `{"head": "chemical"}`, sdk.Call{Threads: 3}, sdktest.Sparse(tables[0]), tables[1])
		if !slices.Equal(sdktest.Dense(other.Transform(binds)).Data, want) {
			t.Error("the features differ")
		}
	})
	t.Run("does not let a node without links crowd out the missing links of others", func(t *testing.T) {
		putsMissingLinksFirst(t, plugin)
	})
	t.Run("scores a grid as its list", func(t *testing.T) {
		for _, grid := range []sdk.Pairs{binds, sdktest.Grid(g, binds.Grid.Relation, true)} {
			if !slices.Equal(fitted.Score(grid), fitted.Score(grid.AsList())) {
				t.Error("the scores differ")
			}
		}
	})
	t.Run("gives both orders of a symmetric pair one row", func(t *testing.T) {
		relation := sdktest.Triple(g, "d00", "interacts", "d01").Relation
		forth, back := fitted.Transform(sdktest.Grid(g, relation, false)), fitted.Transform(sdktest.Grid(g, relation, true))
		if !slices.Equal(sdktest.Dense(forth).Data, sdktest.Dense(back).Data) {
			t.Error("the features differ")
		}
	})
	t.Run("takes a symmetric relation of drugs and targets as its two sides", func(t *testing.T) {
		schema := *g.Schema
		schema.Relations = slices.Clone(g.Relations)
		r := &schema.Relations[binds.Grid.Relation]
		drug, target := r.Joins[0][0], r.Joins[0][1]
		r.Symmetric, r.HeadTypes, r.Joins = true, []int32{target}, [][2]int32{{drug, target}, {target, drug}}
		job := sdk.ExtractorFit{Graph: &sdk.Graph{Schema: &schema, Edges: g.Edges}, Tables: tables}
		findsFamilies(t, g, sdktest.FitExtractor(t, sdktest.Params(t, plugin, ""), job))
	})
	t.Run("does with what similarities there are", func(t *testing.T) {
		var notes string
		few := sdktest.Similarity(g, "few", map[string][]float32{"d00": {1, 0.5}, "d03": {0.5, 1}})
		scarce := fit(t, "", sdk.Call{Report: func(e sdk.Event) { notes += e.Log }}, few)
		prefers(t, g, scarce, "d08 binds t02", "d08 binds t01")
		prefers(t, g, scarce, "d08 binds t02", "d44 binds t02")
		if !strings.Contains(notes, `"few" lacks some heads of "binds"`) || !strings.Contains(notes, `tails of "binds"`) {
			t.Errorf("the notes are %q", notes)
		}
	})
	t.Run("explains by the nearest links", func(t *testing.T) {
		query := fitted.Query(sdktest.List(sdktest.Triple(g, "d44", "binds", "t02")))
		query.Limit = 3
		evidence, err := sdktest.Params(t, plugin, "").(sdk.Explainer).Explain(t.Context(), query)
		if err != nil || len(evidence[0].Paths) != 3 {
			t.Fatal(evidence, err)
		}
		for _, path := range evidence[0].Paths {
			if link := path.Edges[0]; g.IDs.At(int(link.Tail)) != "t02" || path.Weight < 0.8 || path.Weight > 0.83 {
				t.Errorf("%v is no link of t02 to a drug of the family", path)
			}
		}
	})
	t.Run("refuses with advice", func(t *testing.T) {
		for changes, want := range map[string]string{
			`{"head": "sequence"}`: "`head: sequence` does not fit the heads of \"binds\"", "": "raise --memory",
		} {
			job := &sdk.ExtractorFit{Call: sdk.Call{Model: sdk.ModelAt(t.TempDir()), Memory: 1000}, Graph: g, Tables: tables}
			err := sdktest.Params(t, plugin, changes).(sdk.Extractor).Fit(t.Context(), job)
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want %q", changes, err, want)
			}
		}
	})
}

// putsMissingLinksFirst has a family of drugs, of which some bind all its targets and others only one. A drug without
// links is more likely of the second kind, so it must rank below the one link that a drug of the first kind lacks.
func putsMissingLinksFirst(t *testing.T, plugin sdk.Plugin) {
	const broad, all, bound = 12, 20, 12
	var text strings.Builder
	rows := map[string][]float32{}
	for d := range all {
		id := fmt.Sprintf("d%02d", d)
		fmt.Fprintf(&text, "%s:Drug is stuff:Kind\n", id)
		for target := range bound {
			if d < broad && d+target > 0 || d < all-1 && d-broad == target {
				fmt.Fprintf(&text, "%s binds t%02d:Target\n", id, target)
			}
		}
		rows[id] = slices.Repeat([]float32{0.3}, all)
		copy(rows[id][1:], slices.Repeat([]float32{0.6}, broad-1))
		rows[id][d] = 1
	}
	g := sdktest.Graph(text.String())
	job := sdk.ExtractorFit{Graph: g, Tables: sdk.Tables{sdktest.Similarity(g, "chemical", rows)}}
	fitted := sdktest.FitExtractor(t, sdktest.Params(t, plugin, ""), job)
	for target := range bound {
		prefers(t, g, fitted, "d00 binds t00", fmt.Sprintf("d19 binds t%02d", target))
	}
}

// attributes is one table for both drugs and targets, whose largest number is in the column of a node's family.
func attributes(g *sdk.Graph) *sdk.Table {
	rows := map[string][]float32{}
	for prefix, count := range map[string]int{"d": drugs, "t": targets} {
		for i := range count {
			row := []float32{float32(i%5) / 20, float32(i%7) / 20, float32(i%4) / 20}
			row[i%families] += 2
			rows[fmt.Sprintf("%s%02d", prefix, i)] = row
		}
	}
	return sdktest.Attributes(g, "numbers", rows)
}

func findsFamilies(t *testing.T, g *sdk.Graph, fitted *sdktest.Extractor) {
	t.Helper()
	prefers(t, g, fitted, "d08 binds t02", "d08 binds t01")
	prefers(t, g, fitted, "d44 binds t02", "d44 binds t01")
	prefers(t, g, fitted, "d02 binds t35", "d01 binds t35")
	prefers(t, g, fitted, "d44 binds t35", "d44 binds t34")
	prefers(t, g, fitted, "d44 interacts d05", "d44 interacts d04")
	prefers(t, g, fitted, "d44 binds t02", "d44 binds d02")
}

func prefers(t *testing.T, g *sdk.Graph, fitted *sdktest.Extractor, better, worse string) {
	t.Helper()
	parse := func(pair string) sdk.Triple {
		words := strings.Fields(pair)
		return sdktest.Triple(g, words[0], words[1], words[2])
	}
	if scores := fitted.Score(sdktest.List(parse(better), parse(worse))); !(scores[0] > scores[1]+0.05) {
		t.Errorf("%s scores %v, and %s %v", better, scores[0], worse, scores[1])
	}
}
