package protocol

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
	"github.com/linklab/linklab/registry/datasets"
)

// datedTarget has years from 2000 to 2019 on `treats`, but for one link in 50. `binds` has none, and nor has
// `indicated`, which restates half of `treats`.
func datedTarget() *datasets.Dataset {
	rng := rand.New(rand.NewPCG(5, 6))
	var text strings.Builder
	for i := range 600 {
		drug, disease := fmt.Sprint("c", rng.IntN(90), ":drug"), fmt.Sprint("d", rng.IntN(70), ":disease")
		fmt.Fprintln(&text, drug, "treats", disease)
		fmt.Fprintln(&text, drug, "binds", fmt.Sprint("g", rng.IntN(50), ":gene"))
		if i%2 == 0 {
			fmt.Fprintln(&text, drug, "indicated", disease)
		}
	}
	d := datasetOf(sdktest.Graph(text.String()))
	for i, relation := range d.Edges.Relation {
		d.Times = append(d.Times, graph.Undated)
		if relation == 2 && i%50 != 0 {
			d.Times[i] = float64(2000 + rng.IntN(20))
		}
	}
	return d
}

func TestStatedDatesWithUndatedBackground(t *testing.T) {
	for _, moments := range []string{"valid_from: 2012, test_from: 2015", "valid_from: 2011-06-30, test_from: '2015'"} {
		d := datedTarget()
		years := slices.Clone(d.Times)
		if d.Dated = strings.Contains(moments, "-"); d.Dated {
			for i, year := range years {
				if year != graph.Undated {
					d.Times[i] = float64(time.Date(int(year), 1, 1, 0, 0, 0, 0, time.UTC).Unix())
				}
			}
		}
		yearOf := func(t graph.Triple) float64 {
			i, _ := d.Edges.Search(graph.Triple{Head: t.Head, Relation: 2, Tail: t.Tail})
			return years[i]
		}
		in := func(relations []int32, from, to float64) []graph.Triple {
			return filter(d.Edges.Unpack(), func(t graph.Triple) bool {
				return slices.Contains(relations, t.Relation) && (t.Relation == 0 || from <= yearOf(t) && yearOf(t) < to)
			})
		}
		// Go's YAML would make a time of the bare date, which a spec's reader does not.
		quoted := strings.Replace(moments, "2011-06-30", "'2011-06-30'", 1)
		config := "relations: [treats], split: {kind: time, " + quoted + "}"
		f := foldOf(t, d, config, learner)
		if !slices.Equal(class(f.Test, 1), in([]int32{2}, 2015, 2020)) ||
			!slices.Equal(class(f.Valid, 1), in([]int32{2}, 2012, 2015)) {
			t.Errorf("%s: the held-out positives are not those of their periods", moments)
		}
		if !slices.Equal(f.Edits.Apply(d.Graph).Edges.Unpack(), in([]int32{0, 1, 2}, 0, 2012)) {
			t.Errorf("%s: the graph is not the background with the links before 2012 and their restatements", moments)
		}
		for _, part := range f.Parts {
			first := 2020.0
			for _, row := range class(part.Rows, 1) {
				first = min(first, yearOf(row))
			}
			if !slices.Equal(part.Edits.Apply(d.Graph).Edges.Unpack(), in([]int32{0, 1, 2}, 0, first)) {
				t.Errorf("%s: the graph of the part from %v on is not as it was before", moments, first)
			}
		}
	}
}

func TestMistakesInMoments(t *testing.T) {
	for split, want := range map[string]string{
		"test_from: 2020":                   "date from 2000 to 2019, so none is left to test",
		"valid_from: 2000, test_from: 2010": "none is left to train on",
		"valid_from: 2012, test_from: 2010": "is later than split.test_from",
		"test_from: '2010-01-01'":           "which are numbers",
		"test_from: soon":                   "neither a date",
		"valid_from: 2010":                  "give split.test_from too",
	} {
		_, err := Make(datedTarget(), configOf(t, "relations: [treats], split: {kind: time, "+split+"}"), learner)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", split, err, want)
		}
	}
}
