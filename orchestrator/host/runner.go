package host

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/hashicorp/go-plugin/runner"
)

// go-plugin's own runner knows nothing of process groups, and waits for ever on a pipe that a grandchild holds.
var _ runner.Runner = (*child)(nil)

func (c *child) Start(context.Context) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.cause == nil {
		c.cause = c.launch()
	}
	return c.cause
}

func (c *child) Wait(context.Context) error {
	<-c.alive.Done()
	return nil
}

func (c *child) Kill(context.Context) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.group != 0 {
		c.cause = cmp.Or(c.cause, errors.New("its handshake was not understood"))
		c.killGroup()
	}
	return nil
}

func (c *child) Stdout() io.ReadCloser           { return c.stdout.handshake }
func (c *child) Stderr() io.ReadCloser           { return io.NopCloser(strings.NewReader("")) }
func (c *child) Name() string                    { return c.command.String() }
func (c *child) ID() string                      { return strconv.Itoa(c.groupID()) }
func (c *child) Diagnose(context.Context) string { return "" }

func (c *child) PluginToHost(network, address string) (string, string, error) {
	return network, address, nil
}

func (c *child) HostToPlugin(network, address string) (string, string, error) {
	return network, address, nil
}
