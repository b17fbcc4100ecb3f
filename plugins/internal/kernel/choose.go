package kernel

// ChooseStep divides the length that [Choose] takes.
const ChooseStep = 16

// Choose is dst[i] = above[i] where x[i] > threshold, and below[i] elsewhere. Either of the two may
// be a single element, which then stands for all.
func Choose(dst, x []float32, threshold float32, below, above []float32) {
	n := len(dst)
	if n == 0 || n%ChooseStep != 0 || len(below) != 1 && len(below) < n || len(above) != 1 && len(above) < n {
		panic("kernel: the lengths of a choice do not fit")
	}
	active.choose(dst, x[:n], threshold, below, above)
}

// ChooseLanes is the number of elements that [Choose] handles in one step.
func ChooseLanes() int { return active.chooseLanes }

func chooseGo(dst, x []float32, threshold float32, below, above []float32) {
	for i := range dst {
		source := below
		if x[i] > threshold {
			source = above
		}
		dst[i] = source[min(i, len(source)-1)]
	}
}
