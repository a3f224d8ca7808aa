package desktop_test

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop"
	"github.com/onceward/onceward/desktop/journal"
)

const (
	success = onceward.StatusSuccess
	failure = onceward.StatusError
	unknown = `"outcomeUnknown":true`
)

func TestCalls(t *testing.T) {
	scenario(t, "a busy desktop claims from the ring and pulls no more than an idle one", func(r *rig) {
		r.start()
		pulls := len(r.requests["inbox"])
		for i := range 100 {
			r.reported(r.offer(fmt.Sprint(i), "work", `{}`), success)
		}
		assert.Len(r, r.requests["inbox"], pulls)
	})
	scenario(t, "every ring is lost", func(r *rig) {
		r.fail(errDown, "stream")
		r.start()
		c := r.offer("a", "work", `{}`)
		r.pass(10 * time.Second)
		r.reported(c, success)
	})
	scenario(t, "32 run at once, and the rest queue in order against their budgets", func(r *rig) {
		r.start()
		for i := range desktop.DefaultParallel {
			r.offer(fmt.Sprint(i), "work", fmt.Sprintf(`{"seconds":%d}`, 90+i))
		}
		short := r.offer("short", "work", `{}`, within(100*onceward.Second), func(c *call) { c.claim.MinTime = 45 * onceward.Second })
		stopped := r.offer("stopped", "work", `{}`)
		first, second := r.offer("first", "work", `{"seconds":99}`, within(98*onceward.Second)), r.offer("second", "work", `{}`)
		r.cancel(stopped)
		r.neverStarted(stopped, "stopped")
		r.pass(56 * time.Second)
		r.neverStarted(short, `"reason":"out_of_time"`)
		assert.Len(r, r.started, desktop.DefaultParallel)
		r.pass(41 * time.Second)
		assert.Equal(r, []string{"first", "second"}, r.started[desktop.DefaultParallel:])
		r.reported(first, failure, `"timedOut":true`, "after 7s")
		r.reported(second, success)
	})
	scenario(t, "a hanging action is stopped early enough for its own report", func(r *rig) {
		r.start()
		c := r.offer("a", "work", `{"seconds":99}`, within(2000))
		r.pass(1749 * time.Millisecond)
		assert.Empty(r, c.reports)
		r.pass(time.Millisecond)
		r.reported(c, failure, `"timedOut":true`, `"doNotRetry":true`, "partial", `"graceMs":125`)
	})
	scenario(t, "Stop, a panic, a dead tool and an oversize result each cost one call", func(r *rig) {
		r.start()
		c := r.offer("a", "work", `{"seconds":99}`)
		r.cancel(c)
		r.reported(c, onceward.StatusCancelled, "partial", `"graceMs":2000`)
		r.reported(r.offer("b", "panic", `{}`), failure, unknown)
		r.neverStarted(r.offer("c", "broken", `{}`), "its server is down")
		r.reported(r.offer("d", "work", `{"size":9000000}`), success, `"resultShortened":true`)
		r.reported(r.offer("e", "work", fmt.Sprintf(`{"size":%d}`, onceward.MaxBodyBytes/4*3-30)), success, `"resultShortened":true`)
	})
	scenario(t, "the trace goes on to the tool", func(r *rig) {
		const trace = "4bf92f3577b34da6a3ce929d0e0e4736"
		r.start()
		r.reported(r.offer("a", "work", `{}`, func(c *call) { c.claim.Traceparent = "00-" + trace + "-00f067aa0ba902b7-01" }), success, trace)
	})
	scenario(t, "a shutdown stops and reports what is running", func(r *rig) {
		r.start()
		c := r.offer("a", "work", `{"seconds":99}`)
		r.stop()
		r.reported(c, failure, unknown, "shut down")
	})
}

