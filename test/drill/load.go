// Package drill puts real servers and desktops under load, for a test to inflict
// faults on, and then checks what callers were told against what really ran.
// Each call appends its own id to a file, or types it into a command that does.
package drill

import (
	"context"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/test/e2e"
)

const (
	callersEach  = 4 // for each desktop
	callsPerTurn = 25
	lease        = 2 * time.Second
	retryPause   = 20 * time.Millisecond
)

// user is whose desktops take the load.
const user = "ada"

// Flags returns those of a server for a load, with deadlines that a short fault can pass.
func Flags(store ...string) []string {
	return append([]string{"--pickup-window", "3s", "--lease", lease.String(), "--rate-limit", "0"}, store...)
}

// Load is callers who each submit a call, wait for its settlement, and submit the next.
type Load struct {
	// Desktops run the calls. A test may kill and restart them.
	Desktops []*e2e.Desktop

	t       *testing.T
	backend *client.Backend
	effects string
	// limit is how many calls may be begun, and begun counts attempts to.
	limit, begun atomic.Int64
	callers      sync.WaitGroup

	mu sync.Mutex
	// told holds each acknowledged call as its caller last saw it.
	told    map[string]api.Call
	settled int
	// inputs marks the calls that type, and watched is the live output that each caller read.
	inputs  map[string]bool
	watched map[string]string
}

// Start starts desktops, and up to limit calls on them, all through the proxy. key is an admin key.
func Start(t *testing.T, proxy *Proxy, key string, desktops, limit int, options ...client.Option) *Load {
	backend, err := client.NewBackend(proxy.URL, key, options...)
	require.NoError(t, err)
	t.Cleanup(backend.Close)
	l := &Load{t: t, backend: backend, effects: filepath.Join(t.TempDir(), "effects"), told: map[string]api.Call{}}
	l.inputs, l.watched = map[string]bool{}, map[string]string{}
	l.limit.Store(int64(limit))
	for range desktops {
		session, err := backend.OpenSession(t.Context(), api.OpenSession{User: user})
		require.NoError(t, err)
		l.Desktops = append(l.Desktops, e2e.StartDesktop(t, "--server", proxy.URL, "--token", session.Token, "--allow", "terminal"))
	}
	for _, desktop := range l.Desktops {
		device := desktop.ID
		for range callersEach {
			l.callers.Go(func() {
				for l.turn(device) {
				}
			})
		}
	}
	t.Cleanup(l.callers.Wait)
	return l
}

// turn makes the calls of one turn, and reports whether to go on.
func (l *Load) turn(device string) bool {
	id := client.NewID()
	opened, err := insist(l.t, func(ctx context.Context) (api.Turn, error) {
		return l.backend.OpenTurn(ctx, id, api.OpenTurn{User: user, DeviceID: device})
	})
	if !assert.NoError(l.t, err) || !assert.True(l.t, opened.Bound) {
		return false
	}
	terminal, goOn := l.openTerminal(id), true
	for key := 0; key < callsPerTurn && goOn; key++ {
		switch name := fmt.Sprint(key); {
		case l.begun.Add(1) > l.limit.Load():
			goOn = false
		case terminal != "" && rand.N(8) == 0:
			if goOn = l.call(id, l.input(id, name, terminal)); !l.succeeded(onceward.CallID(id, name)) {
				terminal = "" // its desktop was killed
			}
		default:
			goOn = l.call(id, l.command(device, id, name))
		}
	}
	_, err = insist(l.t, func(ctx context.Context) (api.Turn, error) { return l.backend.EndTurn(ctx, id) })
	return assert.NoError(l.t, err) && goOn
}

// openTerminal starts a command that records what is typed into it until its turn ends, and returns the id of its call.
func (l *Load) openTerminal(turn string) string {
	args, _ := api.Marshal(api.TerminalArgs{Operation: api.OperationRun, Args: api.TerminalCommand{ // strings always encode
		Command: fmt.Sprintf("exec cat >> '%s'", l.effects), Background: true, TTY: true,
	}})
	call, err := insist(l.t, func(ctx context.Context) (api.Call, error) {
		return l.backend.Submit(ctx, turn, api.Submit{Key: "terminal", Tool: onceward.TerminalTool, Args: args}, 0)
	})
	assert.NoError(l.t, err)
	return call.ID
}

