package eventstore

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/EventStore/EventStore-Client-Go/v4/esdb"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/onceward/onceward/internal/store"
)

const (
	dialTimeout = 10 * time.Second
	// dialWait is how long a request waits for a connection that is being made.
	dialWait = 2 * time.Second
	// redirects bounds how many times a new client may be sent on to the leader.
	redirects = 3
)

var errClosed = fmt.Errorf("%w: the log is closed", store.ErrUnavailable)

// link holds the current client. A client that has failed to find its
// server never tries again, so one that meets a fault is replaced.
type link struct {
	config esdb.Configuration

	mu      sync.Mutex
	current *connection
	closed  bool
}

// A connection is one client, from its dial to its close.
type connection struct {
	// dialled is closed once client and err are set.
	dialled chan struct{}
	client  *esdb.Client
	err     error
	// retired ends when the connection gets no new users. The client is closed
	// only after the last has left, because closing it under a call panics.
	retired context.Context
	retire  context.CancelFunc
	users   sync.WaitGroup
}

func newLink(config *esdb.Configuration) *link {
	config.Logger, config.NodePreference, config.MaxDiscoverAttempts = esdb.NoopLogging(), esdb.NodePreferenceLeader, 1
	return &link{config: *config}
}

// join returns the current connection, dialling if there is none. The caller must call users.Done.
func (l *link) join() (*connection, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return nil, errClosed
	}
	if l.current == nil {
		l.current = &connection{dialled: make(chan struct{})}
		l.current.retired, l.current.retire = context.WithCancel(context.Background())
		go l.serve(l.current)
	}
	l.current.users.Add(1)
	return l.current, nil
}

// serve dials c, and closes its client once it is retired and its last user has left.
func (l *link) serve(c *connection) {
	config := l.config
	if c.client, c.err = esdb.NewClient(&config); c.err == nil {
		defer c.client.Close()
		c.err = findLeader(c.retired, c.client)
	}
	if c.err != nil {
		l.drop(c)
	}
	close(c.dialled)
	<-c.retired.Done()
	c.users.Wait()
}

func (l *link) drop(c *connection) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.current == c {
		l.current = nil
	}
	c.retire()
}

func (l *link) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed = true; l.current != nil {
		l.current.retire()
	}
}

// await returns once the first attempt to connect has ended.
func (l *link) await(ctx context.Context) error {
	c, err := l.join()
	if err != nil {
		return err
	}
	defer c.users.Done()
	return c.await(ctx, 2*dialTimeout)
}

func (c *connection) await(ctx context.Context, timeout time.Duration) error {
	select {
	case <-c.dialled:
		return unavailable(c.err)
	case <-ctx.Done():
		return unavailable(ctx.Err())
	case <-time.After(timeout):
		return unavailable(fmt.Errorf("no connection within %s", timeout))
	}
}

// findLeader reads one event. A follower refuses, naming the leader, to which the client then turns.
func findLeader(ctx context.Context, client *esdb.Client) (err error) {
	ctx, cancel := context.WithTimeout(leaderOnly(ctx), dialTimeout)
	defer cancel()
	for range redirects {
		var read *esdb.ReadStream
		if read, err = client.ReadAll(ctx, fromEnd(), 1); err != nil {
			return err
		}
		_, err = read.Recv()
		read.Close()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if !is(err, esdb.ErrorCodeNotLeader) {
			break
		}
	}
	return err
}

// leaderOnly makes a follower refuse a call, and not answer it from a stale copy.
// The client's own option for this never reaches the wire.
func leaderOnly(ctx context.Context) context.Context {
	return metadata.AppendToOutgoingContext(ctx, "requires-leader", "true")
}

// use calls the server. If it fails with store.ErrUnavailable, nothing was sent.
// It returns when ctx ends, even while the client, which then heeds no context, is looking for a server.
func use[T any](ctx context.Context, l *link, call func(context.Context, *connection) (T, error)) (none T, err error) {
	if err := ctx.Err(); err != nil {
		return none, unavailable(err)
	}
	c, err := l.join()
	if err != nil {
		return none, err
	}
	if err := c.await(ctx, dialWait); err != nil {
		c.users.Done()
		return none, err
	}
	var result T
	done := make(chan error, 1)
	go func() {
		defer c.users.Done()
		var err error
		result, err = call(leaderOnly(ctx), c)
		done <- err
	}()
	select {
	case err = <-done:
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err == nil {
		return result, nil
	}
	refused := is(err, esdb.ErrorCodeWrongExpectedVersion) || status.Code(err) == codes.InvalidArgument
	if !refused && !errors.Is(ctx.Err(), context.Canceled) {
		l.drop(c)
	}
	return none, err
}

func is(err error, code esdb.ErrorCode) bool {
	failure, ok := errors.AsType[*esdb.Error](err)
	return ok && failure.IsErrorCode(code)
}

func unavailable(err error) error {
	if err == nil || errors.Is(err, store.ErrUnavailable) {
		return err
	}
	return fmt.Errorf("%w: EventStoreDB: %w", store.ErrUnavailable, err)
}