func TestLeases(t *testing.T) {
	scenario(t, "renewals outlast a short outage, and 410 stops the action", func(r *rig) {
		r.start()
		c := r.offer("a", "work", `{"seconds":999}`)
		r.fail(errDown)
		r.pass(45 * time.Second)
		r.fail(nil)
		r.pass(5 * time.Minute)
		assert.Empty(r, c.reports)
		r.with(func() { c.lapsed = true })
		r.pass(20 * time.Second)
		r.reported(c, onceward.StatusCancelled)
	})
	scenario(t, "it fences itself in an outage, and reports hours later", func(r *rig) {
		r.start()
		c := r.offer("a", "work", `{"seconds":61}`)
		r.fail(errDown)
		r.pass(3 * time.Hour)
		r.fail(nil)
		r.pass(6 * time.Second)
		r.reported(c, failure, unknown, "lease ran out")

		dials, gaps := r.requests["stream"], map[time.Duration]bool{}
		for i := 20; i < len(dials); i++ {
			gap := dials[i].Sub(dials[i-1])
			require.InDelta(r, 4.5, gap.Seconds(), 1.5, "capped, and never eager")
			gaps[gap] = true
		}
		assert.Greater(r, len(gaps), 100, "jittered")
	})
	scenario(t, "on waking past the lease it stops the action and redials", func(r *rig) {
		r.start()
		c := r.offer("a", "work", `{"seconds":99}`)
		r.slept.Add(int64(2 * time.Minute))
		r.pass(1200 * time.Millisecond)
		r.reported(c, failure, unknown, "lease ran out")
		assert.Len(r, r.requests["stream"], 2)
	})
	scenario(t, "it sleeps past the lease between claim and spawn", func(r *rig) {
		r.disk.before = func(write int) error {
			if write == 2 {
				r.slept.Add(int64(2 * time.Minute))
			}
			return nil
		}
		r.start()
		r.neverStarted(r.offer("a", "work", `{}`), "lease ran out")
	})
	scenario(t, "a half-open doorbell is redialled", func(r *rig) {
		r.start()
		r.pass(time.Minute)
		assert.Len(r, r.requests["stream"], 2)
		r.reported(r.offer("a", "work", `{}`), success)
	})
}

