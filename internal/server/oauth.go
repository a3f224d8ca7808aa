package server

import (
	"context"
	"maps"

	"github.com/onceward/onceward/adapters/oauth"
)

// addOAuth comes before MCP, which takes its tokens, and the console, which asks for consent.
func addOAuth(_ context.Context, n *Node) error {
	n.oauth = oauth.New(oauth.Config{
		Credentials: n.Broker.Commands.Credentials, Auth: n.Broker.Auth, Secret: n.Secret, Clock: n.Broker.Clock,
		Site: n.Site, Transport: n.Config.ClientDocuments, Log: n.Config.Log,
	})
	maps.Copy(n.mounts, n.oauth.Routes())
	return nil
}
