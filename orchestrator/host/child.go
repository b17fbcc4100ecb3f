package host

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/plugins/sdk/wire"
	"github.com/linklab/linklab/registry/plugins"
)

// guardScript leads the process group of an outside plugin. When the host is gone, and with it the
// other end of standard input, it ends the group, even if the plugin is stuck or has children.
// If the group is suspended then, the kernel sends it SIGHUP first.
const guardScript = `trap '' HUP; read -r _; rm -rf "$1"; kill -KILL 0`

// child is a plugin's process group.
type child struct {
	command plugins.Command
	// devices are its own GPUs, if the command asks for any.
	devices      []string
	handshakeEnv []string
	socketDir    string
	output       *output
	stdout       *handshakeFilter
	pipe         *pipe
	// alive ends when the plugin has exited and its group is killed.
	alive  context.Context
	exited context.CancelFunc

	mu    sync.Mutex
	group int   // 0 unless it is running
	cause error // why the host ended it
	state *os.ProcessState
}

func newChild(command plugins.Command, devices []string) *child {
	c := &child{command: command, devices: devices}
	c.alive, c.exited = context.WithCancel(context.Background())
	c.output = &output{abort: c.abort}
	c.stdout = newHandshakeFilter(c.output)
	return c
}

func (c *child) launch() (err error) {
	cmd, err := executable(c.command)
	if err != nil {
		return err
	}
	lifeline, held, err := os.Pipe()
	if err != nil {
		return err
	}
	defer func() { _ = lifeline.Close() }()
	release := func() { _ = held.Close() }
	defer func() {
		if err != nil {
			release()
			c.pipe.close()
		}
	}()
	cmd.Env = append(environment(cmd, c.command, c.devices), c.handshakeEnv...)
	if err := c.connectStreams(cmd); err != nil {
		return err
	}
	// A group of its own also keeps the terminal's Ctrl-C from the plugin: the host stops it in good order.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: !c.command.Foreground}
	if c.command.IsBuiltin() || c.command.Foreground {
		cmd.ExtraFiles = []*os.File{lifeline}
		cmd.Env = append(cmd.Env, wire.LifelineVariable+"=3")
	} else {
		guard := exec.Command("/bin/sh", "-c", guardScript, "linklab-guard", c.socketDir)
		guard.Stdin = lifeline
		guard.Env = []string{"PATH=/usr/bin:/bin"}
		guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		if err := guard.Start(); err != nil {
			return err
		}
		cmd.SysProcAttr.Pgid = guard.Process.Pid
		release = func() { _, _ = held.Close(), guard.Wait() }
	}
	if err := c.startInGroup(cmd); err != nil {
		return problem.New("it cannot be started: %v", err)
	}
	go c.reap(cmd, release)
	if c.command.Foreground {
		go c.findSocket()
	}
	return nil
}

// startInGroup lets no Ctrl-Z come between the start of a process and the note of its group.
func (c *child) startInGroup(cmd *exec.Cmd) error {
	passOnSuspend()
	groups.Lock()
	defer groups.Unlock()
	if err := cmd.Start(); err != nil {
		return err
	}
	c.group = cmp.Or(cmd.SysProcAttr.Pgid, cmd.Process.Pid)
	if !c.command.Foreground {
		groups.guarded[c.group] = c.group != cmd.Process.Pid
	}
	return nil
}

func (c *child) connectStreams(cmd *exec.Cmd) (err error) {
	if c.command.Foreground {
		cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
		return nil
	}
	c.pipe, err = newPipe(c.stdout)
	if err == nil {
		cmd.Stdout, cmd.Stderr = c.pipe.write, c.pipe.write
	}
	return err
}

// findSocket stands in for the handshake of a plugin whose standard output is the terminal.
func (c *child) findSocket() {
	for ; !c.hasExited(); time.Sleep(20 * time.Millisecond) {
		files, _ := os.ReadDir(c.socketDir)
		for _, file := range files {
			socket := filepath.Join(c.socketDir, file.Name())
			if conn, err := net.Dial("unix", socket); err == nil {
				_ = conn.Close()
				_, _ = fmt.Fprintf(c.stdout.pass, "1|%d|unix|%s|grpc\n", wire.Version, socket)
				return
			}
		}
	}
}

func (c *child) reap(cmd *exec.Cmd, release func()) {
	_ = cmd.Wait()
	c.mu.Lock()
	if !c.command.Foreground {
		c.killGroup()
	}
	forgetGroup(c.group)
	c.group, c.state = 0, cmd.ProcessState
	c.mu.Unlock()
	release()
	c.pipe.close()
	c.stdout.close()
	c.exited()
}

func (c *child) killGroup() {
	switch {
	case c.group == 0:
	case c.command.Foreground: // it shares our group, and the lifeline ends a plugin that it has started
		_ = syscall.Kill(c.group, syscall.SIGKILL)
	default:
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
	return c.output.withLastWords(cmp.Or(cause, symptom))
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
