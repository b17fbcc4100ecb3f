package search

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"
)

const (
	// leastWidth, divided by the root of the number of trials, is a kernel's width where the good trials agree.
	leastWidth = 0.6
	// spreadShare of the good trials' distance from the best one adds to that.
	spreadShare = 0.5
	// stepShare of the step between two choices or whole numbers is the least width, so that neighbours are tried.
	stepShare = 0.4
	// uniformWeight is that of the uniform component, beside 1 for the best trial.
	uniformWeight = 0.5
)

// density is a mixture with a component for each of some points, and a uniform one. It is a density of shares: each
// axis runs from 0 to 1.
type density struct {
	space Space
	// components has a kernel for each axis, and weights sum to 1.
	components [][]kernel
	weights    []float64
}

// kernel is a normal distribution that is cut to the axis or, for choices without an order, a preference for one.
// Around an unset value it is uniform, so an axis is modelled only from the trials that had it.
type kernel struct {
	center float64
	// width is the standard deviation, or the chance of a choice at random.
	width float64
	// below and within are the normal distribution's mass below 0, and from 0 to 1.
	below, within float64
	logScale      float64
}

// newDensities models the good points, of which the better weigh more, and the bad ones.
func newDensities(space Space, good, bad []Point) (likely, unlikely density) {
	widths := widthsOf(space, good, len(good)+len(bad))
	likely = newDensity(space, good, widths, func(place int) float64 {
		return float64(len(good)-place) / float64(len(good))
	})
	return likely, newDensity(space, bad, widths, func(int) float64 { return 1 })
}

// widthsOf narrows the kernels as the trials grow in number, and on each axis as the good ones agree.
func widthsOf(space Space, good []Point, trials int) []float64 {
	widths := make([]float64, len(space))
	for i, axis := range space {
		if !axis.ordered() {
			widths[i] = 1 / float64(len(good)+1)
			continue
		}
		var sum, count float64
		best := axis.share(good[0][i])
		for _, point := range good[1:] {
			if gap := axis.share(point[i]) - best; !math.IsNaN(gap) {
				sum += gap * gap
				count++
			}
		}
		least := leastWidth / math.Sqrt(float64(trials))
		widths[i] = max(math.Hypot(spreadShare*math.Sqrt(sum/max(count, 1)), least), stepShare/axis.Size())
	}
	return widths
}

func newDensity(space Space, points []Point, widths []float64, weight func(place int) float64) density {
	d := density{space: space}
	add := func(shares []float64, weight float64) {
		component := make([]kernel, len(space))
		for i, center := range shares {
			k := kernel{center: center, width: widths[i], below: distuv.UnitNormal.CDF(-center / widths[i])}
			k.within = distuv.UnitNormal.CDF((1-center)/k.width) - k.below
			k.logScale = math.Log(math.Sqrt(2*math.Pi) * k.width * k.within)
			component[i] = k
		}
		d.components, d.weights = append(d.components, component), append(d.weights, weight)
	}
	for place, point := range points {
		add(space.shares(point), weight(place))
	}
	add(space.Unset(), uniformWeight)
	floats.Scale(1/floats.Sum(d.weights), d.weights)
	return d
}

// draw takes all values of a point from one component.
func (d density) draw(random *rand.Rand) Point {
	c, rest := 0, random.Float64()
	for ; c < len(d.weights)-1 && rest >= d.weights[c]; c++ {
		rest -= d.weights[c]
	}
	return d.space.at(func(axis int) float64 {
		k, u := d.components[c][axis], random.Float64()
		switch {
		case math.IsNaN(k.center):
			return u
		case d.space[axis].ordered():
			return k.center + k.width*distuv.UnitNormal.Quantile(min(k.below+u*k.within, 1))
		case u < k.width:
			return u / k.width
		}
		return k.center
	})
}

// logAt is the logarithm of the density of a point's shares, on the axes that it has.
func (d density) logAt(shares []float64) float64 {
	terms := make([]float64, len(d.components))
	for c, component := range d.components {
		terms[c] = math.Log(d.weights[c])
		for i, share := range shares {
			switch k := component[i]; {
			case math.IsNaN(share) || math.IsNaN(k.center):
			case d.space[i].ordered():
				z := (share - k.center) / k.width
				terms[c] -= z*z/2 + k.logScale
			case share == k.center:
				terms[c] += math.Log(k.width + (1-k.width)*d.space[i].Size())
			default:
				terms[c] += math.Log(k.width)
			}
		}
	}
	return floats.LogSumExp(terms)
}
