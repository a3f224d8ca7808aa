// Package localmcp offers the tools of an MCP server on this computer, which it
// starts, speaks to over stdio, and restarts when it dies.
package localmcp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/go-json-experiment/json"
	"github.com/rs/zerolog"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/policy"
	"github.com/onceward/onceward/desktop/tool"
	"github.com/onceward/onceward/internal/sleep"
)

// Separator stands between a server's name and its tool's.
const Separator = "__"

const (
	// startTimeout allows for a server that a package runner fetches first.
	startTimeout = 2 * time.Minute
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

	mu sync.Mutex
	// instance is nil while the server is down, and then down says why.
	instance *instance
	down     error
	tools    []tool.Tool
	changed  chan struct{}
}

// New describes a server that gets env, with spec.Env added, as its whole environment.
func New(name string, spec policy.Server, env []string, log zerolog.Logger) *Server {
	s := &Server{
		name: name, spec: spec, env: env, log: log.With().Str("mcpServer", name).Logger(),
		tried: make(chan struct{}), changed: make(chan struct{}),
	}
	s.markTried = sync.OnceFunc(func() { close(s.tried) })
	s.fail(errors.New("it is still starting"))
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
		if errors.Is(err, errIgnoredCancel) {
			s.log.Info().Msg("the local MCP server did not answer a cancelled call; restarting it")
			continue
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

// serve runs one process of the server, and returns why it ended.
func (s *Server) serve(ctx context.Context) error {
	running, err := start(ctx, s.name, s.spec, s.env)
	if err != nil {
		s.fail(err)
		return err
	}
	defer running.close()
	for err == nil {
		if err = s.list(ctx, running); err == nil {
			s.markTried()
			err = running.awaitChange(ctx)
		}
	}
	// A server that the desktop itself stops is back at once. Its tools stay on offer, and their calls wait.
	if err = running.beginStop(err, tool.DefaultGrace); !errors.Is(err, errIgnoredCancel) {
		s.fail(err)
	}
	return err
}

// list publishes the server's tools. None is ReadOnly, whatever the server says of it.
func (s *Server) list(ctx context.Context, running *instance) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	var tools []tool.Tool
	for listed, err := range running.session.Tools(ctx, nil) {
		if err != nil {
			return fmt.Errorf("it did not list its tools: %w", err)
		}
		name := s.name + Separator + listed.Name
		schema, err := json.Marshal(listed.InputSchema, json.Deterministic(true))
		if err = errors.Join(err, onceward.ToolNames.Check(name)); err != nil {
			s.log.Warn().Err(err).Str("tool", api.Visible(listed.Name)).Msg("leaving out a tool")
			continue
		}
		tools = append(tools, tool.Tool{
			Name: name, Description: listed.Description, InputSchema: schema,
			Run: func(ctx context.Context, call tool.Call) tool.Result { return s.call(ctx, listed.Name, call) },
		})
	}
	s.publish(running, nil, tools)
	return nil
}

// call runs a tool in the server's present process, or in the next if that one is being stopped.
func (s *Server) call(ctx context.Context, name string, call tool.Call) tool.Result {
	for ctx.Err() == nil {
		s.mu.Lock()
		running, down, changed := s.instance, s.down, s.changed
		s.mu.Unlock()
		if running == nil {
			return tool.Refuse(down)
		}
		if result, taken := running.call(ctx, name, call); taken {
			return result
		}
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
	return tool.Refuse(fmt.Errorf("it was not yet sent to the local MCP server %q when %w", s.name, context.Cause(ctx)))
}

// fail marks every tool unavailable. A server that never listed any gets one
// entry in their place, so that its health shows all the same.
func (s *Server) fail(why error) {
	down := fmt.Errorf("the local MCP server %q is not running: %w", s.name, why)
	tools, _ := s.Tools()
	if tools = slices.Clone(tools); len(tools) == 0 {
		tools = []tool.Tool{{Name: s.name + Separator, Description: "Stands for the tools of a local MCP server that has not listed them."}}
	}
	for i := range tools {
		tools[i].Unavailable = down.Error()
	}
	s.publish(nil, down, tools)
}

func (s *Server) publish(running *instance, down error, tools []tool.Tool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	close(s.changed)
	s.instance, s.down, s.tools, s.changed = running, down, tools, make(chan struct{})
}
