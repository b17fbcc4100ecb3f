package app

import (
	"context"
	"runtime"
	"runtime/debug"
	"testing"

	"github.com/linklab/linklab/internal/testkit"
)

func TestAProcessThatOutgrowsItsBudgetIsStopped(t *testing.T) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(-1))
	ctx, stop := context.WithCancelCause(t.Context())
	testkit.Must(t, (&App{Memory: "250MB"}).LimitMemory(ctx, stop))
	held := make([]byte, 250e6)
	runtime.GC()
	<-ctx.Done()
	runtime.KeepAlive(held)
	expectProblem(t, context.Cause(ctx), "more memory here than the budget of 250 MB")
}
