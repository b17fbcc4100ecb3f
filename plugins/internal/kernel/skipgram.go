package kernel

import (
	"fmt"
	"math"
	"slices"
)

//go:generate go run -C gen . -kernels skipgram -pkg kernel -out ../skipgram_amd64.s -stubs ../skipgram_amd64.go

const (
	// SkipGramAlign divides the width of a [SkipGram]'s rows. Padding that starts at 0 stays 0.
	SkipGramAlign = 16
	// A batch moves at once, so a larger one could overshoot.
	skipGramBatch = 20
	skipGramGroup = 6
)

// SkipGram takes steps of skip-gram with negative sampling on the rows of one table.
type SkipGram struct {
	Rows  []float32
	Width int

	outputs       [skipGramGroup]int32
	labels, rates [8]float32
	steps         [skipGramBatch][8]float32
	changes       []float32
}

// Step climbs, for each input row x, ln σ(x·o) for the first output row o and ln σ(−x·o) for each
// other one. An output that repeats the first is passed over. No row may be both input and output.
func (s *SkipGram) Step(inputs, outputs []int32, rate float32) {
	s.check(inputs)
	s.check(outputs)
	for from := 0; from < len(outputs); from += skipGramGroup {
		for i := range s.outputs {
			s.outputs[i], s.rates[i] = outputs[0], 0
			if at := from + i; at == 0 || at < len(outputs) && outputs[at] != outputs[0] {
				s.outputs[i], s.rates[i] = outputs[at], rate
			}
		}
		s.labels[0] = 0
		if from == 0 {
			s.labels[0] = 1
		}
		for batch := range slices.Chunk(inputs, skipGramBatch) {
			s.fused(batch)
		}
	}
}

// check stands in for the bounds checks that the assembly lacks.
func (s *SkipGram) check(rows []int32) {
	for _, row := range rows {
		if row < 0 || (int(row)+1)*s.Width > len(s.Rows) || s.Width%SkipGramAlign != 0 || s.Width <= 0 {
			panic(fmt.Sprintf("kernel: row %d of width %d in a table of %d", row, s.Width, len(s.Rows)))
		}
	}
}

func (s *SkipGram) row(i int32) []float32 { return s.Rows[int(i)*s.Width:][:s.Width] }

// unfused is one batch against one group of outputs, made of vector kernels.
func (s *SkipGram) unfused(inputs []int32) {
	for i, input := range inputs {
		for k, output := range s.outputs {
			sigmoid := 1 / (1 + math.Exp(-float64(Dot(s.row(input), s.row(output)))))
			s.steps[i][k] = s.rates[k] * (s.labels[k] - float32(sigmoid))
		}
	}
	s.changes = append(s.changes[:0], make([]float32, skipGramGroup*s.Width)...)
	change := func(k int) []float32 { return s.changes[k*s.Width:][:s.Width] }
	for i, input := range inputs {
		for k := range s.outputs {
			Axpy(change(k), s.steps[i][k], s.row(input))
		}
		for k, output := range s.outputs {
			Axpy(s.row(input), s.steps[i][k], s.row(output))
		}
	}
	for k, output := range s.outputs {
		Add(s.row(output), s.row(output), change(k))
	}
}
