// Package places counts the candidates that score above a sought one. linklab ranks with it, and it is part of the SDK
// so that a score that is made from [block.Vectors] has the bits that the built-in plugins' kernels give.
package places

import (
	"github.com/linklab/linklab/internal/number"
	"github.com/linklab/linklab/plugins/internal/kernel"
)

// Place counts the other candidates that score higher, and those that score the same.
type Place struct{ Better, Tied int }

// Rank gives tied scores their mean rank.
func (p Place) Rank() float64 { return 1 + float64(p.Better) + float64(p.Tied)/2 }

// Among is the place of a score among some others, but for those at the excluded positions.
func Among(scores []float32, excluded []int, score float32) Place {
	atLeast, better := kernel.Count(scores, score, score)
	for _, at := range excluded {
		better -= number.OneIf(scores[at] > score)
		atLeast -= number.OneIf(scores[at] >= score)
	}
	return Place{better, atLeast - better}
}

func (p *Place) add(other Place) { p.Better, p.Tied = p.Better+other.Better, p.Tied+other.Tied }
