package e2e_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/adapters/httpapi"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/test/e2e"
)

// memoryCapMiB is what a server may have resident while it is at all of its limits.
const memoryCapMiB = 1024

func TestEveryLimitAtOnceUnderACapOnMemory(t *testing.T) {
	server := e2e.Serve(t, "--pickup-window", "1h", "--lease", "1h", "--offline-after", "1h")
	var all sync.WaitGroup // and not t.Parallel, which runs only as many as there are cores
	for name, reach := range map[string]func(limited){
		"arguments": limited.arguments, "bulk": limited.bulk, "turn": limited.turn,
		"slot": limited.slot, "inbox": limited.inbox, "rate": limited.rate, "tools": limited.tools,
	} {
		all.Go(func() { t.Run(name, func(t *testing.T) { reach(limited{t, server, name}) }) })
	}
	all.Wait()

	require.NoError(t, server.Admin.Ready(t.Context()))
	peak := e2e.PeakMiB(t, server.Pid())
	t.Logf("the server's peak was %d MiB", peak)
	assert.Less(t, peak, memoryCapMiB)
}

// limited is one user, who goes up to a limit and then past it.
type limited struct {
	*testing.T
	server *e2e.Server
	user   string
}

func (l limited) arguments() {
	turn := l.open("")
	submit := func(args api.JSON) error {
		_, err := l.server.Admin.Submit(l.Context(), turn, api.Submit{Tool: "tool", Args: args}, 0)
		return err
	}
	nested := func(depth int) api.JSON {
		return api.JSON(strings.Repeat(`{"a":`, depth) + "0" + strings.Repeat("}", depth))
	}
	for range 20 {
		require.NoError(l, submit(objectOf(onceward.MaxArgsBytes)))
	}
	l.refused(submit(objectOf(onceward.MaxArgsBytes+1)), onceward.CodeTooLarge, "1 MiB")
	require.NoError(l, submit(nested(onceward.MaxNesting)))
	l.refused(submit(nested(onceward.MaxNesting+1)), onceward.CodeInvalid, "256")
	require.Error(l, submit(nested(100_000)))
}

func (l limited) turn() {
	turn := l.open("")
	oneMore := func() error {
		_, err := l.server.Admin.Submit(l.Context(), turn, api.Submit{Tool: "tool"}, 0)
		return err
	}
	for round := range onceward.MaxCallsPerTurn / onceward.MaxOpenCalls {
		calls := l.submit(turn, onceward.MaxOpenCalls, "")
		if round == 0 {
			l.refused(oneMore(), onceward.CodeLimitReached, "1000 open calls")
		}
		l.each(calls, func(id string) error { _, err := l.server.Admin.StopCall(l.Context(), id); return err })
	}
	l.refused(oneMore(), onceward.CodeLimitReached, "10000 calls")
}

func (l limited) slot() {
	const slot = "screen"
	l.submit(l.open(""), 1, slot)
	waiters := l.submit(l.open(""), onceward.MaxWaiters, slot)
	turnedAway, err := l.server.Admin.Wait(l.Context(), l.submit(l.open(""), 1, slot)[0].ID)
	require.NoError(l, err)
	assert.Equal(l, onceward.LineFull, turnedAway.Settlement.Reason)
	last, err := l.server.Admin.Call(l.Context(), waiters[len(waiters)-1].ID, 0)
	require.NoError(l, err)
	assert.Equal(l, onceward.Queued, last.State)
}

func (l limited) inbox() {
	device := l.device()
	stopped := l.open(device.ID())
	l.each(l.submit(stopped, onceward.MaxInboxItems+1, ""), func(id string) error {
		_, err := device.Claim(l.Context(), id, api.Claim{})
		return err
	})
	_, err := l.server.Admin.StopTurn(l.Context(), stopped)
	require.NoError(l, err)
	l.submit(l.open(device.ID()), onceward.MaxInboxItems+1, "")

	inbox, err := device.Inbox(l.Context())
	require.NoError(l, err)
	kinds := map[api.ItemKind]int{}
	for _, item := range inbox.Items {
		kinds[item.Kind]++
	}
	assert.Equal(l, map[api.ItemKind]int{api.ItemCall: onceward.MaxInboxItems, api.ItemCancel: onceward.MaxInboxItems}, kinds)
}

func (l limited) rate() {
	device := l.device(client.WithoutRetries())
	var err error
	sent := 1 // the registration
	for ; err == nil && sent < 10*httpapi.DefaultRateLimit; sent++ {
		_, err = device.Inbox(l.Context())
	}
	assert.Equal(l, onceward.CodeRateLimited, onceward.CodeOf(err), "%v", err)
	assert.Greater(l, sent, httpapi.DefaultRateLimit)
}

func (l limited) tools() {
	device, registration := l.device(), laptop
	for i := range onceward.MaxTools + 1 {
		registration.Tools = append(registration.Tools, api.Tool{Name: fmt.Sprint("tool_", i)})
	}
	_, err := device.Register(l.Context(), registration)
	l.refused(err, onceward.CodeInvalid, "1000 tools")
	registration.Tools = registration.Tools[1:]
	_, err = device.Register(l.Context(), registration)
	require.NoError(l, err)
}

var laptop = api.Register{Name: "laptop", AppVersion: "1", Platform: "linux", Capabilities: onceward.Capabilities{Executor: 1, Terminal: true}}

func (l limited) device(options ...client.Option) *client.Device {
	session, err := l.server.Admin.OpenSession(l.Context(), api.OpenSession{User: l.user})
	require.NoError(l, err)
	device, err := client.NewDevice(l.server.URL, session.Token, uuid.NewString(), options...)
	require.NoError(l, err)
	l.Cleanup(device.Close)
	_, err = device.Register(l.Context(), laptop)
	require.NoError(l, err)
	return device
}

// open opens a turn, which is unbound if there is no device.
func (l limited) open(device string) string {
	turn, err := l.server.Admin.OpenTurn(l.Context(), client.NewID(), api.OpenTurn{User: l.user, DeviceID: device})
	require.NoError(l, err)
	return turn.ID
}

func (l limited) submit(turn string, count int, slot string) []api.Call {
	steps := make([]api.Submit, count)
	for i := range steps {
		steps[i] = api.Submit{Tool: "tool", Slot: slot}
	}
	calls, err := l.server.Admin.Steps(l.Context(), turn, steps, 0)
	require.NoError(l, err)
	return calls
}

func (l limited) each(calls []api.Call, do func(id string) error) {
	var group errgroup.Group
	group.SetLimit(256)
	for _, call := range calls {
		group.Go(func() error { return do(call.ID) })
	}
	require.NoError(l, group.Wait())
}

func (l limited) refused(err error, code onceward.Code, limit string) {
	l.Helper()
	assert.Equal(l, code, onceward.CodeOf(err))
	assert.ErrorContains(l, err, limit)
}

// objectOf returns a JSON object of exactly size bytes.
func objectOf(size int) api.JSON { return fmt.Appendf(nil, `{"a":"%s"}`, strings.Repeat("x", size-8)) }
