package kernel

import (
	"fmt"
	"math"

	"github.com/linklab/linklab/plugins/sdk"
)

//go:generate go run -C gen . -kernels softmax -pkg kernel -out ../softmax_amd64.s -stubs ../softmax_amd64.go

const (
	// MixQueries is the number of queries that [ExpMix] takes in one sweep over the keys.
	MixQueries = 32
	// MixReach bounds a weight of [ExpMix] to between 2^−MixReach and 2^MixReach.
	MixReach = 64
	mixKeys  = 8
)

// ExpMix is the heart of a softmax over low-rank logits, without the logits in memory.
//
// The last column of queries and of keys is a bias, and the others are a vector. A query gives each
// key the weight e^(the product of their vectors + both biases). Its row of dst gets the weighted
// sum of the keys' vectors, then the sum of the weights. A dst of one column gets the latter alone.
func ExpMix(dst, queries, keys sdk.Matrix) { mixAll(exponential, dst, queries, keys) }

// SigmoidMix is as [ExpMix], with the sigmoid of a logit as its weight.
func SigmoidMix(dst, queries, keys sdk.Matrix) { mixAll(sigmoid, dst, queries, keys) }

// An activation turns a logit into a weight.
type activation int

const (
	exponential activation = iota
	sigmoid
	activations
)

func mixAll(f activation, dst, queries, keys sdk.Matrix) {
	width := queries.Cols
	if width < 2 || keys.Cols != width || dst.Rows != queries.Rows || dst.Cols != width && dst.Cols != 1 {
		panic(fmt.Sprintf("kernel: %d×%d queries and keys of %d into %d×%d",
			queries.Rows, width, keys.Cols, dst.Rows, dst.Cols))
	}
	scratch := workspaces.Get().(*workspace)
	defer workspaces.Put(scratch)
	packed := Shape(scratch.packed[:], width, MixQueries)
	mixes := Shape(scratch.packed[len(packed.Data):], dst.Cols, MixQueries)
	whole, rest := keys.Slice(0, keys.Rows/mixKeys*mixKeys), lastKeys(scratch.dst[:], keys)
	for from := 0; from < queries.Rows; from += MixQueries {
		to := min(from+MixQueries, queries.Rows)
		clear(packed.Data)
		clear(mixes.Data)
		Copy(packed, Of(queries.Slice(from, to)).T())
		Scale(packed.Data, math.Log2E, packed.Data)
		for _, part := range []sdk.Matrix{whole, rest} {
			if part.Rows > 0 {
				mix(f, mixes, packed, part)
			}
		}
		Copy(Of(dst.Slice(from, to)), mixes.ColRange(0, to-from).T())
	}
}

// lastKeys copies the keys that fill no tile into scratch, and adds weightless ones that do.
func lastKeys(scratch []float32, keys sdk.Matrix) sdk.Matrix {
	left := keys.Rows % mixKeys
	if left == 0 {
		return sdk.Matrix{}
	}
	tile := sdk.Matrix{Rows: mixKeys, Cols: keys.Cols, Data: scratch[:mixKeys*keys.Cols]}
	clear(tile.Data[copy(tile.Data, keys.Slice(keys.Rows-left, keys.Rows).Data):])
	for i := left; i < mixKeys; i++ {
		tile.Row(i)[keys.Cols-1] = float32(math.Inf(-1))
	}
	return tile
}

// mixUnfused adds to mixes, which like queries has a column for each query. Queries are in powers of 2.
func mixUnfused(f activation, mixes, queries View, keys sdk.Matrix) {
	const keysAtOnce, reach = 64, MixReach * math.Ln2
	depth, mixed := keys.Cols-1, mixes.Rows-1
	weigh := [activations]func(dst, x []float32){Exp, Sigmoid}[f]
	scratch := workspaces.Get().(*workspace)
	defer workspaces.Put(scratch)
	for from := 0; from < keys.Rows; from += keysAtOnce {
		part := Of(keys.Slice(from, min(from+keysAtOnce, keys.Rows)))
		weights := Shape(scratch.dst[:], part.Rows, MixQueries)
		Gemm(weights, part.ColRange(0, depth), queries.RowRange(0, depth))
		for key := range part.Rows {
			row, keyBias := weights.Row(key), part.At(key, depth)
			for i, bias := range queries.Row(depth) {
				row[i] = min(max((row[i]+bias)*math.Ln2+keyBias, -reach), reach)
			}
			weigh(row, row)
			Add(mixes.Row(mixed), mixes.Row(mixed), row)
		}
		GemmAdd(mixes.RowRange(0, mixed), part.ColRange(0, mixed).T(), weights)
	}
}

// AddGumbel adds standard Gumbel noise, which the key decides, to each element. The largest
// element is then a draw from the softmax of dst.
func AddGumbel(dst []float32, key uint64) { addGumbel(dst, uint32(key), uint32(key>>32)) }

func addGumbelGo(dst []float32, start, salt uint32) {
	for i := range dst {
		random := scramble((start+uint32(i))*0x9e3779b1 ^ salt)
		dst[i] -= float32(math.Log(-math.Log((float64(random>>9) + 0.5) / (1 << 23))))
	}
}

// scramble is the finalizer of MurmurHash3.
func scramble(x uint32) uint32 {
	x = (x ^ x>>16) * 0x85ebca6b
	x = (x ^ x>>13) * 0xc2b2ae35
	return x ^ x>>16
}
