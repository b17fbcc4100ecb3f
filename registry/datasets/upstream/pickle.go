package upstream

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/nlpodyssey/gopickle/pickle"
	"github.com/nlpodyssey/gopickle/types"

	"github.com/linklab/linklab/registry/datasets/matrix"
	"github.com/linklab/linklab/registry/datasets/table"
)

var errPickle = errors.New("the pickle does not hold what it should")

// object stands in for each class and instance of a pickle, so that nothing of it runs.
type object struct{ arguments, state []any }

func (*object) Call(arguments ...any) (any, error) { return &object{arguments: arguments}, nil }

func (o *object) PySetState(state any) error {
	o.state = items(state)
	return nil
}

// unpickle gives the items of a pickled list or tuple.
func unpickle(file table.File) ([]any, error) {
	u := pickle.NewUnpickler(bytes.NewReader(file.Data))
	u.FindClass = func(string, string) (any, error) { return &object{}, nil }
	value, err := u.Load()
	if err == nil && len(items(value)) == 0 {
		err = errPickle
	}
	return items(value), err
}

func items(value any) []any {
	switch value := value.(type) {
	case *types.List:
		return *value
	case *types.Tuple:
		return *value
	}
	return nil
}

// arrayValues reads a pickled NumPy array, whose state is a version, a shape, a dtype, an order and the bytes.
func arrayValues(value any) ([]float64, error) {
	array, isObject := value.(*object)
	if !isObject || len(array.state) != 5 || array.state[3] != false {
		return nil, errPickle
	}
	dtype, isObject := array.state[2].(*object)
	body, isBytes := array.state[4].([]byte)
	if !isObject || !isBytes || len(dtype.arguments) == 0 || len(dtype.state) < 2 {
		return nil, errPickle
	}
	return matrix.Decode(fmt.Sprintf("%v%v", dtype.state[1], dtype.arguments[0]), body)
}
