package conformance

import (
	"context"
	"errors"
	"net"
	"net/url"
	"time"

	"github.com/rs/zerolog"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/internal/server"
)

const user = "conformance"

// broker is a real server on loopback, with one session.
type broker struct {
	*client.Backend
	url   *url.URL
	close func()
}

// startBroker starts a server on an empty folder. Of its deadlines, only the lease can pass during a check.
func startBroker(ctx context.Context, dir, token string, lease time.Duration) (*broker, error) {
	node, err := server.Open(ctx, server.Config{
		StorageConfig: server.StorageConfig{Data: dir}, Log: zerolog.Nop(),
		Broker: server.BrokerConfig{Lease: lease, PickupWindow: time.Hour, OfflineAfter: time.Hour},
	})
	if err != nil {
		return nil, err
	}
	listener, err := listen(ctx)
	if err != nil {
		return nil, errors.Join(err, node.Close())
	}
	serving, stop := context.WithCancel(ctx)
	served := make(chan error)
	go func() { served <- node.Serve(serving, listener) }()
	b := &broker{url: &url.URL{Scheme: "http", Host: listener.Addr().String()}}
	b.close = func() {
		if b.Backend != nil {
			b.Close()
		}
		stop()
		_, _ = <-served, node.Close() // its store is about to be deleted
	}
	if b.Backend, err = client.NewBackend(b.url.String(), node.AdminKey); err == nil {
		_, err = b.OpenSession(ctx, api.OpenSession{User: user, Token: token})
	}
	if err != nil {
		b.close()
		return nil, err
	}
	return b, nil
}

func listen(ctx context.Context) (net.Listener, error) {
	return new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
}
