//go:build !noasm

package kernel

import "github.com/linklab/linklab/plugins/sdk"

func mix(mixes, queries View, keys sdk.Matrix) {
	depth, mixed := keys.Cols-1, mixes.Rows-1
	_, sums := keys.Row(keys.Rows-1), mixes.Row(mixed) // the assembly checks no bounds
	switch active.name {
	case "avx512":
		expMixAVX512(&mixes.Data[0], &sums[0], &queries.Data[0], &keys.Data[0], depth, mixed, keys.Rows)
	case "avx2":
		for _, half := range []int{0, MixQueries / 2} {
			expMixAVX2(&mixes.Data[half], &sums[half], &queries.Data[half], &keys.Data[0], depth, mixed, keys.Rows)
		}
	default:
		mixUnfused(mixes, queries, keys)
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
