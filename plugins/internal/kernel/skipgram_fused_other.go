//go:build noasm || !amd64

package kernel

func (s *SkipGram) fused(inputs []int32) { s.unfused(inputs) }
