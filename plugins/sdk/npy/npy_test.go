package npy

import (
	"os"
	"slices"
	"strings"
	"testing"
)

func TestAnArrayIsMappedOnceUntilItIsWrittenAgain(t *testing.T) {
	d := At(t.TempDir())
	Write(d, "a", []int32{1, 2, 3, 4}, 2, 2)
	first, shape := ReadShaped[int32](d, "a")
	if again := Read[int32](d, "a"); &again[0] != &first[0] || !slices.Equal(shape, []int{2, 2}) {
		t.Errorf("got the shape %v, and mappings at %p and %p", shape, first, again)
	}
	Write(d, "a", []int32{5})
	if second := Read[int32](d, "a"); !slices.Equal(slices.Concat(first, second), []int32{1, 2, 3, 4, 5}) {
		t.Errorf("read %v, then %v", first, second)
	}
	if err := d.Close(); err != nil {
		t.Error(err)
	}
}

func TestShareLinksOnlyAWholeArray(t *testing.T) {
	d := At(t.TempDir())
	defer func() { _ = d.Close() }()
	Write(d, "a", []float32{1, 2})
	mapped := Read[float32](d, "a")
	origin, _ := os.Stat(d.File("a.npy"))
	for name, data := range map[string][]float32{"whole": mapped, "part": mapped[:1], "copy": slices.Clone(mapped)} {
		Share(d, name, data)
		info, _ := os.Stat(d.File(name + ".npy"))
		if got := Read[float32](d, name); !slices.Equal(got, data) || os.SameFile(origin, info) != (name == "whole") {
			t.Errorf("%s: read %v, linked %v", name, got, os.SameFile(origin, info))
		}
	}
}

func TestDamagedArraysAreErrors(t *testing.T) {
	for size, want := range map[int64]string{0: "is empty", 20: "not a whole .npy array", 130: "truncated"} {
		d := At(t.TempDir())
		Write(d, "a", make([]float64, 100))
		d.Fail(os.Truncate(d.File("a.npy"), size))
		Read[float64](d, "a")
		if err := d.Close(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%d bytes: got %v, want %q", size, err, want)
		}
	}
}

func TestPiecesAreStoredAsOneArray(t *testing.T) {
	d := At(t.TempDir())
	defer d.Close()
	WritePieces(d, "a", [][]int32{{1, 2}, nil, {3}})
	if got := Read[int32](d, "a"); !slices.Equal(got, []int32{1, 2, 3}) {
		t.Errorf("got %v (%v)", got, d.Err())
	}
}
