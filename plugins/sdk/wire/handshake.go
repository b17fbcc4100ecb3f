// Package wire is the protocol between linklab and a plugin process. Plugin authors need none of it.
package wire

import (
	"context"

	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
)

// Version is the protocol's version. It changes when an older plugin would no longer work.
const Version = 1

// Name is the key of the one service in go-plugin's set.
const Name = "linklab"

// LifelineVariable, if set, names a file descriptor that reaches its end when the host is gone.
const LifelineVariable = "LINKLAB_LIFELINE_FD"

// ForegroundVariable is set for a plugin that has the terminal, under `linklab debug`. It need not print its handshake.
const ForegroundVariable = "LINKLAB_FOREGROUND"

// The kinds of plugin.
const (
	Extractor = "extractor"
	Learner   = "learner"
)

// The optional calls.
const (
	Score   = "score"
	Explain = "explain"
	Embed   = "embed"
	// Rules is an extractor's Explain without rows.
	Rules = "rules"
	// Vectors is an extractor's Embed with rows, and Terms is one whose rows also have the table TermWeights.
	Vectors = "vectors"
	Terms   = "terms"
)

// TermWeights names the array of weights beside the rows of a Terms call.
const TermWeights = "weights"

// Handshake is what go-plugin compares between the two sides.
var Handshake = plugin.HandshakeConfig{
	ProtocolVersion: Version, MagicCookieKey: "LINKLAB_PLUGIN", MagicCookieValue: "1",
}

// Set offers the service to go-plugin. The host has no server, and passes nil.
func Set(server PluginServer) plugin.PluginSet {
	return plugin.PluginSet{Name: &service{server: server}}
}

type service struct {
	plugin.NetRPCUnsupportedPlugin
	server PluginServer
}

func (s *service) GRPCServer(_ *plugin.GRPCBroker, server *grpc.Server) error {
	RegisterPluginServer(server, s.server)
	return nil
}

func (s *service) GRPCClient(_ context.Context, _ *plugin.GRPCBroker, conn *grpc.ClientConn) (any, error) {
	return NewPluginClient(conn), nil
}

// SpaceKeyword is the keyword of a plugin's schema under which it publishes its search space.
const SpaceKeyword = "x-search"
