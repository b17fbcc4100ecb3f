package kernel

// A complex vector holds its real parts, then its imaginary parts.

// AbsDistance is Σ |a − b|.
func AbsDistance(a, b []float32) float32 { return active.absDistance(a, b[:len(a)]) }

// SquaredDistance is Σ (a − b)².
func SquaredDistance(a, b []float32) float32 { return active.squaredDistance(a, b[:len(a)]) }

// ModulusDistance is Σ |a − b| for complex vectors.
func ModulusDistance(a, b []float32) float32 { return active.modulusDistance(a, b[:len(a)]) }

// AbsGrad adds to da and db the gradient of weight·[AbsDistance](a, b).
func AbsGrad(da, db, a, b []float32, weight float32) {
	active.absGrad(da, db[:len(da)], a[:len(da)], b[:len(da)], weight)
}

// SquaredGrad adds to da and db the gradient of weight·[SquaredDistance](a, b).
func SquaredGrad(da, db, a, b []float32, weight float32) {
	active.squaredGrad(da, db[:len(da)], a[:len(da)], b[:len(da)], weight)
}

// ModulusGrad adds to da and db the gradient of weight·[ModulusDistance](a, b).
func ModulusGrad(da, db, a, b []float32, weight float32) {
	active.modulusGrad(da, db[:len(da)], a[:len(da)], b[:len(da)], weight)
}

// Cubes is weight·Σ |x|³, and adds its gradient to grad.
func Cubes(grad, x []float32, weight float32) float32 {
	return weight * active.cubes(grad, x[:len(grad)], weight)
}

// ModulusCubes is [Cubes] for complex vectors.
func ModulusCubes(grad, x []float32, weight float32) float32 {
	return weight * active.modulusCubes(grad, x[:len(grad)], weight)
}

// ComplexMulAdd is dst += a·b for complex vectors, with the conjugate of b if that is asked for.
func ComplexMulAdd(dst, a, b []float32, conjugate bool) {
	sign := float32(1)
	if conjugate {
		sign = -1
	}
	active.complexMulAdd(dst, a[:len(dst)], b[:len(dst)], sign)
}
