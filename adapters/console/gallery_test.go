package console_test

import (
	"context"
	"database/sql"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/adapters/console"
	"github.com/onceward/onceward/adapters/sqlite"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/internal/auth"
	"github.com/onceward/onceward/internal/content"
	"github.com/onceward/onceward/internal/queries"
	"github.com/onceward/onceward/internal/server"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/projections"
	"github.com/onceward/onceward/projections/activity"
	"github.com/onceward/onceward/projections/calls"
)

// everyPageFits plays an hour of work, and opens each page that shows it.
func everyPageFits(s stage, b window) {
	s.playAnHour()
	b.open(s.link())
	for name, path := range map[string]string{
		"overview": "/", "approvals": "/approvals", "remembered": "/approvals/remembered", "calls": "/calls", "devices": "/devices",
		"conversation": "/conversation?user=user-17", "slots": "/slots", "projections": "/projections", "call": "/calls/release-42.migrate", "step": "/calls/release-42.migrate?step=9",
	} {
		b.open(s.url + path)
		assert.False(b, eval[bool](b, `!!document.querySelector(".empty, .narrow")`), "%s shows no data", name)
		for scheme, width := range map[string]int64{"light": 1200, "dark": 375} {
			b.prefer(scheme)
			b.do(chromedp.EmulateViewport(width, 640))
			assert.LessOrEqual(b, eval[int64](b, `document.documentElement.scrollWidth`), width, "%s scrolls sideways", name)
			b.photograph(name, scheme)
		}
	}
}

// stage is a broker on a clock that the test can put forward.
type stage struct {
	*server.Broker
	ctx   context.Context
	admin access.Caller
	clock *clock
	url   string
	// stopTimers keeps this node from firing deadlines and handing slots on.
	stopTimers context.CancelFunc
}

type clock struct{ ahead atomic.Int64 }

func (c *clock) Now() onceward.Instant {
	return onceward.Instant(time.Now().UnixMilli() + c.ahead.Load())
}

// database is a store that a stage can run on.
type database interface {
	io.Closer
	Store() store.Store
	Views() *sql.DB
}

func newStage(t testing.TB) stage {
	return stageOn(t, must(sqlite.Open(t.Context(), t.TempDir())), &clock{})
}

func stageOn(t testing.TB, db database, shared *clock) stage {
	ctx, stop := context.WithCancel(context.Background())
	s, key := stage{ctx: ctx, clock: shared}, auth.NewKey()
	parts := db.Store()
	parts.Clock = s.clock
	s.Broker = must(server.OpenBroker(ctx, parts, content.Secret{}, server.BrokerConfig{}))
	views := projections.New(projections.Config{
		Store: parts, DB: db.Views(), Node: s.Broker, Projections: []projections.Projection{calls.Projection(), activity.Projection()},
	})
	var running sync.WaitGroup
	running.Go(func() { _ = s.Run(ctx) })
	timers, stopTimers := context.WithCancel(ctx)
	s.stopTimers = stopTimers
	running.Go(func() { s.Deadlines.Run(timers) })
	require.NoError(t, views.Open(ctx))
	running.Go(func() { views.Run(ctx) })
	s.Queries.CallLists.View = calls.NewView(views)
	web := httptest.NewServer(console.New(s.ConsoleConfig(views)))
	t.Cleanup(func() {
		s.Drain()
		web.Close()
		stop()
		running.Wait()
		assert.NoError(t, db.Close())
	})
	require.NoError(t, s.Commands.Credentials.AdoptAdminKey(ctx, key))
	s.admin, s.url = must(s.Auth.Authenticate(ctx, key)), web.URL
	return s
}

func (s stage) pass(ms int) { s.clock.ahead.Add(int64(ms)) }

func (s stage) register(user, name, platform string) access.Caller {
	who, id := must(s.Auth.Authenticate(s.ctx, must(s.Commands.Credentials.OpenSession(s.ctx, s.admin, api.OpenSession{User: user})).Token)), uuid.NewString()
	must(s.Commands.Devices.Register(s.ctx, who, api.Register{
		DeviceID: id, Name: name, Platform: platform, AppVersion: "1.0.0", Capabilities: onceward.Capabilities{Executor: 1, Terminal: true},
		Tools: []api.Tool{{Name: "terminal"}, {Name: "read_local_file"}, {Name: "write_local_file", Approval: true}, {Name: "search_local_files"}},
	}))
	return must(s.Auth.AsDevice(who, id))
}

// submit first has the device heard from, as its polls would.
func (s stage) submit(device access.Caller, turn string, call api.Submit) (id string) {
	must(s.Auth.AsDevice(device, device.Device))
	must(s.Commands.Calls.OpenTurn(s.ctx, s.admin, turn, api.OpenTurn{User: device.User, DeviceID: device.Device}))
	return must(s.Commands.Calls.Submit(s.ctx, s.admin, turn, call, queries.Wait{})).ID
}

