package model

import (
	"reflect"
	"testing"

	"github.com/linklab/linklab/plugins/sdk"
)

func TestTheEvidenceOfSeveralFitsIsAveraged(t *testing.T) {
	path := func(head int32, weight float64) sdk.Path {
		return sdk.Path{Edges: []sdk.Triple{{Head: head}}, Weight: weight}
	}
	got := joinEvidence([]sdk.Evidence{
		{Column: "near", Count: 9, Paths: []sdk.Path{path(1, 1), path(2, 0.75), path(3, 0.5)}},
		{Column: "near", Count: 9, Paths: []sdk.Path{path(2, 1), path(4, 0.5), path(5, 0.25)}},
	}, 2)
	want := sdk.Evidence{Column: "near", Count: 9, Paths: []sdk.Path{path(2, 0.875), path(1, 0.625)}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}
