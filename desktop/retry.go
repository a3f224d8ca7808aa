package desktop

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/internal/wake"
)

const (
	firstPause = 100 * time.Millisecond
	// longestPause brings a fleet back within seconds of a server's restart.
	longestPause = 6 * time.Second
)

// refused reports whether err is the server's last word on a request.
func refused(err error) bool {
	status := client.StatusOf(err)
	return status/100 == 4 && status != http.StatusUnauthorized && !client.Temporary(err)
}

// persist repeats a request until it succeeds or is refused. It gives up when
// ctx ends, and makes no further attempt once a shutdown has begun.
func persist[T any](ctx context.Context, e *Executor, request func(context.Context) (T, error)) (T, error) {
	pauses := newPauses()
	for {
		linked := e.linked.next()
		answer, err := attempt(ctx, e, request)
		if err == nil || refused(err) || ctx.Err() != nil {
			return answer, err
		}
		if client.RetryAfterOf(err) > 0 {
			linked = e.working
		}
		select {
		case <-time.After(e.pause(pauses, err)):
		case <-linked.Done():
		case <-e.working.Done():
		case <-ctx.Done():
		}
		if e.working.Err() != nil {
			return answer, err
		}
	}
}

// attempt makes a request once, abandoning it if its connection becomes suspect.
func attempt[T any](ctx context.Context, e *Executor, request func(context.Context) (T, error)) (T, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(e.severed.next(), cancel)()
	answer, err := request(ctx)
	if client.StatusOf(err) == http.StatusUnauthorized {
		wake.Up(e.mustRegister) // which either mends it or ends the executor
	}
	return answer, err
}

func newPauses() *backoff.ExponentialBackOff {
	return &backoff.ExponentialBackOff{InitialInterval: firstPause, MaxInterval: longestPause, Multiplier: 2}
}

// pause returns how long to wait after err. The jitter is not the library's, so that a seed can decide it.
func (e *Executor) pause(pauses *backoff.ExponentialBackOff, err error) time.Duration {
	return client.RetryAfterOf(err) + time.Duration(float64(pauses.NextBackOff())*(1-e.config.Jitter()/2))
}

// broadcast is an event that can happen again and again. The zero value is ready.
type broadcast struct {
	mu     sync.Mutex
	ctx    context.Context
	cancel context.CancelFunc
}

// next returns a context that ends at the next fire.
func (b *broadcast) next() context.Context {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.ctx == nil || b.ctx.Err() != nil {
		b.ctx, b.cancel = context.WithCancel(context.Background())
	}
	return b.ctx
}

func (b *broadcast) fire() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.cancel != nil {
		b.cancel()
	}
}
