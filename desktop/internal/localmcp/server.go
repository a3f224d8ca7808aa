// Package localmcp offers the tools of an MCP server on this computer, which it
// starts, speaks to over stdio, and restarts when it dies.
package localmcp

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/rs/zerolog"

	"github.com/onceward/onceward/desktop/policy"
	"github.com/onceward/onceward/desktop/tool"
	"github.com/onceward/onceward/internal/sleep"
)

// Separator stands between a server's name and its tool's.
const Separator = "__"

const (
	// startWithin allows for a server that a package runner fetches first.
	startWithin = 2 * time.Minute
	// healthyAfter is how long a server must have lived for its next restart to be prompt.
	healthyAfter = time.Minute
)

// Server is a tool.Source. While its process is down, its tools are listed as unavailable.
type Server struct {
	name string
	spec policy.Server
	env  []string
	log  zerolog.Logger

	tried     chan struct{}
	markTried func()

	mu      sync.Mutex
	tools   []tool.Tool
	changed chan struct{}
}

// New describes a server that gets env, with spec.Env added, as its whole environment.
func New(name string, spec policy.Server, env []string, log zerolog.Logger) *Server {
	s := &Server{
		name: name, spec: spec, env: env, log: log.With().Str("mcpServer", name).Logger(),
		tried: make(chan struct{}), changed: make(chan struct{}),
	}
	s.markTried = sync.OnceFunc(func() { close(s.tried) })
	s.fail("it is still starting")
	return s
}

// Tools implements tool.Source.
func (s *Server) Tools() ([]tool.Tool, <-chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.tools, s.changed
}

// Tried is closed once the first start has succeeded or failed.
func (s *Server) Tried() <-chan struct{} { return s.tried }

// Run keeps the server running until ctx ends, and then stops it.
func (s *Server) Run(ctx context.Context) {
	pauses := &backoff.ExponentialBackOff{InitialInterval: 500 * time.Millisecond, MaxInterval: 30 * time.Second, Multiplier: 2, RandomizationFactor: 0.2}
	for {
		began := time.Now()
		err := s.serve(ctx)
		s.markTried()
		if ctx.Err() != nil {
			return
		}
		if time.Since(began) > healthyAfter {
			pauses.Reset()
		}
		s.log.Warn().Err(err).Msg("the local MCP server is down; restarting it")
		if !sleep.For(ctx, pauses.NextBackOff()) {
			return
		}
	}
}

// serve is one life of the server's process.
func (s *Server) serve(ctx context.Context) (err error) {
	life, err := start(ctx, s.spec, s.env)
	if err != nil {
		s.fail(err.Error())
		return err
	}
	defer life.stop()
	defer func() { s.fail(err.Error()) }() // before the stop, which can take its whole grace
	for {
		tools, err := life.tools(ctx, s.name, s.log)
		if err != nil {
			return fmt.Errorf("it did not list its tools: %w", err)
		}
		s.publish(tools)
		s.markTried()
		if err := life.awaitChange(ctx); err != nil {
			return err
		}
	}
}

// fail marks every tool unavailable. A server that never listed any gets one
// entry in their place, so that its health shows all the same.
func (s *Server) fail(why string) {
	tools, _ := s.Tools()
	if tools = slices.Clone(tools); len(tools) == 0 {
		tools = []tool.Tool{{Name: s.name + Separator, Description: "Stands for the tools of a local MCP server that has not listed them."}}
	}
	for i := range tools {
		tools[i].Unavailable = fmt.Sprintf("the local MCP server %q is not running: %s", s.name, why)
	}
	s.publish(tools)
}

func (s *Server) publish(tools []tool.Tool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	close(s.changed)
	s.tools, s.changed = tools, make(chan struct{})
}
