package graph

import (
	"slices"
	"testing"
)

func TestLabelledIsASortedSet(t *testing.T) {
	a, b, c := Triple{5, 0, 1}, Triple{0, 1, 2}, Triple{0, 1, 3}
	positives := []Triple{c, a, c}
	examples := Labelled(positives, []Triple{b, a})
	if !slices.Equal(examples.Unpack(), []Triple{a, b, c}) || !slices.Equal(examples.Labels, []uint8{1, 0, 1}) {
		t.Errorf("got %v", examples)
	}
	if got := examples.Positives(); !got.Contains(a) || got.Contains(b) || !got.Contains(c) {
		t.Errorf("the positives are %v", got)
	}
	if !slices.Equal(positives, []Triple{c, a, c}) {
		t.Errorf("the input became %v", positives)
	}
}

func TestUnionIsASortedSet(t *testing.T) {
	a, b, c := Triple{5, 0, 1}, Triple{0, 1, 2}, Triple{0, 1, 3}
	if got := Union(TriplesOf(c, a), Triples{}, TriplesOf(b, c)).Unpack(); !slices.Equal(got, []Triple{a, b, c}) {
		t.Errorf("got %v", got)
	}
}
