package advice

import "testing"

func TestAnswersAreWrittenForASpecAndForAShell(t *testing.T) {
	got := Lines("external.trials.1",
		If("turned").Set("columns.head", 2).Set("header", true).Set("columns.tail", Open("COLUMN")),
		If("marks").Set("missing", []string{"NULL", "", "007", "it's $(x)"}).ForDataset())
	want := "\n  if turned, set `columns: {head: 2, tail: COLUMN}, header: true` " +
		"(--set dataset.external.trials.1.columns.head=2 --set dataset.external.trials.1.header=true " +
		"--set dataset.external.trials.1.columns.tail=COLUMN)" +
		"\n  if marks, set `missing: [\"NULL\", \"\", \"007\", \"it's $(x)\"]` under `dataset` " +
		`(--set 'dataset.missing=["NULL", "", "007", "it'"'"'s $(x)"]')` +
		"\n  In a spec, a file's keys stand beside it: `trials: {file: PATH, KEY: VALUE}`."
	if got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
}
