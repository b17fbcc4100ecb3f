package host

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"github.com/hashicorp/go-plugin/runner"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/status"

	"github.com/linklab/linklab/internal/tempdir"
	"github.com/linklab/linklab/plugins/sdk/wire"
	"github.com/linklab/linklab/registry/plugins"
)

// grace is how long a plugin gets to end a cancelled call, or to exit once its connection is lost.
const grace = time.Second

// ErrIgnoredCancel is part of the error of a cancelled call that went on until its process was killed.
var ErrIgnoredCancel = errors.New("it went on after it was cancelled")

// process is a plugin process with a connection to it.
type process struct {
	command plugins.Command
	limits  limits
	child   *child
	client  *plugin.Client
	plugin  wire.PluginClient
	// started is by the clock that stamps files, which lags behind the real one.
	started time.Time
	code    *startedCode
	read    []string
	// What it probably has open.
	graph  string
	models []string
}

func start(ctx context.Context, command plugins.Command, devices []string) (*process, error) {
	limits, err := limitsOf(command)
	if err != nil {
		return nil, err
	}
	// The socket is removed once it is connected, so that none is left however the two sides end.
	sockets, err := tempdir.New(socketParent())
	if err != nil {
		return nil, fmt.Errorf("there is no place for its socket; set TMPDIR to a folder that can be written to: %w", err)
	}
	defer sockets.Remove()
	proc := &process{command: command, limits: limits, child: newChild(command, devices)}
	proc.child.socketDir = sockets.Path
	proc.client = plugin.NewClient(proc.config())
	starting, cancel := context.WithCancel(proc.child.alive)
	defer cancel()
	go limits.enforceStart(starting, proc.child)
	keep := context.AfterFunc(ctx, func() { proc.child.abort(ctx.Err()) })
	err = proc.connect(starting)
	if keep() && err == nil {
		return proc, nil
	}
	if ctx.Err() != nil {
		err = ctx.Err()
	} else {
		err = proc.child.diagnose("before it was ready", err)
	}
	proc.stop()
	return nil, err
}

func (proc *process) config() *plugin.ClientConfig {
	return &plugin.ClientConfig{
		HandshakeConfig:  wire.Handshake,
		Plugins:          wire.Set(nil),
		AllowedProtocols: []plugin.Protocol{plugin.ProtocolGRPC},
		SkipHostEnv:      true,
		StartTimeout:     math.MaxInt64, // enforceStart has the limit
		Logger:           hclog.NewNullLogger(),
		SyncStdout:       proc.child.output,
		SyncStderr:       proc.child.output,
		UnixSocketConfig: &plugin.UnixSocketConfig{TempDir: proc.child.socketDir},
		// The connection has to last, as its socket is removed. A fixed window stops the pings that servers may hang up on.
		GRPCDialOptions: []grpc.DialOption{
			grpc.WithIdleTimeout(0), grpc.WithStaticStreamWindowSize(1 << 20), grpc.WithStaticConnWindowSize(1 << 20),
		},
		RunnerFunc: func(_ hclog.Logger, cmd *exec.Cmd, unused string) (runner.Runner, error) {
			proc.child.handshakeEnv = append(cmd.Env, plugin.EnvUnixSocketDir+"="+proc.child.socketDir)
			info, err := os.Stat(unused)
			if err != nil {
				return nil, err
			}
			proc.started = info.ModTime()
			return proc.child, nil
		},
	}
}

// socketParent is short enough for the path of a Unix socket.
func socketParent() string {
	const longest = 55
	if dir := os.TempDir(); len(dir) <= longest && filepath.IsAbs(dir) {
		return dir
	}
	return "/tmp"
}

func (proc *process) connect(ctx context.Context) error {
	client, err := proc.client.Client()
	if err != nil {
		return err
	}
	conn := client.(*plugin.GRPCClient).Conn
	for state := conn.GetState(); state != connectivity.Ready; state = conn.GetState() {
		if state == connectivity.TransientFailure || !conn.WaitForStateChange(ctx, state) {
			return errors.New("it does not answer at the socket that it named")
		}
	}
	proc.plugin = wire.NewPluginClient(conn)
	return nil
}

func (proc *process) stop() {
	proc.child.stop()
	proc.client.Kill()
}

// serve runs one call, and says whether the process is fit for another.
func (proc *process) serve(ctx context.Context, work func(context.Context, *process) error) (reusable bool, err error) {
	proc.child.output.reset()
	// A child of the plugin may hold the connection open after the plugin's death.
	call, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(proc.child.alive, cancel)()
	if !proc.command.IsBuiltin() {
		go proc.limits.enforceCall(call, proc.child)
	}
	err = work(call, proc)
	proc.child.pipe.drain()
	switch code := status.Code(err); {
	case err == nil:
		return true, nil
	case ctx.Err() != nil:
		return false, proc.awaitCancelled(ctx.Err())
	case call.Err() == nil && (code == codes.Unknown || code == codes.Unimplemented):
		return true, proc.child.output.withLastWords(errors.New(printable(status.Convert(err).Message())))
	}
	return false, proc.child.diagnose("during the call", err)
}

// awaitCancelled lets a cancelled call clean up. A plugin answers the next call when it is done.
func (proc *process) awaitCancelled(cause error) error {
	ctx, cancel := context.WithTimeout(proc.child.alive, grace)
	defer cancel()
	if _, err := proc.plugin.Describe(ctx, &wire.DescribeRequest{}); status.Code(err) == codes.DeadlineExceeded {
		return fmt.Errorf("%w: %w", cause, ErrIgnoredCancel)
	}
	return cause
}
