package server

import (
	"context"
	"crypto/rand"
	"os"
	"path/filepath"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
)

// LocalSessionFile holds the token of LocalSession, in the data folder.
const LocalSessionFile = "desktop.token"

// LocalSession signs user in for a desktop in the node's own process, and returns
// the token. It is kept in the data folder, so a restart opens no second session.
func (n *Node) LocalSession(ctx context.Context, user string) (token string, err error) {
	if token, err = n.openLocalSession(ctx, user); onceward.CodeOf(err) == "" {
		return token, err
	}
	// The kept session has ended, or is another user's.
	if err := n.ForgetLocalSession(); err != nil {
		return "", err
	}
	return n.openLocalSession(ctx, user)
}

func (n *Node) openLocalSession(ctx context.Context, user string) (string, error) {
	token, err := loadOrCreateKey(n.Config.Data, LocalSessionFile, rand.Text())
	if err == nil {
		_, err = n.Broker.Commands.Credentials.OpenSession(ctx, access.Server(), api.OpenSession{User: user, Token: token})
	}
	return token, err
}

// ForgetLocalSession makes the next LocalSession a new one.
func (n *Node) ForgetLocalSession() error {
	return os.Remove(filepath.Join(n.Config.Data, LocalSessionFile))
}
