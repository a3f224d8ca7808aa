package cli

import (
	"errors"
	"io/fs"
	"strings"
	"time"

	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/internal/server"
)

// retryFor is short, because a person is waiting and the address may just be wrong.
const retryFor = 3 * time.Second

// clientFlags are those of every command that talks to a server.
type clientFlags struct {
	serverFlags `group:"Server"`
	outputFlags
}

// serverFlags name a server and a key. Without them, the local server is meant.
type serverFlags struct {
	Server string `placeholder:"URL" help:"The server (default: the one running on the data folder)."`
	Key    string `placeholder:"KEY" help:"A key for it (default: the local server's admin key)."`
	dataFlag
}

// connect returns a client, which the caller closes.
func (f serverFlags) connect() (*client.Backend, error) {
	url, key, err := f.locate()
	if err != nil {
		return nil, err
	}
	return newBackend(url, key)
}

func newBackend(url, key string) (*client.Backend, error) {
	// A command makes too few requests to repay setting up the multiplexed connection.
	backend, err := client.NewBackend(url, key, client.WithPlainHTTP(), client.WithRetryFor(retryFor))
	if err != nil {
		return nil, exitError{exitUsage, err}
	}
	return backend, nil
}

// locate returns the server's URL and a key. The local admin key goes to the local server alone.
func (f serverFlags) locate() (url, key string, err error) {
	if f.Server != "" && f.Key != "" {
		return f.Server, f.Key, nil
	}
	url, err = localServer(f.dir())
	switch {
	case f.Server != "" && (err != nil || strings.TrimRight(f.Server, "/") != url):
		return "", "", usageError("--server needs --key, or ONCEWARD_KEY")
	case err != nil || f.Key != "":
		return url, f.Key, err
	}
	key, err = server.ReadKey(f.dir(), server.AdminKeyFile)
	if errors.Is(err, fs.ErrNotExist) {
		err = usageError("the local server was given its admin key, so its data folder holds none; give --key, or ONCEWARD_KEY")
	}
	return url, key, err
}
