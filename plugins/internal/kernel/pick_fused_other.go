//go:build !amd64 || noasm

package kernel

var pickDots, pickSum = pickDotsUnfused, pickSumUnfused
