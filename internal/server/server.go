// Package server wires one node together: its store, its broker, the HTTP API,
// and the features that run beside them.
package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/rs/zerolog"
	"go.opentelemetry.io/otel/trace"
	"golang.org/x/sync/errgroup"

	"github.com/onceward/onceward/adapters/httpapi"
	"github.com/onceward/onceward/adapters/oauth"
	"github.com/onceward/onceward/adapters/publish"
	"github.com/onceward/onceward/adapters/statusurl"
	"github.com/onceward/onceward/internal/content"
	"github.com/onceward/onceward/internal/site"
	"github.com/onceward/onceward/projections"
	"github.com/onceward/onceward/projections/activity"
	"github.com/onceward/onceward/projections/calls"
)

// shutdownGrace is how long requests under way may take to finish.
const shutdownGrace = 10 * time.Second

// Config is all that an operator can set.
type Config struct {
	StorageConfig
	// AdminKey is the first admin key. If it is empty, one is made and kept in the data folder.
	AdminKey string
	// Broker holds the timings. Its Status and Log are set by Open.
	Broker BrokerConfig
	// PublicURL, unless empty, is where people reach the server. Links otherwise go by each request.
	PublicURL string
	// AllowedOrigins may call the API from a browser.
	AllowedOrigins []string
	// ClientDocuments is oauth.Config's Transport: nil reaches only public addresses.
	ClientDocuments http.RoundTripper
	// StatusURL, unless empty, holds {executionId} and answers {"status": ...}.
	StatusURL string
	// RateLimit is as in httpapi.Config: 0 means none.
	RateLimit int
	// ClientTimeout is as in httpapi.Config: 0 means its default.
	ClientTimeout time.Duration
	// Publish names who is sent the log.
	Publish publish.Config
	// Tracing, unless nil, records spans.
	Tracing trace.TracerProvider
	// Retention, unless zero, is how long content is kept.
	Retention time.Duration
	// TLS, unless nil, makes Serve speak HTTPS.
	TLS     *tls.Config
	Version string
	Log     zerolog.Logger
}

// Node is an open server. Between Open and Close its broker takes commands;
// deadlines and the features' tasks run only during Serve.
type Node struct {
	*Storage
	Config Config
	Site   site.Site
	Secret content.Secret
	Broker *Broker
	API    *httpapi.API
	// AdminKey is the first admin key.
	AdminKey string

	Projections *projections.Set
	Calls       calls.View
	Activity    activity.View

	// routes is what the features give the API before it is made.
	routes  httpapi.Config
	mounts  map[string]http.Handler
	tasks   []func(context.Context) error
	replica *running
	oauth   *oauth.Server
	// localURL is set by Serve.
	localURL string
}

// features are added to every node, in order, once its broker runs. Each may
// add tasks and handlers, and fill in n.routes.
func features() []func(context.Context, *Node) error {
	return []func(context.Context, *Node) error{
		adoptAdminKey,
		addProjections,
		addAudit,
		addPublishers,
		addOAuth,
		addMCP,
		addTelemetry,
		addConsole,
	}
}

// Open opens the store and restores the node from it.
func Open(ctx context.Context, config Config) (*Node, error) {
	public, err := site.New(config.PublicURL, config.AllowedOrigins)
	if err != nil {
		return nil, err
	}
	storage, err := OpenStorage(ctx, config.StorageConfig, config.Log)
	if err != nil {
		return nil, err
	}
	n := &Node{Storage: storage, Config: config, Site: public, mounts: map[string]http.Handler{}}
	if err := n.open(ctx); err != nil {
		return nil, errors.Join(err, n.Close())
	}
	return n, nil
}

func (n *Node) open(ctx context.Context) (err error) {
	if n.Secret, err = n.Unlock(ctx); err != nil {
		return err
	}
	if err := n.startBroker(ctx); err != nil {
		return err
	}
	n.routes = n.Broker.APIConfig()
	n.routes.RateLimit, n.routes.ClientTimeout, n.routes.Site = n.Config.RateLimit, n.Config.ClientTimeout, n.Site
	for _, add := range features() {
		if err := add(ctx, n); err != nil {
			return err
		}
	}
	n.API = httpapi.New(n.routes)
	for pattern, handler := range n.mounts {
		n.API.Mount(pattern, handler)
	}
	return nil
}

func (n *Node) startBroker(ctx context.Context) (err error) {
	config := n.Config.Broker
	config.Log = n.Config.Log
	if n.Config.StatusURL != "" {
		if config.Status, err = statusurl.New(n.Config.StatusURL); err != nil {
			return err
		}
	}
	if config.RestoredAt, err = n.restoredAt(ctx); err != nil {
		return err
	}
	if n.Broker, err = OpenBroker(ctx, n.Store, n.Secret, config); err != nil {
		return err
	}
	n.replica = n.Broker.start(ctx)
	n.addLoop(n.Broker.Deadlines.Run)
	n.addLoop(func(ctx context.Context) { n.clock.Converge(ctx, n.Broker.whileIdle) })
	return nil
}

// Serve answers on listener until ctx ends, and then shuts down gracefully: waits
// answer at once, doorbells rotate, and requests under way are finished.
func (n *Node) Serve(ctx context.Context, listener net.Listener) error {
	web := n.API.Server()
	web.TLSConfig, n.localURL = n.Config.TLS, site.LocalURL(listener, n.Config.TLS != nil)
	// Tasks outlast the requests, which may wait for them.
	background, stopTasks := context.WithCancel(context.WithoutCancel(ctx))
	group, ctx := errgroup.WithContext(ctx)
	for _, task := range n.tasks {
		group.Go(func() error { return task(background) })
	}
	group.Go(func() error { return listen(web, listener) })
	group.Go(func() error {
		defer stopTasks()
		select {
		case <-ctx.Done():
		case <-n.replica.done:
		}
		grace, cancel := context.WithTimeout(background, shutdownGrace)
		defer cancel()
		if err := errors.Join(web.Shutdown(grace), n.API.Shutdown(grace)); err != nil {
			n.Config.Log.Warn().Msg("dropped requests that did not finish in time")
		}
		return errors.Join(web.Close(), n.replica.failure())
	})
	return group.Wait()
}

func listen(web *http.Server, listener net.Listener) (err error) {
	if web.TLSConfig == nil {
		err = web.Serve(listener)
	} else {
		err = web.ServeTLS(listener, "", "")
	}
	if errors.Is(err, http.ErrServerClosed) {
		return nil
	}
	return fmt.Errorf("serve on %s: %w", listener.Addr(), err)
}

// Close saves a last checkpoint and closes the store. Call it after Serve has returned.
func (n *Node) Close() error {
	if n.replica != nil {
		n.replica.stop()
	}
	return n.Storage.Close()
}

// addTask has Serve run task until its context ends. An error from it stops the node.
func (n *Node) addTask(task func(context.Context) error) { n.tasks = append(n.tasks, task) }

// addLoop is addTask for a task that cannot fail.
func (n *Node) addLoop(loop func(context.Context)) {
	n.addTask(func(ctx context.Context) error {
		loop(ctx)
		return nil
	})
}
