package host

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/plugins/sdk/wire"
	"github.com/linklab/linklab/registry/plugins"
)

// guardScript leads the process group of an outside plugin. When the host is gone, and with it the
// other end of standard input, it ends the group, even if the plugin is stuck or has children.
const guardScript = `read -r _; rm -rf "$1"; kill -KILL 0`

// child is a plugin's process group.
type child struct {
	command      plugins.Command
	handshakeEnv []string
	socketDir    string
	output       *output
	stdout       *handshakeFilter
	// alive ends when the plugin has exited and its group is killed.
	alive  context.Context
	exited context.CancelFunc

	mu    sync.Mutex
	group int   // 0 unless it is running
	cause error // why the host ended it
	state *os.ProcessState
}

func newChild(command plugins.Command) *child {
	c := &child{command: command}
	c.alive, c.exited = context.WithCancel(context.Background())
	c.output = &output{abort: c.abort}
	c.stdout = newHandshakeFilter(c.output)
	return c
}

func (c *child) launch() error {
	cmd, err := executable(c.command)
	if err != nil {
		return err
	}
	lifeline, held, err := os.Pipe()
	if err != nil {
		return err
	}
	defer func() { _ = lifeline.Close() }()
	cmd.Env = slices.Concat(repeatable, withoutCredentials(cmd.Environ()), c.handshakeEnv)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = c.stdout, c.output, grace/10
	// A group of its own also keeps the terminal's Ctrl-C from the plugin: the host stops it in good order.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	release := func() { _ = held.Close() }
	if c.command.IsBuiltin() {
		cmd.ExtraFiles = []*os.File{lifeline}
		cmd.Env = append(cmd.Env, wire.LifelineVariable+"=3")
	} else {
		guard := exec.Command("/bin/sh", "-c", guardScript, "linklab-guard", c.socketDir)
		guard.Stdin = lifeline
		guard.Env = []string{"PATH=/usr/bin:/bin"}
		guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		if err := guard.Start(); err != nil {
			release()
			return err
		}
		cmd.SysProcAttr.Pgid = guard.Process.Pid
		release = func() { _, _ = held.Close(), guard.Wait() }
	}
	if err := cmd.Start(); err != nil {
		release()
		return problem.New("it cannot be started: %v", err)
	}
	c.group = cmp.Or(cmd.SysProcAttr.Pgid, cmd.Process.Pid)
	go c.reap(cmd, release)
	return nil
}

func (c *child) reap(cmd *exec.Cmd, release func()) {
	_ = cmd.Wait()
	c.mu.Lock()
	c.killGroup()
	c.group, c.state = 0, cmd.ProcessState
	c.mu.Unlock()
	release()
	c.stdout.close()
	c.exited()
}

func (c *child) killGroup() {
	if c.group != 0 {
		_ = syscall.Kill(-c.group, syscall.SIGKILL)
	}
}

// abort kills the group. The first cause is the one that the user is told.
func (c *child) abort(cause error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.cause = cmp.Or(c.cause, cause)
	c.killGroup()
}

func (c *child) groupID() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.group
}

func (c *child) hasExited() bool { return c.alive.Err() != nil }

func (c *child) stop() {
	c.abort(errClosed)
	if c.groupID() != 0 {
		<-c.alive.Done()
	}
}

// diagnose ends a process that has failed, and says how it did.
func (c *child) diagnose(when string, symptom error) error {
	if c.groupID() != 0 {
		select {
		case <-c.alive.Done():
		case <-time.After(grace):
			c.abort(symptom)
			<-c.alive.Done()
		}
	}
	c.mu.Lock()
	cause, state := c.cause, c.state
	c.mu.Unlock()
	if cause == nil && state != nil {
		cause = describeExit(state, when)
	}
	if words := c.output.lastOutput(); words != "" {
		return fmt.Errorf("%w; its last words:\n%s", cmp.Or(cause, symptom), words)
	}
	return cmp.Or(cause, symptom)
}

func describeExit(state *os.ProcessState, when string) error {
	switch status := state.Sys().(syscall.WaitStatus); {
	case !status.Signaled():
		return fmt.Errorf("it exited with status %d %s", status.ExitStatus(), when)
	case status.Signal() == syscall.SIGKILL:
		return fmt.Errorf("it was killed %s, perhaps for lack of memory", when)
	default:
		return fmt.Errorf("it crashed %s (%v)", when, status.Signal())
	}
}
