package server

import (
	"context"

	"github.com/onceward/onceward/adapters/console"
)

func addConsole(_ context.Context, n *Node) error {
	n.mounts["/"] = console.New(console.Config{Broker: n.Broker, Projections: n.Projections, Secret: n.Secret, Log: n.Config.Log})
	return nil
}

// SignInLink returns a link that signs one browser in as the first admin key, given the node's URL.
func (n *Node) SignInLink(ctx context.Context, url string) (string, error) {
	admin, err := n.Broker.Authenticate(ctx, n.AdminKey)
	if err != nil {
		return "", err
	}
	signIn, err := n.Broker.CreateSignIn(ctx, admin)
	return console.Link(url, signIn.Code), err
}
