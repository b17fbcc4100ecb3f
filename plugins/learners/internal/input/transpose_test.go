package input_test

import (
	"reflect"
	"testing"

	"github.com/linklab/linklab/plugins/learners/internal/input"
	"github.com/linklab/linklab/plugins/learners/internal/learnertest"
	"github.com/linklab/linklab/plugins/sdk"
)

func TestTransposeEqualsThatOfOneThread(t *testing.T) {
	m := learnertest.Slice(sdk.Features{learnertest.Sparse(1, 1000, 500, 0.5)}, 7, 1000)[0].Sparse
	if !reflect.DeepEqual(input.Transpose(m, 3), m.Transpose()) {
		t.Error("the transposes differ")
	}
}
