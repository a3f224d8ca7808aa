package client_test

import (
	"context"
	"errors"
	"net"
	"os"

	"github.com/onceward/onceward/internal/server"
)

// startServer runs a throwaway server for an example, which has no testing.T to
// give to package servertest. It returns the server's address and admin key.
func startServer() (url, key string, stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	dir := must(os.MkdirTemp("", "onceward-example"))
	node := must(server.Open(ctx, server.Config{StorageConfig: server.StorageConfig{Data: dir}}))
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	served := make(chan error)
	go func() { served <- node.Serve(ctx, listener) }()
	return "http://" + listener.Addr().String(), node.AdminKey, func() {
		cancel()
		if err := errors.Join(<-served, node.Close(), os.RemoveAll(dir)); err != nil {
			panic(err)
		}
	}
}
