package audit_test

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/oklog/ulid/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/queries"
	"github.com/onceward/onceward/internal/server"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/test/esdbtest"
	"github.com/onceward/onceward/test/servertest"
)

func (w world) payloads(user string) []store.Payload {
	return must(w.Store.Payloads.List(w.Context(), user, ulid.Zero, 1000))
}

func (w world) isInFiles(sealed []byte) bool {
	for _, path := range must(filepath.Glob(filepath.Join(w.Config.Data, "*"))) {
		if file, _ := os.ReadFile(path); bytes.Contains(file, sealed) {
			return true
		}
	}
	return false
}

func TestErasureRemovesContentAndLeavesTheRecord(t *testing.T) {
	servertest.EachStore(t, func(t *testing.T, on servertest.Option) {
		w, ctx := start(t, on), t.Context()
		device := w.Device(t, "ann")
		w.story()
		w.open("live", "ann")
		w.submit("live", api.Submit{Key: "k"})
		w.claim("live.k")
		sealed := must(w.Store.Payloads.Get(ctx, w.payloads("ann")[0].ID)).Sealed
		require.Equal(t, !w.Store.Shared, w.isInFiles(sealed))

		eraser := w
		if w.Store.Shared { // the first node's memory must be cleared too
			eraser = start(t, on)
		}
		must(eraser.Admin.Erase(ctx, "ann"))
		w.awaitErasure("ann")
		w.complete("live.k")

		assert.Empty(t, w.payloads("ann"))
		assert.False(t, w.isInFiles(sealed))
		assert.Empty(t, must(client.Collect(w.Admin.Grants(ctx, "ann"))))
		assert.Equal(t, onceward.TurnIsStopped, must(w.Admin.Turn(ctx, "live")).State)
		for _, id := range []string{"live.k", "t.b"} {
			assert.True(t, must(w.Admin.CallHistory(ctx, id, api.Moment{})).Call.Resolution.Erased, id)
		}
		assert.Contains(t, string(must(w.Admin.Call(ctx, "u.a", 0)).Settlement.Data), "result")
		verified := w.verify(api.ExportScope{User: "ann", Content: true})
		assert.Zero(t, verified.Content)
		assert.Positive(t, verified.Erased)
		w.verify(api.ExportScope{})

		must(device.Register(ctx, api.Register{Name: "laptop", AppVersion: "1", Platform: "linux", Capabilities: onceward.Capabilities{Executor: 1, Terminal: true}}))
		assert.Equal(t, "laptop", must(client.Collect(w.Admin.Devices(ctx, "ann")))[0].Name)
	})
}

// otherBroker runs a broker that performs no tasks.
func (w world) otherBroker(s store.Store) (broker *server.Broker, stop func()) {
	broker = must(server.OpenBroker(w.Context(), s, w.Secret, server.BrokerConfig{}))
	ctx, cancel := context.WithCancel(w.Context())
	var running sync.WaitGroup
	running.Go(func() { assert.NoError(w, broker.Run(ctx)) })
	return broker, func() { cancel(); running.Wait() }
}

func TestAnErasureThatWasOnlyRecordedFinishesAfterARestart(t *testing.T) {
	w := start(t)
	w.story()
	w.Stop()
	storage := must(server.OpenStorage(t.Context(), w.Config.StorageConfig, w.Config.Log))
	broker, stop := w.otherBroker(storage.Store)
	must(broker.Commands.Erasures.Erase(t.Context(), access.Server(), "ann"))
	stop()
	require.NoError(t, storage.Close())

	w = start(t, servertest.On(w.Config.StorageConfig))
	w.awaitErasure("ann")
	assert.Empty(t, w.payloads("ann"))
}

// lateLog runs before just ahead of its first append.
type lateLog struct {
	store.Log
	before func()
}

func (l lateLog) Append(ctx context.Context, batch []store.Append) []store.Appended {
	l.before()
	return l.Log.Append(context.WithoutCancel(ctx), batch)
}

func TestAReportThatRacesAnErasureKeepsNoContent(t *testing.T) {
	w := start(t, servertest.OnPostgres(t))
	w.open("t", "ann")
	w.submit("t", api.Submit{Key: "k"})
	w.claim("t.k")
	must(w.Admin.StopTurn(t.Context(), "t"))
	slow := w.Store
	slow.Log = lateLog{slow.Log, sync.OnceFunc(func() {
		must(w.Admin.Erase(t.Context(), "ann"))
		w.awaitErasure("ann")
	})}
	broker, stop := w.otherBroker(slow)
	defer stop()
	must(broker.Commands.Calls.Complete(t.Context(), access.Server(), "t.k", success()))
	assert.Empty(t, w.payloads("ann"))
	assert.True(t, must(broker.Queries.Calls.Call(t.Context(), access.Server(), "t.k", queries.Wait{})).Resolution.Erased)
}

func TestRetentionSparesOpenCallsAndPresentProfiles(t *testing.T) {
	servertest.EachStore(t, func(t *testing.T, on servertest.Option) {
		w := start(t, on, func(config *server.Config) { config.Retention = time.Millisecond })
		w.Device(t, "ann")
		w.story()
		must(w.Admin.OpenTurn(t.Context(), "busy", api.OpenTurn{User: "cy"}))
		must(w.Admin.Submit(t.Context(), "busy", api.Submit{Tool: "read", Approval: true}, 0))
		// Bob's turn is never ended, but has no open call.
		w.eventually(func() bool {
			return len(w.payloads("ann")) == 1 && len(w.payloads("bob")) == 0 && must(w.Admin.Call(t.Context(), "t.b", 0)).Resolution.Erased
		})
		kind, _ := w.payloads("ann")[0].Stream.Split()
		assert.Equal(t, events.Devices, kind)
		assert.Len(t, w.payloads("cy"), 1)
		assert.Positive(t, w.verify(api.ExportScope{Content: true}).Erased)
	})
}

func TestOnlyOrphansAreSwept(t *testing.T) {
	w := start(t, servertest.On(server.StorageConfig{Data: t.TempDir(), LogURL: esdbtest.URL(t)}))
	w.story()
	kept := w.payloads("")
	require.NoError(t, w.Store.Payloads.Put(t.Context(), []store.Payload{{ID: ulid.Make(), User: "ann", Stream: "turn-t", Sealed: []byte("x")}}))
	require.NoError(t, w.Broker.Retention.SweepOrphans(t.Context(), w.Broker.Clock.Now().Add(-onceward.Hour)))
	assert.Len(t, w.payloads(""), len(kept)+1)
	require.NoError(t, w.Broker.Retention.SweepOrphans(t.Context(), w.Broker.Clock.Now().Add(onceward.Hour)))
	assert.Equal(t, kept, w.payloads(""))
}
