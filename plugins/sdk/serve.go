package sdk

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"sync"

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
	stderr := os.Stderr
	restoreStreams := sync.OnceFunc(func() { os.Stdout, os.Stderr = stderr, stderr })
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

func exitWithHost(lifeline *os.File) {
	_, _ = io.Copy(io.Discard, lifeline)
	_ = os.RemoveAll(os.Getenv(plugin.EnvUnixSocketDir))
	os.Exit(1)
}