func TestTheJournal(t *testing.T) {
	for step, want := range []string{`"notStarted":true`, unknown, `"output"`} {
		scenario(t, fmt.Sprint("a crash after write ", step+1), func(r *rig) {
			r.disk.before = func(write int) error {
				if write <= step+1 {
					return nil
				}
				r.fail(errDown) // from here on it is as good as dead
				return errFull
			}
			r.start()
			r.fail(errDown, "complete")
			c := r.offer("a", "work", `{}`)

			r.restart(slices.Clone(r.disk.Bytes))
			require.Len(r, c.reports, 1)
			assert.Contains(r, string(c.reports[0].Data), want)
			assert.Len(r, r.started, min(step, 1))
		})
	}
	scenario(t, "a crash before the claim landed", func(r *rig) {
		r.start()
		r.fail(errDown, "claim")
		c := r.offer("a", "work", `{}`)
		r.restart(slices.Clone(r.disk.Bytes))
		r.neverStarted(c, "interrupted before it began")
	})
	scenario(t, "a claim whose reply was lost, and that was then stopped, is confirmed", func(r *rig) {
		r.start()
		r.fail(errDown, "claim")
		c := r.offer("a", "work", `{}`)
		stored, err := journal.Open(&journal.Memory{Bytes: slices.Clone(r.disk.Bytes)})
		require.NoError(r, err)
		c.token = stored.Unfinished()[0].Token.String()
		stored.Close()
		r.cancel(c)
		r.fail(nil)
		r.pass(11 * time.Second)
		r.neverStarted(c, "")
	})
	for write := 1; write <= 2; write++ {
		scenario(t, fmt.Sprint("the disk is full at write ", write), func(r *rig) {
			r.disk.before = func(n int) error { return map[int]error{write: errFull}[n] }
			r.start()
			r.neverStarted(r.offer("a", "work", `{}`), "no space left")
			r.reported(r.offer("b", "work", `{}`), success)
		})
	}
	scenario(t, "a restored server cancels calls that never came here", func(r *rig) {
		recent := &call{id: "recent", listedAs: api.ItemCancel, restoredAge: onceward.Hour}
		forgotten := &call{id: "older than the journal", listedAs: api.ItemCancel, restoredAge: 8 * 24 * onceward.Hour}
		claimed := &call{id: "claimed, or with a fallback", listedAs: api.ItemCancel}
		r.with(func() { r.calls = []*call{recent, forgotten, claimed} })
		r.start()
		r.neverStarted(recent, "restored from a backup")
		assert.Empty(r, forgotten.reports)
		assert.Empty(r, claimed.reports)
	})
	scenario(t, "a restored server offers or cancels a call that ran days ago", func(r *rig) {
		r.start()
		c := r.offer("a", "work", `{}`)
		r.pass(15 * time.Minute)
		r.stop()
		r.pass(6 * 24 * time.Hour)
		r.restart(r.disk.Bytes)
		c.reports = nil
		r.cancel(c)
		r.reported(c, success, "resultOmitted")
		r.reported(r.offer("a", "work", `{}`), success, "did not run it again")
		r.reported(r.offer("a", "work", `{"other":1}`), failure, `"notStarted":true`, "same id")
		assert.Equal(r, []string{"a"}, r.started)
	})
	for _, args := range []string{`{}`, `{"other":1}`} {
		scenario(t, "a crash after claiming a finished call's id, offered again with "+args, func(r *rig) {
			r.start()
			r.reported(r.offer("a", "work", `{}`), success)
			r.stop()
			r.restart(r.disk.Bytes)
			r.fail(errDown, "complete")
			c := r.offer("a", "work", args)
			r.restart(slices.Clone(r.disk.Bytes))
			r.cancel(c)
			r.reported(c, failure, unknown, "a call with this id before (succeeded)")
			assert.Equal(r, []string{"a"}, r.started)
		})
	}
	scenario(t, "a crash after claiming again a call that never started", func(r *rig) {
		r.start()
		r.offer("a", "broken", `{}`)
		r.stop()
		r.restart(r.disk.Bytes)
		r.fail(errDown, "complete")
		c := r.offer("a", "broken", `{}`)
		r.restart(slices.Clone(r.disk.Bytes))
		r.cancel(c)
		r.neverStarted(c, "")
	})
	scenario(t, "a proxy's refusal does not cost the result", func(r *rig) {
		r.start()
		c := r.offer("a", "work", `{"seconds":1}`)
		r.with(func() {
			r.fault = func(string) (*http.Response, error) { return answer(http.StatusNotFound, "no such host"), nil }
		})
		r.pass(2 * time.Second)
		r.fail(nil)
		r.cancel(c)
		r.reported(c, success, `"output"`)
	})
}

func TestALostSessionEndsTheExecutor(t *testing.T) {
	for status, want := range map[int]error{http.StatusUnauthorized: desktop.ErrSignedOut, http.StatusConflict: desktop.ErrRevoked} {
		scenario(t, fmt.Sprint(status), func(r *rig) {
			r.stop, r.config.Journal = func() {}, r.disk
			r.config.Ready = func(string) {
				r.with(func() {
					r.fault = func(route string) (*http.Response, error) {
						return answer(map[bool]int{true: status, false: http.StatusUnauthorized}[route == "devices"], nil), nil
					}
				})
			}
			executor, err := desktop.New(r.config)
			require.NoError(r, err)
			assert.ErrorIs(r, executor.Run(r.Context()), want)
			assert.Equal(r, api.ProtocolVersion, r.device.Capabilities.Executor)
		})
	}
}

func TestPlainHTTPIsForLoopbackOnly(t *testing.T) {
	for server, allowed := range map[string]bool{
		"http://127.0.0.1:7420": true, "http://[::1]:1": true, "http://LocalHost": true, "https://broker.test": true,
		"http://broker.test": false, "HTTP://192.0.2.1": false, "http://localhost.test": false, "http://127.0.0.1@broker.test": false,
	} {
		_, err := desktop.New(desktop.Config{Server: server, Token: "token", DeviceID: deviceID, Journal: &journal.Memory{}})
		assert.Equal(t, allowed, err == nil, server)
	}
}
