package stages

import (
	"testing"

	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
	"github.com/linklab/linklab/registry/datasets"
)

func TestAnExternalSetIsNotSetAgainstAddedNodes(t *testing.T) {
	d := &datasets.Dataset{Graph: sdktest.Graph("a:drug binds x:target\nb:drug binds y:target\nc:drug\n")}
	d.Added = []int32{2}
	if pairs, _, _ := typedPairs(d, protocol.Default(), d.Edges); pairs.Len() != 4 || d.IDs.At(2) != "c" {
		t.Errorf("the pairs are %v", pairs.Unpack())
	}
}
