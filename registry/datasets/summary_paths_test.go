package datasets

import (
	"fmt"
	"testing"
)

func TestACachedSummaryNamesThePresentFiles(t *testing.T) {
	cached := Summary{
		Files:   []File{{Path: "/old/edges"}, {Path: "/old/a.tsv"}, {Path: "/old/b.tsv"}},
		Notes:   []string{"edges: repeated edges: 2", "a.tsv: unmapped (no target in b.tsv): 1", "data.tsv: 1"},
		Layouts: []string{"edges: text; nodes from a.tsv"},
	}
	now := cached.At([]File{{Path: "/new/g.csv"}, {Path: "/new/b.tsv"}, {Path: "/new/a.tsv"}})
	got := fmt.Sprintf("%q %q %s", now.Notes, now.Layouts, now.Files[0].Path)
	want := `["g.csv: repeated edges: 2" "b.tsv: unmapped (no target in a.tsv): 1" "data.tsv: 1"] ` +
		`["edges: text; nodes from b.tsv"] /new/g.csv`
	if got != want || cached.Notes[0] != "edges: repeated edges: 2" || cached.Files[0].Path != "/old/edges" {
		t.Errorf("got %s\nwant %s", got, want)
	}
}
