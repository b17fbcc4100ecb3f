package host_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/registry/plugins"
)

func TestCallsTakeTurnsOnDevices(t *testing.T) {
	t.Setenv(plugins.DevicesVariable, "3,5,3")
	f := newFixture(t)
	with := func(gpus int) plugins.Command { return plugins.Command{Args: outside.Args, GPUs: gpus} }
	where := func(ctx context.Context, gpus int) (pid, devices string, err error) {
		printed := ""
		err = f.Score(ctx, with(gpus), f.query("device"), func(e sdk.Event) { printed += e.Output }, nil)
		lines := strings.Split(strings.TrimSpace(printed), "\n")
		pid, devices, _ = strings.Cut(lines[len(lines)-1], " ")
		return pid, devices, err
	}

	holding, release := context.WithCancel(t.Context())
	defer release()
	began, ended := make(chan struct{}), make(chan error)
	go func() {
		ended <- f.Score(holding, with(1), f.query("wait"), func(e sdk.Event) {
			if e.Log != "" {
				close(began)
			}
		}, nil)
	}()
	<-began
	beside, devices, err := where(t.Context(), 1)
	if err != nil || devices != "5" {
		t.Errorf("a call beside another has the devices %q (%v)", devices, err)
	}
	brief, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if _, _, err := where(brief, 2); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a call for both devices did not wait: %v", err)
	}
	release()
	<-ended
	if _, devices, err := where(t.Context(), 2); err != nil || devices != "3,5" {
		t.Errorf("a call for two devices has %q (%v)", devices, err)
	}
	awaitEnd(t, beside)
	_, _, err = where(t.Context(), 3)
	wantError(t, err, "asks for 3 GPUs, and this machine has 2")
}
