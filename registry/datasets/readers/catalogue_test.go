package readers

import (
	"os"
	"testing"

	"github.com/linklab/linklab/registry/datasets/internal/bulk"
)

// needData skips a test unless LINKLAB_DATA holds an entry's files.
func needData(t testing.TB, name string) Source {
	t.Helper()
	if missing := findEntry(name).missing(); len(missing) > 0 || os.Getenv("LINKLAB_DATA") == "" && name != "demo" {
		t.Skipf("LINKLAB_DATA lacks %s", name)
	}
	return Source{Name: name}
}

func TestCatalogueHasThePublishedCounts(t *testing.T) {
	for name, want := range map[string][5]int{ // nodes, relations, edges, negatives, labels
		"cora-ml":            {2810, 1, 7981, 1198, 0},
		"covid-cooccurrence": {23587, 1, 288270, 0, 378},
		"fb15k-237":          {14541, 237, 310116, 0, 0},
		"wn18rr":             {40943, 11, 93003, 0, 0},
		"kinships":           {104, 25, 10686, 0, 0},
		"umls":               {135, 46, 6529, 0, 0},
	} {
		t.Run(name, func(t *testing.T) {
			d, err := Load(t.Context(), needData(t, name), Options{})
			if err != nil {
				t.Fatal(err)
			}
			if got := [5]int{d.NumNodes(), len(d.Relations), d.Edges.Len(), d.Negatives.Len(), d.Labels.Len()}; got != want {
				t.Errorf("got %v, want %v", got, want)
			}
		})
	}
}

func BenchmarkHetionet(b *testing.B) {
	source := needData(b, "hetionet")
	for b.Loop() {
		if _, err := Load(b.Context(), source, Options{}); err != nil {
			b.Fatal(err)
		}
	}
}

func TestRephetioHasTheStudysCandidates(t *testing.T) {
	d, err := Load(t.Context(), needData(t, "rephetio"), Options{})
	if err != nil {
		t.Fatal(err)
	}
	if d.NumNodes() != 47031 || len(d.External) != 2 {
		t.Fatalf("%d nodes and %d external sets", d.NumNodes(), len(d.External))
	}
	for i, positives := range []int{208, 5594} {
		if set := d.External[i]; bulk.Count(set.Labels, 1) != positives || set.Len()+set.Candidates.Len() != 207780 {
			t.Errorf("%s has %d pairs and %d candidates", set.Name, set.Len(), set.Candidates.Len())
		}
	}
}
