package sdk

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"syscall"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"

	"github.com/linklab/linklab/plugins/sdk/wire"
)

// Serve answers linklab's calls on the plugins, one call at a time. It never returns.
func Serve(plugins ...Plugin) {
	if os.Getenv(wire.Handshake.MagicCookieKey) != wire.Handshake.MagicCookieValue {
		fmt.Fprintf(os.Stderr, "This is a linklab plugin. Name it in a spec, or try `linklab plugin check %s`.\n",
			os.Args[0])
		os.Exit(2)
	}
	if fd, err := strconv.Atoi(os.Getenv(wire.LifelineVariable)); err == nil {
		go exitWithHost(os.NewFile(uintptr(fd), "lifeline"))
	}
	// go-plugin sends the standard streams through gRPC, where a crash would lose the last lines.
	restoreStreams := streamRestorer()
	if os.Getenv(wire.ForegroundVariable) != "" {
		os.Stdout, _ = os.OpenFile(os.DevNull, os.O_WRONLY, 0) // spares the terminal the handshake
	}
	plugin.Serve(&plugin.ServeConfig{
		HandshakeConfig: wire.Handshake,
		Plugins:         wire.Set(&server{plugins: plugins, beforeCall: restoreStreams}),
		GRPCServer:      plugin.DefaultGRPCServer,
		Logger:          hclog.New(&hclog.LoggerOptions{Level: hclog.Error}),
	})
	os.Exit(0)
}

// streamRestorer gives a function that points both standard streams at what is now standard error. They get a copy of
// it, so that a call which closes them harms no later call, and no crash report.
func streamRestorer() func() {
	var copied *os.File
	return func() {
		if _, err := copied.Stat(); err == nil {
			return
		}
		if fd, err := syscall.Dup(syscall.Stderr); err == nil {
			syscall.CloseOnExec(fd)
			copied = os.NewFile(uintptr(fd), original.Name())
			os.Stdout, os.Stderr = copied, copied
		}
	}
}

// original must stay referenced, or its finalizer closes standard error.
var original = os.Stderr

func exitWithHost(lifeline *os.File) {
	_, _ = io.Copy(io.Discard, lifeline)
	_ = os.RemoveAll(os.Getenv(plugin.EnvUnixSocketDir))
	os.Exit(1)
}
