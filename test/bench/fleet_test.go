package bench_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/test/e2e"
)

const (
	desktops     = 64
	callsPerTurn = 100
)

// device is a registered device, driven through the Go client.
type device struct {
	*client.Device
	user, token string
}

func register(b *testing.B, s *e2e.Server, url, user string, options ...client.Option) device {
	token := must(s.Admin.OpenSession(b.Context(), api.OpenSession{User: user})).Token
	d := device{Device: must(client.NewDevice(url, token, uuid.NewString(), options...)), user: user, token: token}
	b.Cleanup(d.Close)
	must(d.Register(b.Context(), api.Register{
		Name: user, AppVersion: "1", Platform: "linux", Capabilities: onceward.Capabilities{Executor: 1}, Tools: []api.Tool{{Name: "echo"}},
	}))
	return d
}

// serve claims each call as it is rung, and reports what answer makes of its arguments.
func (d device) serve(b *testing.B, answer func(args api.JSON) api.JSON) {
	ctx := b.Context()
	bell := must(d.Doorbell(ctx))
	go func() {
		for ring, err := bell.Next(); err == nil; ring, err = bell.Next() {
			for _, id := range ring.ToolCallIDs {
				go func() { // a failure here shows in the call's settlement
					if claimed, err := d.Claim(ctx, id, api.Claim{}); err == nil {
						_, _ = d.Complete(ctx, id, api.Report{ExecutionToken: claimed.ExecutionToken, Status: onceward.StatusSuccess, Data: answer(claimed.Args)})
					}
				}()
			}
		}
	}()
}

func echo(args api.JSON) api.JSON { return args }

func (d device) turn(b *testing.B, backend *client.Backend) string {
	return must(backend.OpenTurn(b.Context(), client.NewID(), api.OpenTurn{User: d.user, DeviceID: d.ID()})).ID
}

func succeed(b *testing.B, backend *client.Backend, turn string, submit api.Submit) api.Call {
	call := must(backend.Submit(b.Context(), turn, submit, time.Minute))
	if call.Settlement == nil || call.Settlement.Outcome != onceward.Succeeded {
		panic(fmt.Sprintf("call %s is %s: %+v", call.ID, call.State, call.Settlement))
	}
	return call
}

// fleet is 64 desktops of 64 users, and a backend with a key of its own.
func fleet(b *testing.B, s *e2e.Server, options ...client.Option) system {
	devices := make([]device, desktops)
	for i := range devices {
		devices[i] = register(b, s, s.URL, fmt.Sprint("user-", i), options...)
		devices[i].serve(b, echo)
	}
	return callers(b, s, devices, options...)
}

// callers gives each caller turns of its own. Opening and ending them is part of the load.
func callers(b *testing.B, s *e2e.Server, devices []device, options ...client.Option) system {
	key := must(s.Admin.CreateKey(b.Context(), api.CreateKey{Role: onceward.RoleBackend})).Secret
	backend := must(client.NewBackend(s.URL, key, options...))
	b.Cleanup(backend.Close)
	var turns [busy]struct {
		id    string
		calls int
	}
	submit := api.Submit{Tool: "echo", Args: object(200)}
	return func(caller int) {
		turn := &turns[caller]
		if turn.calls%callsPerTurn == 0 {
			turn.id = devices[caller%len(devices)].turn(b, backend)
		}
		succeed(b, backend, turn.id, submit)
		if turn.calls++; turn.calls%callsPerTurn == 0 {
			must(backend.EndTurn(b.Context(), turn.id))
		}
	}
}
