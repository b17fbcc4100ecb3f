package problem

import "testing"

func TestOnlyARelatedNameIsSuggested(t *testing.T) {
	params := []string{"dim", "epochs", "lr", "margin"}
	const listed = " (valid: dim, epochs, lr, margin)"
	for name, want := range map[string]string{
		"marign": `; did you mean "margin"?`, "learning_rte": `; did you mean "lr"?`, "DIM": `; did you mean "dim"?`,
		"dimension": `; did you mean "dim"?`, "num_epochs": `; did you mean "epochs"?`, "anyburl": "", "": "",
	} {
		if got := Unknown("param", name, params); got != `unknown param "`+name+`"`+want+listed {
			t.Errorf("got %s", got)
		}
	}
	if got := Unknown("extractor", "anyburl", []string{"cell"}); got != `unknown extractor "anyburl" (valid: cell)` {
		t.Errorf("got %s", got)
	}
}
