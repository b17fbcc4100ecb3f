package experiment

import "testing"

func TestTheFlagsThatPickAConditionCanBePasted(t *testing.T) {
	condition := map[string]any{"dataset": "Crohn's", "protocol.relations": []any{"Gr>G", "binds"}, "seed": 2}
	want := `--set 'dataset=Crohn'"'"'s' --set 'protocol.relations=["Gr>G","binds"]' --set seed=2`
	if got := setFlags(condition); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
