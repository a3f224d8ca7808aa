// Package esdbtest is a stand-in for one EventStoreDB node, which the real client
// reaches over gRPC on loopback. It keeps its events in memory, and serves the
// Append and Read methods as the server's documentation and source describe them.
// It has no TLS, users, gossip, deletion or projections.
package esdbtest

import (
	"context"
	"net"
	"os"
	"sync/atomic"
	"testing"

	"github.com/EventStore/EventStore-Client-Go/v4/protos/streams"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

// URL returns the URL of the real server that ONCEWARD_TEST_ESDB names, in which
// the test leaves its streams behind. Without that, it starts a stand-in.
func URL(t testing.TB) string {
	t.Helper()
	if url := os.Getenv("ONCEWARD_TEST_ESDB"); url != "" {
		return url
	}
	return Start(t).URL()
}

// Server is a stand-in that a test may stop, restart and demote.
type Server struct {
	// Addr is its host and port, which a restart keeps.
	Addr string

	log    *log
	grpc   *grpc.Server
	leader atomic.Pointer[Server]
	served atomic.Int64
	reads  atomic.Int64

	beforeCommit, afterCommit atomic.Pointer[func()]
}

// Start starts a stand-in that holds only system events.
func Start(t testing.TB) *Server {
	t.Helper()
	return start(t, newLog())
}

func start(t testing.TB, log *log) *Server {
	s := &Server{Addr: "127.0.0.1:0", log: log}
	s.Restart(t)
	t.Cleanup(s.Stop)
	return s
}

// URL returns what a client connects to.
func (s *Server) URL() string { return "esdb://" + s.Addr + "?tls=false" }

// Stop breaks every connection and takes no more. The events are kept.
func (s *Server) Stop() {
	if s.grpc != nil {
		s.grpc.Stop()
	}
}

// Restart stops the server if it runs, and starts it.
func (s *Server) Restart(t testing.TB) {
	t.Helper()
	s.Stop()
	listener, err := net.Listen("tcp", s.Addr)
	require.NoError(t, err)
	server := grpc.NewServer()
	streams.RegisterStreamsServer(server, service{Server: s})
	s.Addr, s.grpc = listener.Addr().String(), server
	go func() { _ = server.Serve(listener) }() // It ends with Stop.
}

// Demote starts and returns a new leader with the same events. From then on s is
// a follower that has fallen behind: it refuses appends, and reads that require
// the leader, and answers other reads without the newer events.
func (s *Server) Demote(t testing.TB) *Server {
	t.Helper()
	leader := start(t, s.log.clone())
	s.leader.Store(leader)
	return leader
}

// Chatter appends count system events, as the server's own statistics do.
func (s *Server) Chatter(count int) { s.log.chatter(count) }

// Served returns how many events the server has sent in answer to reads, not counting subscriptions.
func (s *Server) Served() int64 { return s.served.Load() }

// Reads returns how many reads the server has answered.
func (s *Server) Reads() int64 { return s.reads.Load() }

// BeforeCommit makes the next append call hook when its events are written and not yet
// committed, as while they are replicated. Other appends conflict with them, but no read sees them.
func (s *Server) BeforeCommit(hook func()) { s.beforeCommit.Store(&hook) }

// AfterCommit makes the next append to commit call hook before it is answered.
func (s *Server) AfterCommit(hook func()) { s.afterCommit.Store(&hook) }

type service struct {
	streams.UnimplementedStreamsServer
	*Server
}

// notLeader returns a follower's refusal, or nil on the leader.
func (s *Server) notLeader(ctx context.Context) error {
	leader := s.leader.Load()
	if leader == nil {
		return nil
	}
	host, port, _ := net.SplitHostPort(leader.Addr)
	return exception(ctx, codes.NotFound, "not-leader", "leader-endpoint-host", host, "leader-endpoint-port", port)
}

// exception returns an error as the server sends it: named, with its details, in the trailers.
func exception(ctx context.Context, code codes.Code, name string, details ...string) error {
	if err := grpc.SetTrailer(ctx, metadata.Pairs(append(details, "exception", name)...)); err != nil {
		return err
	}
	return status.Error(code, name)
}
