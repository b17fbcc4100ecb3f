package nodevectors

import (
	"cmp"
	"errors"
	"math"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/npy"
)

// The model's files.
const (
	vectorsFile  = "vectors"
	contextsFile = "contexts"
	scalesSuffix = "_inverse_lengths"
)

// Save ends the Fit of a method under which linked nodes are alike: a pair scores the cosine of its
// vectors. A node without edges should have zeros, which score 0 with any other.
func Save(model *sdk.Model, vectors sdk.Matrix) error { return write(model, vectorsFile, vectors) }

// SaveWithContexts ends the Fit of a method under which nodes with the same neighbours are alike.
// A drug then never resembles its target, so a pair scores the cosine of one node's vector with
// the other's context, averaged over both ways.
func SaveWithContexts(model *sdk.Model, vectors, contexts sdk.Matrix) error {
	return cmp.Or(Save(model, vectors), write(model, contextsFile, contexts))
}

func write(model *sdk.Model, name string, vectors sdk.Matrix) error {
	scales, err := InverseLengths(vectors)
	if err != nil {
		return err
	}
	vectors.Write(model.Dir, name)
	npy.Write(model.Dir, name+scalesSuffix, scales)
	return nil
}

// InverseLengths is what scales each vector to unit length, or 0 for a vector of zeros. It fails
// if training has diverged.
func InverseLengths(vectors sdk.Matrix) ([]float32, error) {
	// No stable training comes near this squared length.
	const diverged = 1e6
	scales := make([]float32, vectors.Rows)
	for node := range scales {
		switch square := float64(kernel.Dot(vectors.Row(node), vectors.Row(node))); {
		case !(square < diverged):
			return nil, errors.New("training diverged; lower `lr`")
		case square > 0:
			scales[node] = float32(1 / math.Sqrt(square))
		}
	}
	return scales, nil
}

// Centre takes from the vectors of some nodes their mean.
func Centre(vectors sdk.Matrix, nodes []int32) {
	sums, mean := make([]float64, vectors.Cols), make([]float32, vectors.Cols)
	for _, node := range nodes {
		for k, x := range vectors.Row(int(node)) {
			sums[k] += float64(x)
		}
	}
	for k, sum := range sums {
		mean[k] = float32(sum / float64(len(nodes)))
	}
	for _, node := range nodes {
		kernel.Sub(vectors.Row(int(node)), vectors.Row(int(node)), mean)
	}
}

// table is vectors with their inverse lengths.
type table struct {
	sdk.Matrix
	scales []float32
}

type model struct {
	vectors table
	// sides lists the tables, of a pair's one node and of its other, whose cosines the score averages.
	sides [][2]table
}

func load(files *sdk.Model) (model, error) {
	read := func(name string) table {
		return table{sdk.ReadMatrix(files.Dir, name), npy.Read[float32](files.Dir, name+scalesSuffix)}
	}
	return sdk.Once(&files.Memo, func() (model, error) {
		vectors := read(vectorsFile)
		if !files.Has(contextsFile) {
			return model{vectors, [][2]table{{vectors, vectors}}}, files.Err()
		}
		contexts := read(contextsFile)
		return model{vectors, [][2]table{{vectors, contexts}, {contexts, vectors}}}, files.Err()
	})
}
