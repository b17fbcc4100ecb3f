package parallel

import (
	"context"
	"errors"
	"math"
	"sync/atomic"
	"testing"
)

func TestTeamDoesEachItemOnce(t *testing.T) {
	for _, threads := range []int{0, 1, 2, 7} {
		team := NewTeam(threads)
		busy := make([]atomic.Bool, team.Size())
		for n := range 200 {
			visits := make([]int, n)
			err := team.Chunks(t.Context(), n, 3, func(worker, from, to int) {
				if busy[worker].Swap(true) {
					t.Errorf("worker %d runs twice at once", worker)
				}
				defer busy[worker].Store(false)
				for i := from; i < to; i++ {
					visits[i]++
				}
			})
			for i, count := range visits {
				if count != 1 || err != nil {
					t.Fatalf("%d threads: item %d of %d was done %d times, error %v", threads, i, n, count, err)
				}
			}
		}
		team.Close()
	}
}

func TestCancellingSkipsTheRest(t *testing.T) {
	for _, threads := range []int{1, 3} {
		ctx, cancel := context.WithCancel(t.Context())
		var done atomic.Int64
		err := For(ctx, threads, 1000, func(_, _ int) { cancel(); done.Add(1) })
		if !errors.Is(err, context.Canceled) || done.Load() > int64(threads) {
			t.Errorf("%d threads did %d items, error %v", threads, done.Load(), err)
		}
	}
}

func TestStreamsOfNeighbouringItemsAreUnrelated(t *testing.T) {
	const side, n = 100, 100 * 100 * 4
	seen := map[uint64]bool{}
	var sum, squares, low float64
	for i := range n {
		r := Stream(uint64(i%4), i/4%side, i/4/side)
		seen[r.Uint64()] = true
		x := float64(r.Normal())
		sum, squares, low = sum+x, squares+x*x, low+float64(r.IntN(3))
	}
	if len(seen) != n || math.Abs(sum/n) > 0.02 || math.Abs(squares/n-1) > 0.03 || math.Abs(low/n-1) > 0.02 {
		t.Errorf("%d distinct starts, mean %v, variance %v, mean of 0 to 2 %v", len(seen), sum/n, squares/n, low/n)
	}
}
