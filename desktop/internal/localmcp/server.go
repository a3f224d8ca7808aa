// Package localmcp offers the tools of an MCP server on this computer: one that it starts,
// speaks to over stdio and restarts when it dies, or one that listens on loopback HTTP.
package localmcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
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
	// startTimeout allows for a server that a package runner fetches first.
	startTimeout = 2 * time.Minute
	// healthyAfter is how long a server must have lived for its next restart to be prompt.
	healthyAfter = time.Minute
)

// Config is what the servers of one desktop share.
type Config struct {
	// Env is a server's whole environment, but for what its own entry adds.
	Env []string
	// StateDir takes the last output of a server that has ended.
	StateDir string
	Log      zerolog.Logger
}

// Server is a tool.Source. While it is down, its tools are listed as unavailable.
type Server struct {
	name   string
	spec   policy.Server
	config Config
	log    zerolog.Logger

	// called is set once the present instance has been given a call.
	called    atomic.Bool
	tried     chan struct{}
	markTried func()

	mu sync.Mutex
	// instance is nil while the server is down, and then down says why.
	instance *instance
	down     error
	tools    []tool.Tool
	changed  chan struct{}
}

// New describes a server.
func New(name string, spec policy.Server, config Config) *Server {
	s := &Server{name: name, config: config, log: config.Log.With().Str("mcpServer", name).Logger(), tried: make(chan struct{}), changed: make(chan struct{})}
	var unset []string
	if s.spec, unset = expanded(spec, config.Env); len(unset) > 0 {
		s.log.Warn().Strs("variables", unset).Msg("the local MCP server's entry names variables that are not set; they are passed on as they are written")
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
		began, tail := time.Now(), &logTail{}
		s.called.Store(false)
		err := s.serve(ctx, tail)
		if ctx.Err() != nil {
			s.markTried()
			return
		}
		if errors.Is(err, errIgnoredCancel) {
			s.log.Info().Msg("the local MCP server did not answer a cancelled call; restarting it")
			continue
		}
		if time.Since(began) > healthyAfter {
			pauses.Reset()
		}
		s.reportDown(err, tail.lines(), s.called.Load())
		s.markTried()
		if !sleep.For(ctx, pauses.NextBackOff()) {
			return
		}
	}
}

// serve runs one session with the server, and returns why it ended.
func (s *Server) serve(ctx context.Context, tail io.Writer) error {
	running, err := start(ctx, s.name, s.spec, s.config.Env, tail)
	if err != nil {
		s.fail(fmt.Errorf("%w; the desktop's log on that computer may say more", err))
		return err
	}
	err = running.beginStop(s.follow(ctx, running), tool.DefaultGrace)
	// A server that the desktop itself stops is back at once. Its tools stay on offer, and their calls wait.
	if !errors.Is(err, errIgnoredCancel) {
		s.fail(err)
	}
	return running.end()
}

// follow publishes the server's tools, and again whenever they change, until it is of no more use.
func (s *Server) follow(ctx context.Context, running *instance) error {
	var published []listedTool
	for isFirst := true; ; isFirst = false {
		listed, err := running.listTools(ctx)
		if err != nil {
			return err
		}
		if isFirst || !reflect.DeepEqual(listed, published) {
			published = listed
			s.publish(running, nil, s.toolsOf(listed))
			s.markTried()
		}
		if err := running.awaitChange(ctx); err != nil {
			return err
		}
	}
}

// toolsOf passes a server's hints on, and trusts none: no tool is ReadOnly, whatever the server says of it.
func (s *Server) toolsOf(all []listedTool) (tools []tool.Tool) {
	for _, listed := range all {
		tools = append(tools, tool.Tool{
			Name: offeredName(s.name, listed.Name), Title: listed.Title, Description: listed.Description,
			InputSchema: objectOrNil(listed.InputSchema), Annotations: objectOrNil(listed.Annotations),
			Run: func(ctx context.Context, call tool.Call) tool.Result { return s.call(ctx, listed.Name, call) },
		})
	}
	return tools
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
		s.called.Store(true)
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
