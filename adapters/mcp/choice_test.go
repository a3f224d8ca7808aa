package mcp_test

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/oklog/ulid/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/internal/content"
	"github.com/onceward/onceward/internal/server"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/test/memstore"
	"github.com/onceward/onceward/test/servertest"
)

type countedPayloads struct {
	store.Payloads
	reads atomic.Int64
}

func (p *countedPayloads) Get(ctx context.Context, id ulid.ULID) (store.Payload, error) {
	p.reads.Add(1)
	return p.Payloads.Get(ctx, id)
}

// The tool lists of the signed-out desktops fill more than a page of devices, and come between the two that are signed in.
func TestEveryDesktopCountsHoweverManyAreSignedOut(t *testing.T) {
	ctx, parts := t.Context(), memstore.New()
	payloads := &countedPayloads{Payloads: parts.Payloads}
	parts.Payloads = payloads
	b := must(server.OpenBroker(ctx, parts, content.Secret{}, server.BrokerConfig{}))
	go func() { _ = b.Run(ctx) }()
	wordy := api.Tool{Name: "work", Description: strings.Repeat("x", 96_000)}
	idOf := func(n int) string { return fmt.Sprintf("00000000-0000-4000-8000-%012d", n) }
	const first, last = 0, 121
	for n := first; n <= last; n++ {
		who := must(b.Auth.Authenticate(ctx, must(b.Commands.Credentials.OpenSession(ctx, access.Server(), api.OpenSession{User: "u"})).Token))
		must(b.Commands.Devices.Register(ctx, who, api.Register{
			DeviceID: idOf(n), Name: "laptop", AppVersion: "1", Platform: "linux", Capabilities: onceward.Capabilities{Executor: 1}, Tools: []api.Tool{wordy},
		}))
		if n != first && n != last {
			require.NoError(t, b.Commands.Credentials.EndSession(ctx, who, who.ID))
		}
	}
	key := must(b.Commands.Credentials.CreateKey(ctx, access.Server(), api.CreateKey{Role: onceward.RoleAgent, User: "u"}))
	url, _ := hasty(t, &servertest.Server{Node: &server.Node{Broker: b}})
	a := connect(t, url, key.Secret)
	b.Queries.Devices.Vault.Forget()
	payloads.reads.Store(0)

	assert.Contains(t, string(must(api.Marshal(must(a.ListTools(ctx, nil)).Tools[2].InputSchema))), idOf(last))
	assert.EqualValues(t, 2, payloads.reads.Swap(0), "tool lists read")

	for _, named := range []string{"", idOf(1)} {
		refused := a.call("work", fmt.Sprintf(`{"idempotencyKey":"k","desktopId":%q}`, named))
		assert.Contains(t, refused.words, "set desktopId to one of "+idOf(first))
		assert.Contains(t, refused.words, idOf(last))
	}
	require.Empty(t, b.View().ListTurns("u"))

	b.Queries.Devices.Vault.Forget()
	payloads.reads.Store(0)
	chosen := a.call("work", fmt.Sprintf(`{"idempotencyKey":"k","desktopId":%q}`, idOf(last)))
	assert.EqualValues(t, 1, payloads.reads.Load(), "tool lists read")
	call, _ := b.Queries.Calls.OpenCall(access.Server(), chosen.Call)
	assert.Equal(t, idOf(last), call.Turn.Device)
}
