// Package servertest runs a whole server, on a real store, inside a test's process.
package servertest

import (
	"context"
	"net"
	"sync"
	"testing"

	"github.com/google/uuid"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/internal/content"
	"github.com/onceward/onceward/internal/server"
	"github.com/onceward/onceward/test/esdbtest"
	"github.com/onceward/onceward/test/pgtest"
)

// Server is a node that serves on loopback until its test ends.
type Server struct {
	*server.Node
	URL string
	// Admin is a client with the first admin key.
	Admin *client.Backend
	// Stop shuts the node down early.
	Stop func()
}

// Option changes the configuration of a Server.
type Option func(*server.Config)

// Start starts a node: by default on a new SQLite store, with no rate limit.
func Start(t testing.TB, options ...Option) *Server {
	t.Helper()
	config := server.Config{StorageConfig: server.StorageConfig{Data: t.TempDir()}, Log: zerolog.Nop()}
	for _, apply := range options {
		apply(&config)
	}
	node, err := server.Open(t.Context(), config)
	require.NoError(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)

	ctx, cancel := context.WithCancel(context.Background())
	served := make(chan error)
	go func() { served <- node.Serve(ctx, listener) }()
	s := &Server{Node: node, URL: "http://" + listener.Addr().String(), Stop: sync.OnceFunc(func() {
		cancel()
		assert.NoError(t, <-served)
		assert.NoError(t, node.Close())
	})}
	t.Cleanup(s.Stop)
	s.Admin = s.Client(t, node.AdminKey)
	return s
}

// On keeps the data where storage says: that of another Server, to restart it or to join it.
func On(storage server.StorageConfig) Option {
	return func(config *server.Config) { config.StorageConfig = storage }
}

// OnPostgres keeps the data in a new PostgreSQL database. Nodes that are given the same Option share it.
func OnPostgres(t testing.TB) Option {
	return On(server.StorageConfig{Data: t.TempDir(), DB: pgtest.URL(t), SealKeys: []content.SealKey{content.NewSealKey()}})
}

// EachStore runs test on every kind of store. Each Start with the Option opens the same store.
func EachStore(t *testing.T, test func(t *testing.T, on Option)) {
	t.Run("sqlite", func(t *testing.T) { test(t, On(server.StorageConfig{Data: t.TempDir()})) })
	t.Run("postgres", func(t *testing.T) { test(t, OnPostgres(t)) })
	t.Run("eventstore", func(t *testing.T) { test(t, On(server.StorageConfig{Data: t.TempDir(), LogURL: esdbtest.URL(t)})) })
}

// Client returns a backend client with that key or session token.
func (s *Server) Client(t testing.TB, key string, options ...client.Option) *client.Backend {
	t.Helper()
	backend, err := client.NewBackend(s.URL, key, options...)
	require.NoError(t, err)
	t.Cleanup(backend.Close)
	return backend
}

// Device is a registered device that the test drives by hand.
type Device struct {
	*client.Device
	ID      string
	Session api.Session
}

// Device signs user in and registers a device with the tools, or with a terminal and no tool list.
func (s *Server) Device(t testing.TB, user string, tools ...api.Tool) Device {
	t.Helper()
	session, err := s.Admin.OpenSession(t.Context(), api.OpenSession{User: user})
	require.NoError(t, err)
	id := uuid.NewString()
	device, err := client.NewDevice(s.URL, session.Token, id)
	require.NoError(t, err)
	t.Cleanup(device.Close)
	_, err = device.Register(t.Context(), api.Register{
		Name: "laptop", AppVersion: "1", Platform: "linux", Tools: tools,
		Capabilities: onceward.Capabilities{Executor: 1, Terminal: true},
	})
	require.NoError(t, err)
	return Device{Device: device, ID: id, Session: session}
}
