package mcp_test

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop"
	"github.com/onceward/onceward/test/servertest"
)

// runDesktop runs the standard desktop of user "u" until the test ends, and returns once it has registered.
func runDesktop(t *testing.T, s *servertest.Server, options desktop.Options) {
	ready, ended := make(chan struct{}), make(chan struct{})
	signal := sync.OnceFunc(func() { close(ready) })
	options.Server, options.Token = s.URL, must(s.Admin.OpenSession(t.Context(), api.OpenSession{User: "u"})).Token
	options.StateDir, options.Log, options.Ready = t.TempDir(), zerolog.Nop(), func(string) { signal() }
	go func() {
		defer close(ended)
		assert.NoError(t, desktop.Run(t.Context(), options))
	}()
	t.Cleanup(func() { <-ended })
	select {
	case <-ready:
	case <-ended:
		t.FailNow()
	}
}

// approveAll gives every call that asks the first answer on offer, as a person would, and returns their count.
func approveAll(t *testing.T, s *servertest.Server) *atomic.Int32 {
	var approvals atomic.Int32
	var approving sync.WaitGroup
	t.Cleanup(approving.Wait)
	approving.Go(func() {
		for poll := time.Tick(10 * time.Millisecond); t.Context().Err() == nil; <-poll {
			for call, err := range s.Admin.Approvals(t.Context(), "u") {
				if err == nil && call.Assessment != nil {
					approvals.Add(1)
					answer := onceward.Allow
					if call.Assessment.Sandbox.Offered() {
						answer = onceward.AllowSandboxed
					}
					_, _ = s.Admin.Decide(t.Context(), call.ID, answer) // if it fails, the call is listed again
				}
			}
		}
	})
	return &approvals
}
