//go:build !noasm

package kernel

import "github.com/linklab/linklab/plugins/sdk"

type mixKernel func(mixes, sums, queries, keys *float32, depth, mixed, count int)

var (
	mixAVX2   = [activations]mixKernel{expMixAVX2, sigmoidMixAVX2}
	mixAVX512 = [activations]mixKernel{expMixAVX512, sigmoidMixAVX512}
)

func mix(f activation, mixes, queries View, keys sdk.Matrix) {
	depth, mixed := keys.Cols-1, mixes.Rows-1
	_, sums := keys.Row(keys.Rows-1), mixes.Row(mixed) // the assembly checks no bounds
	switch active.name {
	case "avx512":
		mixAVX512[f](&mixes.Data[0], &sums[0], &queries.Data[0], &keys.Data[0], depth, mixed, keys.Rows)
	case "avx2":
		for _, half := range []int{0, MixQueries / 2} {
			mixAVX2[f](&mixes.Data[half], &sums[half], &queries.Data[half], &keys.Data[0], depth, mixed, keys.Rows)
		}
	default:
		mixUnfused(f, mixes, queries, keys)
	}
}

func addGumbel(dst []float32, start, salt uint32) {
	switch active.name {
	case "avx512":
		addGumbelAVX512(dst, start, salt)
	case "avx2":
		addGumbelAVX2(dst, start, salt)
	default:
		addGumbelGo(dst, start, salt)
	}
}