func command(key, line string) api.Submit {
	return api.Submit{Key: key, Tool: onceward.TerminalTool, Args: api.JSON(fmt.Sprintf(`{"operation":"run","args":{"command":%q}}`, line))}
}

func (s stage) claim(device access.Caller, id string) (token string) {
	return must(s.Commands.Calls.Claim(s.ctx, device, id, api.Claim{})).ExecutionToken
}

func (s stage) await(id string, while onceward.State) {
	must(s.Queries.Calls.Call(s.ctx, s.admin, id, queries.Wait{While: while, For: onceward.Minute}))
}

func (s stage) playAnHour() {
	laptop, builder := s.register("user-17", "Work laptop", "darwin"), s.register("user-23", "Build box", "linux")
	s.register("user-23", "Old desktop", "windows")
	random := rand.New(rand.NewPCG(1, 2))
	for minute := range 55 {
		for i := range 1 + random.IntN(4) {
			id := s.submit(builder, fmt.Sprint("review-", minute), command(fmt.Sprint("check-", i), "make check"))
			report := api.Report{ExecutionToken: s.claim(builder, id), Status: onceward.StatusSuccess}
			s.pass(200 + random.IntN(900))
			switch random.IntN(20) {
			case 0:
				must(s.Commands.Calls.StopCall(s.ctx, s.admin, id, nil))
			case 1, 2:
				report.Status = onceward.StatusError
			}
			must(s.Commands.Calls.Complete(s.ctx, builder, id, report))
		}
		s.pass(58_000)
	}
	s.playAMigration(laptop)

	for _, call := range []api.Submit{command("test", "go test ./..."), command("lint", "make lint"), command("build", "make dist")} {
		call.Slot = "repo:shop"
		s.submit(builder, "nightly", call)
	}
	s.await("nightly.test", onceward.Queued)
	s.claim(builder, "nightly.test")
	s.pass(4000)
	status, push := command("status", "git status"), command("push", "git push origin v4.2.0")
	status.Approval, push.Approval, push.Fallback = true, true, onceward.FallbackBackend
	must(s.Commands.Calls.AnswerApproval(s.ctx, s.admin, s.submit(laptop, "release-43", status), api.Decide{Decision: onceward.AlwaysAllow}))
	s.submit(laptop, "release-43", push)
	s.submit(laptop, "release-43", api.Submit{Key: "notes", Tool: "write_local_file", Args: api.JSON(`{"path":"CHANGES.md","content":"## 4.2.0\n"}`)})
	s.pass(3000)
}

// playAMigration takes one call through every phase: the laptop sleeps as it runs, and reports on waking.
func (s stage) playAMigration(laptop access.Caller) {
	call := command("migrate", "make migrate")
	call.Approval, call.Slot = true, "db:shop"
	id := s.submit(laptop, "release-42", call)
	s.pass(24_000)
	backup := command("dump", "make backup")
	backup.Slot = call.Slot
	other := s.submit(laptop, "backup-7", backup)
	s.await(other, onceward.Queued)
	token := s.claim(laptop, other)
	must(s.Commands.Calls.AnswerApproval(s.ctx, s.admin, id, api.Decide{Decision: onceward.Allow}))
	must(s.Queries.Slots.Slot(s.ctx, s.admin, call.Slot)) // which brings its line up to date
	s.pass(31_000)
	must(s.Commands.Calls.Complete(s.ctx, laptop, other, api.Report{ExecutionToken: token, Status: onceward.StatusSuccess}))
	s.await(id, onceward.Queued)
	s.pass(1200)
	token = s.claim(laptop, id)
	for range 2 {
		s.pass(20_000)
		must(s.Commands.Calls.Renew(s.ctx, laptop, id, api.Renew{ExecutionToken: token}))
	}
	s.pass(60_000)
	s.await(id, onceward.Running)
	must(s.Queries.Slots.Slot(s.ctx, s.admin, call.Slot))
	s.pass(38_000)
	must(s.Commands.Calls.Complete(s.ctx, laptop, id, api.Report{
		ExecutionToken: token, Status: onceward.StatusSuccess,
		Data: api.JSON(`{"exitCode":0,"stdout":"applied 0041_orders_index.sql\napplied 0042_refunds.sql\n"}`),
	}))
}

func (s stage) ownCode(user string) string {
	return must(s.Commands.Credentials.CreateLink(s.ctx, s.admin, api.CreateSignIn{User: user})).Code
}

func (s stage) link() string {
	return api.SignInURL(s.url, must(s.Commands.Credentials.CreateLink(s.ctx, s.admin, api.CreateSignIn{})).Code)
}
