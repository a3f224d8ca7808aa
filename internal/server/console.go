package server

import (
	"cmp"
	"context"

	"github.com/onceward/onceward/adapters/console"
	"github.com/onceward/onceward/api"
)

func addConsole(_ context.Context, n *Node) error {
	config := n.Broker.ConsoleConfig(n.Projections)
	config.OAuth = n.oauth
	config.Site = n.Site
	n.mounts["/"] = console.New(config)
	return nil
}

// SignInLink returns a link that signs one browser in as the first admin key, given the node's URL.
func (n *Node) SignInLink(ctx context.Context, url string) (string, error) {
	admin, err := n.Broker.Auth.Authenticate(ctx, n.AdminKey)
	if err != nil {
		return "", err
	}
	signIn, err := n.Broker.Commands.Credentials.CreateLink(ctx, admin, api.CreateSignIn{})
	return api.SignInURL(cmp.Or(n.Site.PublicURL(), url), signIn.Code), err
}
