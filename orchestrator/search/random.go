package search

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
)

// Random draws distinct points: as many as there are trials, or all that there are.
const Random = "random"

type random struct {
	blind
	space Space
	// streams has one for each axis, from the seed and the axis's name alone, so that all methods get the same draws.
	streams []*rand.Rand
	tried   map[string]bool
	wanted  int
	// attempts is how many draws are left. They end a search whose last points are too unlikely.
	attempts int
}

func newRandom(space Space, options Options) Strategy {
	const attemptsPerPoint = 20
	r := &random{space: space, tried: map[string]bool{}}
	r.wanted = int(min(float64(options.Trials), space.Size()))
	r.attempts = attemptsPerPoint * (r.wanted + 10)
	for _, axis := range space {
		r.streams = append(r.streams, streamOf(options.Seed, axis.Name))
	}
	return r
}

func (r *random) Ask() (Point, bool) {
	for len(r.tried) < r.wanted && r.attempts > 0 {
		r.attempts--
		point := make(Point, len(r.space))
		for i, axis := range r.space {
			if axis.Range == nil {
				point[i] = float64(r.streams[i].IntN(axis.Choices))
			} else {
				point[i] = axis.at(r.streams[i].Float64())
			}
		}
		if !r.tried[fmt.Sprint(point)] {
			r.tried[fmt.Sprint(point)] = true
			return point, true
		}
	}
	return nil, false
}

func streamOf(seed int64, name string) *rand.Rand {
	return rand.New(rand.NewChaCha8(sha256.Sum256(fmt.Append(nil, seed, " ", name))))
}