func (l *Load) input(turn, key, terminal string) api.Submit {
	id := onceward.CallID(turn, key)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.inputs[id] = true
	args, _ := api.Marshal(api.TerminalInputArgs{Operation: api.OperationInput, Args: api.TerminalInput{Call: terminal, Text: id + "\n"}}) // likewise
	return api.Submit{Key: key, Tool: onceward.TerminalTool, Args: args}
}

func (l *Load) command(device, turn, key string) api.Submit {
	// Some calls linger before their effect and some after, so that a kill finds calls on both sides of it. All print rising numbers.
	const linger = "for n in 1 2 3 4; do echo $n; sleep 0.02; done"
	shape := []string{"%s", "%s; seq 3", linger + "; %s", "%s; " + linger}[rand.N(4)]
	submit := e2e.Shell(fmt.Sprintf(shape, fmt.Sprintf("echo %s.%s >> '%s'", turn, key, l.effects)))
	submit.Key = key
	if rand.N(8) == 0 {
		submit.Slot = device
	}
	return submit
}

func (l *Load) succeeded(id string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	settlement := l.told[id].Settlement
	return settlement != nil && settlement.Outcome == onceward.Succeeded
}

// watch reads a call's live output to its end, resuming after each fault.
func (l *Load) watch(id string) {
	var text strings.Builder
	var part api.Output
	var err error
	for deadline := time.Now().Add(e2e.Timeout); err == nil && !part.Done && time.Now().Before(deadline); {
		part, err = insist(l.t, func(ctx context.Context) (api.Output, error) {
			return l.backend.Output(ctx, id, part.Next, time.Second)
		})
		text.WriteString(part.Text())
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.watched[id] = text.String()
}

func (l *Load) call(turn string, submit api.Submit) bool {
	call, err := insist(l.t, func(ctx context.Context) (api.Call, error) { return l.backend.Submit(ctx, turn, submit, 0) })
	if !assert.NoError(l.t, err) {
		return false
	}
	l.watch(call.ID)
	for deadline := time.Now().Add(e2e.Timeout); l.note(call) && time.Now().Before(deadline); {
		if call, err = l.read(call.ID, time.Second); err != nil {
			break // Check reads it again, and counts it.
		}
	}
	return true
}

// note records what a caller was told, and reports whether the call is still open.
func (l *Load) note(call api.Call) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.told[call.ID] = call; call.State == onceward.Settled {
		l.settled++
	}
	return call.State != onceward.Settled
}

func (l *Load) read(id string, wait time.Duration) (api.Call, error) {
	return insist(l.t, func(ctx context.Context) (api.Call, error) { return l.backend.Call(ctx, id, wait) })
}

// Settled returns how many calls their callers have seen settle.
func (l *Load) Settled() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.settled
}

// Await returns once count calls have settled.
func (l *Load) Await(count int) {
	if !assert.Eventually(l.t, func() bool { return l.Settled() >= count }, e2e.Timeout, retryPause/4, "the load has stalled") {
		l.t.FailNow()
	}
}

// Stop lets no more calls begin.
func (l *Load) Stop() { l.limit.Store(0) }

// insist repeats a request, as a backend does, until it gets a lasting answer.
// Each attempt has a time limit, since a frozen node neither answers nor hangs up.
func insist[T any](t *testing.T, request func(context.Context) (T, error)) (T, error) {
	for deadline := time.Now().Add(e2e.Timeout); ; time.Sleep(retryPause) {
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
		answer, err := request(ctx)
		passing := client.Temporary(err) || ctx.Err() != nil
		cancel()
		if err == nil || !passing || t.Context().Err() != nil || time.Now().After(deadline) {
			return answer, err
		}
	}
}
