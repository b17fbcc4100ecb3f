//go:build !noasm

package kernel

func (s *SkipGram) fused(inputs []int32) {
	switch active.name {
	case avx512.name:
		skipGramAVX512(&s.Rows[0], s.Width, inputs, &s.outputs, &s.labels, &s.rates, &s.steps[0][0])
	case avx2.name:
		skipGramAVX2(&s.Rows[0], s.Width, inputs, &s.outputs, &s.labels, &s.rates, &s.steps[0][0])
	default:
		s.unfused(inputs)
	}
}
