package progress

import (
	"slices"
	"testing"
	"time"

	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/plugins/sdk"
)

func TestTimeLeftFollowsProgressAndThenFinishedStages(t *testing.T) {
	now := time.Unix(0, 0)
	b := newBoard(func() time.Time { return now })
	jobs := []*runner.Job{
		{Order: 0, Group: "fit", Label: "fit\x1b[2J"}, {Order: 1, Group: "fit"}, {Order: 2, Group: "fit"},
	}
	b.Expected(jobs)
	b.Started(jobs[0])
	now = now.Add(10 * time.Second)
	b.Reported(jobs[0], sdk.Event{Done: 1, Total: 4, Point: &sdk.Point{Name: "loss", Value: 0.5}})
	if s := b.snapshot(); s.Summary != "0/3 stages, about 1m50s left" ||
		!slices.Equal(s.Details, []string{`fit\x1b[2J 25%  loss 0.5`}) {
		t.Errorf("while the first runs: %+v", s)
	}
	now = now.Add(20 * time.Second)
	b.end(jobs[0])
	if s := b.snapshot(); s.Summary != "1/3 stages, about 1m0s left" {
		t.Errorf("after the first: %+v", s)
	}
}
