package state

import (
	"math"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

type training struct {
	weights []float32
	trees   [][]struct{ value, threshold float64 }
	best    *[2][]int
	unset   []bool
	name    string
	zero    float64
	random  *rand.Rand
}

func start() *training {
	return &training{weights: make([]float32, 3), unset: []bool{true}, zero: 1, random: rand.New(rand.NewPCG(1, 2))}
}

func TestAStateComesBackBitForBitInItsOwnMemory(t *testing.T) {
	path, saved, step := filepath.Join(t.TempDir(), "state"), start(), 7
	saved.weights[1], saved.unset, saved.name, saved.zero = 0.1, nil, "é", math.Copysign(0, -1)
	saved.trees, saved.best = [][]struct{ value, threshold float64 }{{{1, 2}}, {}}, &[2][]int{{4}}
	saved.random.Uint64()
	if err := Write(path, []any{&step, saved, []int32(nil)}); err != nil {
		t.Fatal(err)
	}
	restored, next := start(), 0
	view := restored.weights[1:]
	if err := Read(path, []any{&next, restored, []int32(nil)}); err != nil {
		t.Fatal(err)
	}
	if next != step || !reflect.DeepEqual(restored, saved) || view[0] != 0.1 || !math.Signbit(restored.zero) {
		t.Errorf("restored %d and %+v, want %d and %+v", next, restored, step, saved)
	}
}

func TestWhatCannotBeRestoredIsRefused(t *testing.T) {
	type link struct{ next *link }
	cycle := &link{}
	cycle.next = cycle
	for cause, value := range map[string]any{
		"give a pointer": 3, "cannot hold a map": &map[int]int{}, "refers to itself": cycle,
	} {
		if err := Write(filepath.Join(t.TempDir(), "state"), []any{value}); err == nil ||
			!strings.Contains(err.Error(), cause) {
			t.Errorf("a %T gives %v", value, err)
		}
	}
}

func TestAnotherShapeIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state")
	if err := Write(path, []any{[]int{1, 2}}); err != nil {
		t.Fatal(err)
	}
	for _, other := range [][]any{{make([]int, 3)}, {make([]int8, 2)}, {make([][2]int, 2)}, {}} {
		if err := Read(path, other); err == nil {
			t.Errorf("it was read into %v", other)
		}
	}
}
