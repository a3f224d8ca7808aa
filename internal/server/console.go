package server

import (
	"context"

	"github.com/onceward/onceward/adapters/console"
)

func addConsole(_ context.Context, n *Node) error {
	n.mounts["/"] = console.New(n.Broker.ConsoleConfig(n.Projections))
	return nil
}

// SignInLink returns a link that signs one browser in as the first admin key, given the node's URL.
func (n *Node) SignInLink(ctx context.Context, url string) (string, error) {
	admin, err := n.Broker.Auth.Authenticate(ctx, n.AdminKey)
	if err != nil {
		return "", err
	}
	signIn, err := n.Broker.Commands.Credentials.CreateLink(ctx, admin)
	return console.Link(url, signIn.Code), err
}
