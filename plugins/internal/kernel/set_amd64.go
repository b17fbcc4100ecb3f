//go:build !noasm

package kernel

import "golang.org/x/sys/cpu"

// accelerated lists the sets that this processor runs, the fastest first.
func accelerated() []set {
	switch x := cpu.X86; {
	case !x.HasAVX2 || !x.HasFMA:
		return nil
	case x.HasAVX512F && x.HasAVX512DQ && x.HasAVX512VL:
		return []set{avx512, avx2}
	default:
		return []set{avx2}
	}
}

var avx2 = set{
	name: "avx2",
	dot:  dotAVX2, sum: sumAVX2, max: maxAVX2,
	axpy: axpyAVX2, scale: scaleAVX2,
	add: addAVX2, sub: subAVX2, mul: mulAVX2, mulAdd: mulAddAVX2,
	expSum: expSumAVX2, sigmoid: sigmoidAVX2, tanh: tanhAVX2,
	adagrad: adagradAVX2, adam: adamAVX2,
	absDistance: absDistanceAVX2, squaredDistance: squaredDistanceAVX2, modulusDistance: modulusDistanceAVX2,
	absGrad: absGradAVX2, squaredGrad: squaredGradAVX2, modulusGrad: modulusGradAVX2,
	cubes: cubesAVX2, modulusCubes: modulusCubesAVX2, complexMulAdd: complexMulAddAVX2,
	rowDots: rowDotsAVX2, columnMoments: columnMomentsAVX2, gramRows: gramRowsAVX2, expNegative: expNegativeAVX2,
	choose: chooseAVX2, chooseLanes: 8, gather: gatherAVX2,
	updateDot: updateDotAVX2, rotate: rotateAVX2, laneDots: laneDotsAVX2,
	messages: messageKernels{
		rowProductsAVX2, scatterAVX2, sendAVX2, sendBackAVX2,
		joinAVX2, joinBackAVX2, activateAVX2, activateBackAVX2,
	},
	tileRows: 4, tileCols: 16, transpose: transposeAVX2,
	strips:  [terms]stripKernel{productsAVX2, absolutesAVX2, squaresAVX2, weightedSquaresAVX2},
	rounded: roundedAVX2, count: countAVX2,
}

var avx512 = set{
	name: "avx512",
	dot:  dotAVX512, sum: sumAVX512, max: maxAVX512,
	axpy: axpyAVX512, scale: scaleAVX512,
	add: addAVX512, sub: subAVX512, mul: mulAVX512, mulAdd: mulAddAVX512,
	expSum: expSumAVX512, sigmoid: sigmoidAVX512, tanh: tanhAVX512,
	adagrad: adagradAVX512, adam: adamAVX512,
	absDistance: absDistanceAVX512, squaredDistance: squaredDistanceAVX512, modulusDistance: modulusDistanceAVX512,
	absGrad: absGradAVX512, squaredGrad: squaredGradAVX512, modulusGrad: modulusGradAVX512,
	cubes: cubesAVX512, modulusCubes: modulusCubesAVX512, complexMulAdd: complexMulAddAVX512,
	rowDots: rowDotsAVX512, columnMoments: columnMomentsAVX512, gramRows: gramRowsAVX512,
	expNegative: expNegativeAVX512,
	choose:      chooseAVX512, chooseLanes: 16, gather: gatherAVX512,
	updateDot: updateDotAVX512, rotate: rotateAVX512, laneDots: laneDotsAVX512,
	messages: messageKernels{
		rowProductsAVX512, scatterAVX512, sendAVX512, sendBackAVX512,
		joinAVX512, joinBackAVX512, activateAVX512, activateBackAVX512,
	},
	tileRows: 8, tileCols: 32, transpose: transposeAVX2,
	strips:  [terms]stripKernel{productsAVX512, absolutesAVX512, squaresAVX512, weightedSquaresAVX512},
	rounded: roundedIfVNNI(), count: countAVX512,
}

func roundedIfVNNI() stripKernel {
	if cpu.X86.HasAVX512VNNI {
		return roundedVNNIAVX512
	}
	return nil
}
