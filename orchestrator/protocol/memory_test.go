package protocol

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/linklab/linklab/plugins/sdk/sdktest"
)

func TestAFoldThatCannotFitIsRefusedBeforeItIsDrawn(t *testing.T) {
	var text strings.Builder
	for i := range 10_000 {
		fmt.Fprintf(&text, "d%d:drug treats t%d:disease\n", i/2, i*7%5000)
	}
	d, tight := datasetOf(sdktest.Graph(text.String())), learner
	tight.Memory = 1
	_, err := Make(d, configOf(t, "split: {cover: false}, imbalance: '1:500'"), tight)
	const want = "a fold with 5,000,000 negatives needs about 320 MB of memory"
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("the error is %v", err)
	}
	if !reflect.DeepEqual(foldOf(t, d, "", tight), foldOf(t, d, "", learner)) {
		t.Error("the budget changes a fold")
	}
}
