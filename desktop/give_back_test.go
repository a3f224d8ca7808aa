package desktop_test

import (
	"net/http"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop"
)

func TestGivingACallBack(t *testing.T) {
	scenario(t, "it runs once the person has allowed it, under a new token", func(r *rig) {
		r.start()
		c := r.offer("a", "risky", `{}`)
		r.gaveBack(c)
		(<-r.asked).answer <- onceward.Allow
		r.pass(0)
		r.reported(c, success)
		assert.NotEqual(r, c.asks[0].ExecutionToken, c.token)
	})
	scenario(t, "a stale offer costs neither the call nor its question", func(r *rig) {
		r.start()
		c := r.offer("a", "risky", `{}`)
		<-r.asked
		r.ring(api.RingCall, "a")
		r.pass(0)
		(<-r.asked).answer <- onceward.Allow
		r.pass(0)
		r.reported(c, success)
	})
	scenario(t, "a refused claim that lands late is reported as not started", func(r *rig) {
		r.start()
		c := r.offer("a", "risky", `{}`)
		<-r.asked
		r.ring(api.RingCall, "a")
		r.pass(0)
		require.NotEmpty(r, c.refusedToken)
		r.with(func() { c.token = c.refusedToken })
		r.cancel(c)
		r.neverStarted(c, "interrupted")
	})
	scenario(t, "a server that will not take it back is told that it did not start", func(r *rig) {
		r.start()
		r.neverStarted(r.offer("a", "risky", `{}`, func(c *call) { c.lapsed = true }), "it has none")
	})
	scenario(t, "after a crash before the server heard, it is reported as not started", func(r *rig) {
		r.start()
		r.fail(errDown, "ask")
		c := r.offer("a", "risky", `{}`)
		r.restart(slices.Clone(r.disk.Bytes))
		r.neverStarted(c, "interrupted")
	})
	scenario(t, "after a crash while it waits, it can still be allowed", func(r *rig) {
		r.start()
		c := r.offer("a", "risky", `{}`)
		<-r.asked
		r.restart(slices.Clone(r.disk.Bytes))
		assert.Len(r, r.requests["complete"], 1, "a report under the next token could land after that has run")
		(<-r.asked).answer <- onceward.Allow
		r.pass(0)
		r.reported(c, success)
	})
}

func TestAServerOfAnotherProtocolVersionIsRefused(t *testing.T) {
	scenario(t, "version 2", func(r *rig) {
		r.stop, r.config.Journal = func() {}, r.disk
		r.fault = func(string) (*http.Response, error) {
			return answer(http.StatusOK, api.Registered{Enabled: true, ProtocolVersion: 2}), nil
		}
		executor, err := desktop.New(r.config)
		require.NoError(r, err)
		assert.ErrorContains(r, executor.Run(r.Context()), "speaks version 2")
		assert.Empty(r, r.requests["inbox"])
	})
}
