package client_test

import (
	"context"
	"net/http/httptest"
	"os"
	"sync"

	"github.com/onceward/onceward/adapters/httpapi"
	"github.com/onceward/onceward/adapters/sqlite"
	"github.com/onceward/onceward/commands"
	"github.com/onceward/onceward/content"
)

// startServer runs a throwaway server for an example, and returns its address and admin key.
func startServer() (url, key string, stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	dir := must(os.MkdirTemp("", "onceward-example"))
	db := must(sqlite.Open(ctx, dir))
	broker := must(commands.Open(ctx, db.Store(), content.Secret{1}, commands.Config{}))
	var running sync.WaitGroup
	running.Go(func() { _ = broker.Run(ctx) })
	running.Go(func() { broker.RunDeadlines(ctx) })
	key = commands.NewKey()
	if err := broker.AdoptAdminKey(ctx, key); err != nil {
		panic(err)
	}
	server := httptest.NewServer(httpapi.New(httpapi.Config{Broker: broker}))
	return server.URL, key, func() {
		server.Close()
		cancel()
		running.Wait()
		_ = db.Close()
		_ = os.RemoveAll(dir)
	}
}
