package metrics

import "math"

// point is a number of rows at one x, and how many of them are positive.
type point struct{ x, weight, hits float64 }

// mergePoints merges neighbours among points that fall in x, so that a fit costs the same for any number
// of rows. It overwrites points.
func mergePoints(points []point) []point {
	const bins = 200
	width := (points[0].x - points[len(points)-1].x) / bins
	merged := points[:0]
	for i := 0; i < len(points); {
		var sum point
		for start := points[i].x; i < len(points) && !(start-points[i].x > width); i++ {
			p := points[i]
			sum = point{sum.x + p.weight*p.x, sum.weight + p.weight, sum.hits + p.hits}
		}
		sum.x /= sum.weight
		merged = append(merged, sum)
	}
	return merged
}

// fitSigmoid maximises the likelihood of sigmoid(slope·x + intercept) by damped Newton steps.
// The slope is at least leastSlope.
func fitSigmoid(points []point) (slope, intercept float64) {
	var total point
	for _, p := range points {
		total = point{total.x + p.weight*p.x, total.weight + p.weight, total.hits + p.hits}
	}
	prior := math.Log(total.hits / (total.weight - total.hits))
	const mostSteps, tolerance = 100, 1e-7
	intercept = prior
	at := likelihoodAt(points, slope, intercept)
	for step, size := 0, 1.0; step < mostSteps; step++ {
		bySlope, byIntercept, gain := at.newtonStep()
		if gain < tolerance*total.weight {
			break
		}
		next := likelihoodAt(points, slope+size*bySlope, intercept+size*byIntercept)
		if !(next.loss < at.loss) {
			size /= 2
			continue
		}
		slope, intercept, at, size = slope+size*bySlope, intercept+size*byIntercept, next, 1
	}
	if slope < leastSlope {
		return leastSlope, prior - leastSlope*total.x/total.weight
	}
	return slope, intercept
}

// likelihood is the log loss with its derivatives by slope (x) and intercept (1).
type likelihood struct{ loss, gx, g1, hxx, hx1, h11 float64 }

func likelihoodAt(points []point, slope, intercept float64) likelihood {
	const ridge = 1e-9 // keeps the step finite if all points share one x
	l := likelihood{hxx: ridge, h11: ridge}
	for _, p := range points {
		z := slope*p.x + intercept
		q := sigmoid(z)
		l.loss += p.weight*(max(z, 0)-math.Log(max(q, 1-q))) - p.hits*z
		residual, curvature := p.weight*q-p.hits, p.weight*q*(1-q)
		l.gx += residual * p.x
		l.g1 += residual
		l.hxx += curvature * p.x * p.x
		l.hx1 += curvature * p.x
		l.h11 += curvature
	}
	return l
}

// newtonStep also gives the fall in loss that the step promises, times two.
func (l likelihood) newtonStep() (bySlope, byIntercept, gain float64) {
	determinant := l.hxx*l.h11 - l.hx1*l.hx1
	bySlope = (l.hx1*l.g1 - l.h11*l.gx) / determinant
	byIntercept = (l.hx1*l.gx - l.hxx*l.g1) / determinant
	return bySlope, byIntercept, -(bySlope*l.gx + byIntercept*l.g1)
}
