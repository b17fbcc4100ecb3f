package convert

import (
	"reflect"
	"testing"
)

type (
	kind string
	leaf struct{ Kind kind }
	tree struct {
		One, None *leaf
		List      []leaf
		Empty     []leaf
		ByName    map[string]leaf
	}
	storedLeaf struct{ Kind string }
	storedTree struct {
		One, None *storedLeaf
		List      []storedLeaf
		Empty     []storedLeaf
		ByName    map[string]storedLeaf
	}
)

func TestToKeepsValuesAndTellsNilFromEmpty(t *testing.T) {
	got := To[storedTree](tree{&leaf{"a"}, nil, []leaf{{"b"}}, []leaf{}, map[string]leaf{"x": {"c"}}})
	want := storedTree{&storedLeaf{"a"}, nil, []storedLeaf{{"b"}}, []storedLeaf{}, map[string]storedLeaf{"x": {"c"}}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestToRefusesOtherFields(t *testing.T) {
	for _, from := range []any{struct{}{}, struct{ Sort kind }{}, struct{ Kind, More kind }{}, struct{ Kind int }{}} {
		func() {
			defer func() {
				if recover() == nil {
					t.Errorf("%T was converted", from)
				}
			}()
			To[storedLeaf](from)
		}()
	}
}
