package kernel

// The loops of eigendecompositions and banded systems.

//go:generate go run -C gen . -kernels symmetric -pkg kernel -out ../symmetric_amd64.s -stubs ../symmetric_amd64.go

// Lanes is the number of columns of the tables that [Rotate] and [LaneDots] take.
const Lanes = 32

// UpdateDot is row += alpha·x + beta·y, and then returns Σ row·z.
func UpdateDot(row []float32, alpha float32, x []float32, beta float32, y, z []float32) float32 {
	return active.updateDot(row, alpha, x[:len(row)], beta, y[:len(row)], z[:len(row)])
}

// Rotate applies plane rotations, each a cosine c and a sine s, to a table's rows in turn. Rotation k replaces the
// rows x and y, which are k and k + 1, by c·x + s·y and c·y − s·x.
func Rotate(rows, rotations []float32) { active.rotate(rows[:(len(rotations)/2+1)*Lanes], rotations) }

// LaneDots is dst[j] = start + Σₖ a[k,j]·b[k,j]. The rows of a follow each other, and those of b are step apart.
func LaneDots(dst []float32, start float32, a, b []float32, step int) {
	if rows := len(a) / Lanes; rows > 0 {
		b = b[:(rows-1)*step+Lanes]
	}
	active.laneDots(dst[:Lanes], start, a, b, step)
}

func updateDotGo(row []float32, alpha float32, x []float32, beta float32, y, z []float32) float32 {
	axpyGo(row, alpha, x)
	axpyGo(row, beta, y)
	return dotGo(row, z)
}

func rotateGo(rows, rotations []float32) {
	for k := range len(rotations) / 2 {
		c, s := rotations[2*k], rotations[2*k+1]
		x, y := rows[k*Lanes:][:Lanes], rows[(k+1)*Lanes:][:Lanes]
		for j := range x {
			x[j], y[j] = c*x[j]+s*y[j], c*y[j]-s*x[j]
		}
	}
}

func laneDotsGo(dst []float32, start float32, a, b []float32, step int) {
	for j := range dst {
		dst[j] = start
	}
	for k := range len(a) / Lanes {
		mulAddGo(dst, a[k*Lanes:][:Lanes], b[k*step:][:Lanes])
	}
}
