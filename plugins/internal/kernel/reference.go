package kernel

import (
	"math"
	"unsafe"
)

var reference = set{
	name: "go",
	dot:  dotGo, sum: sumGo, max: maxGo,
	axpy: axpyGo, scale: scaleGo,
	add: addGo, sub: subGo, mul: mulGo, mulAdd: mulAddGo,
	expSum: expSumGo, sigmoid: sigmoidGo, tanh: tanhGo,
	adagrad: adagradGo, adam: adamGo,
	absDistance: absDistanceGo, squaredDistance: squaredDistanceGo, modulusDistance: modulusDistanceGo,
	absGrad: absGradGo, squaredGrad: squaredGradGo, modulusGrad: modulusGradGo,
	cubes: cubesGo, modulusCubes: modulusCubesGo, complexMulAdd: complexMulAddGo,
	rowDots: rowDotsGo, columnMoments: columnMomentsGo, gramRows: gramRowsGo, expNegative: expNegativeGo,
	choose: chooseGo, chooseLanes: 1, gather: gatherBy(axpyGo),
	updateDot: updateDotGo, rotate: rotateGo, laneDots: laneDotsGo,
	messages: messagesGo,
	tileRows: goTileRows, tileCols: goTileCols,
	strips: [terms]stripKernel{stripGo(product), stripGo(absolute), stripGo(square), stripGo(weightedSquare)},
	count:  countGo,
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }

func abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }

func modulus(re, im float32) float32 { return sqrt(re*re + im*im + tiny) }

func dotGo(a, b []float32) (sum float32) {
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}

func sumGo(x []float32) (sum float32) {
	for _, v := range x {
		sum += v
	}
	return sum
}

func maxGo(x []float32) float32 {
	top := float32(math.Inf(-1))
	for _, v := range x {
		top = max(top, v)
	}
	return top
}

func axpyGo(dst []float32, alpha float32, x []float32) {
	for i := range dst {
		dst[i] += alpha * x[i]
	}
}

func scaleGo(dst []float32, alpha float32, x []float32) {
	for i := range dst {
		dst[i] = alpha * x[i]
	}
}

func addGo(dst, a, b []float32) {
	for i := range dst {
		dst[i] = a[i] + b[i]
	}
}

func subGo(dst, a, b []float32) {
	for i := range dst {
		dst[i] = a[i] - b[i]
	}
}

func mulGo(dst, a, b []float32) {
	for i := range dst {
		dst[i] = a[i] * b[i]
	}
}

func mulAddGo(dst, a, b []float32) {
	for i := range dst {
		dst[i] += a[i] * b[i]
	}
}

func expSumGo(dst, x []float32, shift, floor float32) (sum float32) {
	for i := range dst {
		if power := x[i] - shift; power < floor {
			dst[i] = 0
		} else {
			dst[i] = float32(math.Exp(float64(power)))
		}
		sum += dst[i]
	}
	return sum
}

func sigmoidGo(dst, x []float32) {
	for i := range dst {
		dst[i] = float32(1 / (1 + math.Exp(-float64(x[i]))))
	}
}

func tanhGo(dst, x []float32) {
	for i := range dst {
		dst[i] = float32(math.Tanh(float64(x[i])))
	}
}

func adagradGo(weights, grad, squares []float32, rate float32) {
	for i := range weights {
		squares[i] += grad[i] * grad[i]
		weights[i] -= rate * grad[i] / sqrt(squares[i]+tiny)
	}
}

func adamGo(weights, grad, mean, squares []float32, rate, beta1, beta2, epsilon float32) {
	for i := range weights {
		mean[i] = beta1*mean[i] + (1-beta1)*grad[i]
		squares[i] = beta2*squares[i] + (1-beta2)*grad[i]*grad[i]
		weights[i] -= rate * mean[i] / (sqrt(squares[i]) + epsilon)
	}
}

func absDistanceGo(a, b []float32) (sum float32) {
	for i := range a {
		sum += abs(a[i] - b[i])
	}
	return sum
}

func squaredDistanceGo(a, b []float32) (sum float32) {
	for i := range a {
		sum += (a[i] - b[i]) * (a[i] - b[i])
	}
	return sum
}

func modulusDistanceGo(a, b []float32) (sum float32) {
	n := len(a) / 2
	for i := range n {
		sum += modulus(a[i]-b[i], a[n+i]-b[n+i])
	}
	return sum
}

func absGradGo(da, db, a, b []float32, weight float32) {
	for i := range da {
		if d := a[i] - b[i]; d != 0 {
			step := math.Float32frombits(math.Float32bits(weight) ^ math.Float32bits(d)&(1<<31))
			da[i] += step
			db[i] -= step
		}
	}
}

func squaredGradGo(da, db, a, b []float32, weight float32) {
	for i := range da {
		step := 2 * weight * (a[i] - b[i])
		da[i] += step
		db[i] -= step
	}
}

func modulusGradGo(da, db, a, b []float32, weight float32) {
	n := len(da) / 2
	for i := range n {
		re, im := a[i]-b[i], a[n+i]-b[n+i]
		factor := weight / modulus(re, im)
		da[i] += factor * re
		db[i] -= factor * re
		da[n+i] += factor * im
		db[n+i] -= factor * im
	}
}

func cubesGo(grad, x []float32, weight float32) (sum float32) {
	for i := range grad {
		grad[i] += 3 * weight * x[i] * abs(x[i])
		sum += x[i] * x[i] * abs(x[i])
	}
	return sum
}

func modulusCubesGo(grad, x []float32, weight float32) (sum float32) {
	n := len(grad) / 2
	for i := range n {
		m := modulus(x[i], x[n+i])
		grad[i] += 3 * weight * m * x[i]
		grad[n+i] += 3 * weight * m * x[n+i]
		sum += m * m * m
	}
	return sum
}

func complexMulAddGo(dst, a, b []float32, sign float32) {
	n := len(dst) / 2
	for i := range n {
		re, im := b[i], sign*b[n+i]
		dst[i], dst[n+i] = dst[i]+a[i]*re-a[n+i]*im, dst[n+i]+a[i]*im+a[n+i]*re
	}
}

const goTileRows, goTileCols = 1, 16

func stripGo(t term) stripKernel {
	return func(dst, a, b, weights *float32, _, _, aStep, bStep, panelStep, depth, panels int, add bool) {
		out, row := unsafe.Slice(dst, panels*goTileCols), unsafe.Slice(a, (depth-1)*aStep+1)
		columns := unsafe.Slice(b, (panels-1)*panelStep+(depth-1)*bStep+goTileCols)
		if !add {
			clear(out)
		}
		for panel := range panels {
			for k, weight := range unsafe.Slice(weights, depth) {
				t.accumulate(out[panel*goTileCols:], row[k*aStep],
					columns[panel*panelStep+k*bStep:][:goTileCols], weight)
			}
		}
	}
}

func (t term) accumulate(totals []float32, a float32, bs []float32, weight float32) {
	switch t {
	case product:
		axpyGo(totals[:len(bs)], a, bs)
	case absolute:
		for j, b := range bs {
			totals[j] += weight * abs(a-b)
		}
	default:
		for j, b := range bs {
			totals[j] += weight * (a - b) * (a - b)
		}
	}
}
