package compare

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/orchestrator/record/recordtest"
)

// onDatasets is a run of four methods, each better than the next, on some labelled datasets.
func onDatasets(t *testing.T, best string, labels ...string) *record.Record {
	t.Helper()
	run := recordtest.Run{Name: "bench", Split: protocol.Given, Repeats: 1, Seed: 1}
	for i, name := range []string{best, "good", "fair", "degree"} {
		for _, label := range labels {
			condition := map[string]any{ByDataset: label}
			run.Methods = append(run.Methods, recordtest.Method{Name: name, Skill: float64(3 - i), Condition: condition})
		}
	}
	r := completed(t, run)
	for i := range r.Results {
		r.Results[i].Dataset = i % len(labels)
	}
	for range labels[1:] {
		other := r.Datasets[len(r.Datasets)-1]
		other.Edges++
		r.Datasets = append(r.Datasets, other)
	}
	return r
}

func byDataset(t *testing.T, reference string, names []string, records ...*record.Record) Document {
	t.Helper()
	sections, err := Sections(records...)
	if err != nil {
		t.Fatal(err)
	}
	d, err := Document{Records: records, Sections: sections, Metrics: names}.ByDataset(reference)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func (d Document) inFormat(t *testing.T, format string) string {
	t.Helper()
	var out strings.Builder
	if err := d.Print(&out, format); err != nil {
		t.Fatal(err)
	}
	t.Log("\n" + out.String())
	return out.String()
}

func TestABenchmarkMarksRanksAndTests(t *testing.T) {
	r := onDatasets(t, "strong", "a", "b", "c", "d", "e")
	wantLines(t, printed(t, "text", r), `^  method +a +b +c +d +e +mean rank$`, `^  strong +(\S+ ±\S+ \* +){5}1\.00 \*$`,
		`^  fair .* 3\.00 ~$`, `^  degree .* 4\.00$`, `χ²\(3\) = 15\.00, p < 0\.001 by permutation`,
		`lie 2\.10 or more apart`)

	d := byDataset(t, "good", nil, r)
	wantLines(t, d.inFormat(t, "text"), `^  strong +(\S+ ±\S+ \*↑ +){5}1\.00 \* +0\.441$`,
		`^  good +(\S+ ±\S+ +){5}2\.00 +-$`, `^  degree +(\S+ ±\S+ ↓ +){5}4\.00 ↓ +0\.043$`)
	b := d.Benchmarks[0]
	var raw, corrected []metrics.Number
	for _, row := range slices.Delete(slices.Clone(b.Methods), 1, 2) {
		for i, cell := range row.Cells {
			raw = append(raw, difference(cell.entry, b.Methods[1].Cells[i].entry, metrics.AUPRC).P())
			corrected = append(corrected, cell.P)
		}
	}
	if !slices.Equal(metrics.Holm(raw), corrected) {
		t.Errorf("the correction does not count the 15 cells: %v became %v", raw, corrected)
	}
	rows, err := csv.NewReader(strings.NewReader(d.inFormat(t, "csv"))).ReadAll()
	if err != nil || strings.Join(rows[0][:7], " ") != "method a b c d e mean_rank" || rows[4][6] != "4" {
		t.Errorf("the CSV is %v (%v)", rows, err)
	}
	if _, err := json.Marshal(d.Data()); err != nil {
		t.Error(err)
	}
	if _, err := d.ByDataset("goood"); err == nil || !strings.Contains(err.Error(), `did you mean "good"`) {
		t.Errorf("an unknown reference gave %v", err)
	}
}

func TestAMethodWithoutEveryResultHasNoRank(t *testing.T) {
	r := onDatasets(t, "strong", "a", "b", "c")
	r.Results[0].Error, r.Results[0].Repeats, r.Comparisons = new("out of memory"), nil, nil
	r.Results = slices.Delete(r.Results, 4, 5)
	wantLines(t, byDataset(t, "good", []string{metrics.AUROC}, r).inFormat(t, "text"),
		`^Test AUROC on 3 datasets`, `^  fair +\S+ ±\S+ ↓ +\S+ ±\S+ +\S+ ±\S+ ↓ +1\.00 \*$`, `^  strong +failed .* -$`,
		`^  good +\S+ ±\S+ \* +- `, `leave out good and strong`, `^a: strong failed: out of memory`, `needs 5 datasets`)
}

func TestABenchmarkMarksUnfinishedResultsAndScoreFiles(t *testing.T) {
	r := onDatasets(t, "strong", "a", "b")
	r.Partial, r.Results[0].Unfinished = &record.Partial{}, &record.Unfinished{Ended: 1, Planned: 3}
	r.Results[3].ScoreFiles = true
	d := byDataset(t, "", nil, r)
	wantLines(t, d.inFormat(t, "text"), `^PARTIAL: Test AUPRC`, `^  strong +\S+ ±\S+ \*… +\S+ ±\S+ \* +-$`,
		`^  good +\S+ ±\S+ +\S+ ±\S+ ‡ +1\.00 \*$`, `^… is not over all`, `^‡ has scores that were made outside`)
	wantLines(t, d.inFormat(t, "latex"), `caption\{PARTIAL`, `^strong .*\\ldots`, `^good .*\\ddagger`)
	wantLines(t, d.inFormat(t, "csv"), `^strong,.*PARTIAL: strong is unfinished`, `^good,.*,true$`)
}

func TestRunsOfDifferentTasksAreColumns(t *testing.T) {
	var records []*record.Record
	for i, task := range []protocol.Task{protocol.Classify, protocol.Rank} {
		r := completed(t, recordtest.Run{Name: fmt.Sprint(i), Task: task, Repeats: 3, Methods: threeMethods})
		records = append(records, r)
	}
	wantLines(t, byDataset(t, "", nil, records...).inFormat(t, "text"),
		`synthetic, classify \(AUPRC\) +synthetic, rank \(MRR\) +mean rank`, `^  degree .* 3\.00$`)
	wantLines(t, byDataset(t, "", []string{metrics.MR}, records...).inFormat(t, "text"),
		`^  \S*good +\d+\.\d ±\S+ \*$`, `not measured on synthetic, classify`)
}

const oddName = `=κ\input{x}|<b>*_50%&"#$^~[é]`

func TestNamesStayTextInABenchmark(t *testing.T) {
	d := byDataset(t, oddName, nil, onDatasets(t, oddName, oddName, "b"))
	wantLines(t, d.inFormat(t, "csv"), `^method,"'=κ`, `^"'=κ`)
	if out := d.inFormat(t, "markdown"); strings.Contains(out, "<b>") || strings.Contains(out, "}|") {
		t.Error("the name is markup")
	}
}

func TestTheLaTeXOfABenchmarkCompiles(t *testing.T) {
	if _, err := exec.LookPath("pdflatex"); err != nil {
		t.Skip("pdflatex is not installed")
	}
	r := onDatasets(t, oddName, oddName, "b", "c", "d", "e", "f", "g", "h", "i")
	page := `\documentclass{article}\usepackage{graphicx}\begin{document}` + "\n" +
		byDataset(t, oddName, nil, r).inFormat(t, "latex") + printed(t, "latex", r) + `\end{document}`
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "page.tex"), []byte(page), 0o644); err != nil {
		t.Fatal(err)
	}
	tex := exec.CommandContext(t.Context(), "pdflatex", "-halt-on-error", "-interaction=nonstopmode", "page.tex")
	tex.Dir = dir
	if out, err := tex.CombinedOutput(); err != nil {
		t.Errorf("%v:\n%s", err, out)
	}
}
