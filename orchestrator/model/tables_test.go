package model

import (
	"slices"
	"testing"

	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/npy"
)

func TestANewTableKeepsTheCategoriesOfTheOld(t *testing.T) {
	// table has one row, with the values 1, 2 and so on.
	table := func(columns []string) *sdk.Table {
		a := &sdk.Attributes{Columns: npy.StringsOf(columns...), Matrix: sdk.NewMatrix(1, len(columns))}
		for j := range a.Data {
			a.Data[j] = float32(j + 1)
		}
		return &sdk.Table{Nodes: []int32{0}, Attributes: a}
	}
	for name, c := range map[string]struct {
		old, given []string
		want       []float32
	}{
		"another spelling":     {[]string{"c=gpcr", "c=ion"}, []string{"c=Ion", "c=GPCR"}, []float32{2, 1}},
		"an absent category":   {[]string{"c=gpcr", "c=ion"}, []string{"c=ion", "c=new"}, []float32{0, 1}},
		"spellings kept apart": {[]string{"c=CO", "c=Co"}, []string{"c=Co"}, []float32{0, 1}},
		"another column's":     {[]string{"a=x", "b=y"}, []string{"a=Y", "b=X"}, []float32{0, 0}},
	} {
		got, err := withColumnsOf(table(c.old), table(c.given))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if !slices.Equal(got.Attributes.Data, c.want) {
			t.Errorf("%s: got %v, want %v", name, got.Attributes.Data, c.want)
		}
	}
}
