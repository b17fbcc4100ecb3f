package host_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/linklab/linklab/internal/testkit"
	"github.com/linklab/linklab/orchestrator/host"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/npy"
	"github.com/linklab/linklab/registry/plugins"
)

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %q, want one with %q", err, part)
		}
	}
}

func shell(script string) plugins.Command { return plugins.Command{Args: []string{"sh", "-c", script}} }

// awaitEnd counts a zombie as ended: a container may have nobody to reap it.
func awaitEnd(t *testing.T, pid string) {
	t.Helper()
	for range 500 {
		state, err := exec.Command("ps", "-o", "stat=", "-p", pid).Output()
		if errors.Is(err, exec.ErrNotFound) {
			t.Skip("ps is not installed")
		}
		if err != nil || strings.HasPrefix(string(state), "Z") {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	t.Errorf("process %s is still there", pid)
}

func TestAProcessAndItsMemoAreReused(t *testing.T) {
	f := newFixture(t)
	f.must(f.score(builtin, ""))
	first := f.logs[0]
	f.must(f.score(builtin, ""))
	if f.logs[0] != first {
		t.Errorf("process and memo were %q, then %q", first, f.logs[0])
	}
	f.must(os.RemoveAll(f.model))
	f.must(os.Rename(f.dir(func(*npy.Dir) {}), f.model))
	f.must(f.score(builtin, ""))
	if want := strings.Fields(first)[0] + " 2"; f.logs[0] != want {
		t.Errorf("with a new model at the old path, process and memo are %q, want %q", f.logs[0], want)
	}
}

func TestAModelsTableIsLinkedIntoBlocks(t *testing.T) {
	f := newFixture(t)
	q := f.query("")
	f.must(f.Transform(t.Context(), builtin, q, nil))
	table, err := os.Stat(filepath.Join(f.model, "table.npy"))
	f.must(err)
	left, err := os.Stat(filepath.Join(q.Call.Output, "0.left.npy"))
	f.must(err)
	if !os.SameFile(table, left) {
		t.Error("the table was copied")
	}
}

func TestAFaultyCallFailsAloneWithItsCause(t *testing.T) {
	t.Setenv("LINKLAB_PLUGIN_TIMEOUT", "2s")
	f := newFixture(t)
	for do, want := range map[string][]string{
		"fail":  {`plugin probe: no \x1b[31mluck`},
		"panic": {"exited with status 2 during the call", "panic: out of ideas", "fixture_test.go"},
		"exit":  {"exited with status 3", "goodbye"},
		"die":   {"it was killed"},
		"flood": {"flooded its output"},
		"hang":  {"it hangs"},
		"nan":   {"score NaN to row 1"},
		"short": {"1 scores for 2 pairs"},
	} {
		wantError(t, f.score(outside, do), want...)
		f.must(f.score(outside, ""))
	}
}

func TestASlowCallThatReportsIsLeftAlone(t *testing.T) {
	t.Setenv("LINKLAB_PLUGIN_TIMEOUT", "2s")
	f := newFixture(t)
	f.must(f.score(outside, "work"))
	t.Setenv("LINKLAB_CALL_TIMEOUT", "100ms")
	wantError(t, newFixture(t).score(outside, "work"), "longer than LINKLAB_CALL_TIMEOUT")
}

func TestFaultyBlocksAreRefused(t *testing.T) {
	f := newFixture(t)
	for do, want := range map[string]string{
		"bad-index":  "block 0 points to row 99",
		"unsorted":   "columns must ascend",
		"same-names": `two columns named "a"`,
		"few-rows":   "block 1 has 1 rows for 2 pairs",
		"infinite":   "holds +Inf",
	} {
		wantError(t, f.Transform(t.Context(), outside, f.query(do), nil), want)
	}
}

func TestAFaultyStartGivesItsLastWords(t *testing.T) {
	t.Setenv("LINKLAB_PLUGIN_TIMEOUT", "1s")
	f := newFixture(t)
	for script, want := range map[string][]string{
		"echo no such module >&2; exit 4":             {"exited with status 4 before it was ready", "no such module"},
		"echo rubbish; sleep 600":                     {"it hangs at start", "  rubbish"},
		"sleep 600 & exit 0":                          {"exited with status 0"},
		"echo '1|2|unix|/nowhere|grpc'; sleep 600":    {"version 2", "upgrade linklab"},
		"echo '1|0|unix|/nowhere|grpc'; sleep 600":    {"version 0", "upgrade the plugin"},
		"echo \"1|1|unix|$PWD/none|grpc\"; sleep 0.1": {"before it was ready"},
	} {
		_, err := f.Describe(t.Context(), shell(script))
		wantError(t, err, want...)
	}
	_, err := f.Describe(t.Context(), plugins.Command{Args: []string{"./missing"}})
	wantError(t, err, "cannot be started")
}

func TestPrintingBeforeTheHandshakeDoesNoHarm(t *testing.T) {
	f := newFixture(t)
	f.must(f.score(shell(fmt.Sprintf("echo hello; printf loading; exec %q %s", os.Args[0], host.BuiltinArgument)), ""))
}

func TestCancellingEndsTheCall(t *testing.T) {
	f := newFixture(t)
	for do, ignored := range map[string]bool{"wait": false, "hang": true} {
		ctx, cancel := context.WithCancel(t.Context())
		var pid string
		err := f.Score(ctx, builtin, f.query(do), func(e sdk.Event) {
			if e.Log != "" {
				pid = strings.Fields(e.Log)[0]
				cancel()
			}
		}, nil)
		if !errors.Is(err, context.Canceled) || errors.Is(err, host.ErrIgnoredCancel) != ignored {
			t.Errorf("%s: got %v", do, err)
		}
		awaitEnd(t, pid)
		cancel()
	}
}

func TestCredentialsStayWithTheHost(t *testing.T) {
	t.Setenv("MLFLOW_TRACKING_TOKEN", "secret")
	t.Setenv("KEPT", "kept")
	f := newFixture(t)
	f.must(f.score(outside, "environment"))
	if f.logs[1] != "|kept" {
		t.Errorf("the plugin saw %q", f.logs[1])
	}
}

func TestCloseEndsAPluginsChildren(t *testing.T) {
	f := newFixture(t)
	f.must(f.score(outside, "spawn"))
	f.Close()
	awaitEnd(t, strings.Fields(f.logs[0])[0])
	awaitEnd(t, f.logs[1])
}

const doomedHost = "doomed-host"

// runDoomedHost starts a built-in, and an outside plugin that hangs at start and has a child.
func runDoomedHost() {
	processes := host.NewProcesses()
	_, _ = processes.Describe(context.Background(), builtin)
	go func() { _, _ = processes.Describe(context.Background(), shell(`sleep 600 & touch "$READY"; wait`)) }()
	for _, err := os.Stat(os.Getenv("READY")); err != nil; _, err = os.Stat(os.Getenv("READY")) {
		time.Sleep(5 * time.Millisecond)
	}
	fmt.Println("ready")
	time.Sleep(time.Hour)
}

// startDoomedHost gives a host with the processes below it, and the folder of their sockets.
func startDoomedHost(t *testing.T) (doomed *exec.Cmd, family []string, sockets string) {
	f := newFixture(t)
	sockets, err := os.MkdirTemp("/tmp", "sockets")
	f.must(err)
	t.Cleanup(func() { _ = os.RemoveAll(sockets) })
	doomed = exec.CommandContext(t.Context(), os.Args[0], doomedHost)
	doomed.Env = append(os.Environ(), "TMPDIR="+sockets, "READY="+filepath.Join(t.TempDir(), "ready"))
	doomed.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // as a shell starts a job
	stdout, err := doomed.StdoutPipe()
	f.must(err)
	f.must(doomed.Start())
	bufio.NewScanner(stdout).Scan()
	return doomed, descendants(t, strconv.Itoa(doomed.Process.Pid)), sockets
}

func awaitStopped(t *testing.T, pids []string, want int) {
	t.Helper()
	var states []byte
	for range 500 {
		states, _ = exec.Command("ps", "-o", "stat=", "-p", strings.Join(pids, ",")).Output()
		if strings.Count(string(states), "T") == want {
			return
		}
		time.Sleep(10 * time.Millisecond)
	}
	t.Fatalf("the states are %q, and %d should be stopped", states, want)
}

func TestPluginsStopAndGoOnWithTheHost(t *testing.T) {
	doomed, family, _ := startDoomedHost(t)
	family = append(family, strconv.Itoa(doomed.Process.Pid))
	allButTheGuard := len(family) - 1
	for _, step := range []struct {
		signal  syscall.Signal
		stopped int
	}{{syscall.SIGTSTP, allButTheGuard}, {syscall.SIGCONT, 0}, {syscall.SIGTSTP, allButTheGuard}} {
		testkit.Must(t, doomed.Process.Signal(step.signal))
		awaitStopped(t, family, step.stopped)
	}
	testkit.Must(t, doomed.Process.Kill())
	_ = doomed.Wait()
	for _, pid := range family {
		awaitEnd(t, pid)
	}
}

func TestAPluginThatClosedItsOutputCanPrintInTheNextCall(t *testing.T) {
	f := newFixture(t)
	f.must(f.score(outside, "close"))
	printed := ""
	f.must(f.Score(t.Context(), outside, f.query("print"), func(e sdk.Event) { printed += e.Output }, nil))
	if !strings.Contains(printed, "still here") {
		t.Errorf("it printed %q", printed)
	}
}

func TestNothingOutlivesAKilledHost(t *testing.T) {
	doomed, family, sockets := startDoomedHost(t)
	testkit.Must(t, doomed.Process.Kill())
	_ = doomed.Wait()
	if len(family) < 4 {
		t.Errorf("found the processes %v, want a built-in, a guard, a plugin and its child", family)
	}
	for _, pid := range family {
		awaitEnd(t, pid)
	}
	if left, _ := os.ReadDir(sockets); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func descendants(t *testing.T, parent string) (pids []string) {
	children, err := exec.Command("pgrep", "-P", parent).Output()
	if errors.Is(err, exec.ErrNotFound) {
		t.Skip("pgrep is not installed")
	}
	for child := range strings.FieldsSeq(string(children)) {
		pids = append(append(pids, child), descendants(t, child)...)
	}
	return pids
}

func TestAPluginEditedDuringARunIsRefused(t *testing.T) {
	f := newFixture(t)
	script := filepath.Join(t.TempDir(), "plugin.sh")
	line := fmt.Sprintf("exec %q %s\n", os.Args[0], host.BuiltinArgument)
	command := plugins.Command{Args: []string{"sh", script}}
	f.must(os.WriteFile(script, []byte(line), 0o666))
	wantError(t, f.score(command, "exit"), "exited with status 3")
	f.must(os.WriteFile(script, []byte("# edited\n"+line), 0o666))
	wantError(t, f.score(command, ""), "its code changed during the run")
}

func TestEachCallHearsAllThatItPrintedAndNoMore(t *testing.T) {
	f := newFixture(t)
	command := shell(fmt.Sprintf("printf 'loading '; exec %q %s", os.Args[0], host.BuiltinArgument))
	for call := range 200 {
		var printed, logged string
		hear := func(e sdk.Event) { printed, logged = printed+e.Output, logged+e.Log }
		f.must(f.Score(t.Context(), command, f.query(""), hear, nil))
		if call == 0 {
			logged = "loading " + logged
		}
		if printed != logged+"\n" {
			t.Fatalf("call %d printed %q and logged %q", call, printed, logged)
		}
	}
}
