package audit_test

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/mod/sumdb/note"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/internal/audit/export"
	"github.com/onceward/onceward/internal/queries"
	"github.com/onceward/onceward/test/servertest"
)

const token = "a-token-that-is-long-enough"

type world struct {
	testing.TB
	*servertest.Server
}

func start(t testing.TB, options ...servertest.Option) world {
	return world{t, servertest.Start(t, options...)}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (w world) open(turn, user string) {
	must(w.Admin.OpenTurn(w.Context(), turn, api.OpenTurn{User: user, ChatTitle: "title of " + user}))
}

func (w world) submit(turn string, call api.Submit) {
	call.Tool, call.Args = "tool", api.JSON(`{"secret":"args"}`)
	must(w.Admin.Submit(w.Context(), turn, call, 0))
}

func (w world) claim(id string) {
	must(w.Broker.Queries.Calls.Call(w.Context(), access.Server(), id, queries.Wait{For: onceward.Minute, While: onceward.Queued}))
	must(w.Broker.Commands.Calls.Claim(w.Context(), access.Server(), id, api.Claim{ExecutionToken: token}))
}

func success() api.Report {
	return api.Report{ExecutionToken: token, Status: onceward.StatusSuccess, Data: api.JSON(`{"secret":"result"}`)}
}

func (w world) complete(id string) {
	must(w.Broker.Commands.Calls.Complete(w.Context(), access.Server(), id, success()))
}

// story has t.b approved, wait behind another user's u.a, run, be stopped, and be reported late.
func (w world) story() {
	w.open("u", "bob")
	w.open("t", "ann")
	w.submit("u", api.Submit{Key: "a", Slot: "s"})
	w.submit("t", api.Submit{Key: "b", Slot: "s", Approval: true})
	must(w.Admin.Decide(w.Context(), "t.b", onceward.AlwaysAllow))
	must(w.Admin.Slot(w.Context(), "s"))
	w.claim("u.a")
	w.complete("u.a")
	w.claim("t.b")
	must(w.Admin.StopTurn(w.Context(), "t"))
	w.complete("t.b")
	must(w.Admin.Slot(w.Context(), "s"))
}

// fill adds three events a call, and two more.
func (w world) fill(turn, user string, calls int) {
	w.open(turn, user)
	var steps api.Steps
	for i := range calls {
		steps.Calls = append(steps.Calls, api.Submit{Key: fmt.Sprint("k", i), Tool: "tool"})
	}
	must(w.Broker.Commands.Calls.Steps(w.Context(), access.Server(), turn, steps, queries.Wait{}))
	must(w.Admin.EndTurn(w.Context(), turn))
}

func (w world) key() note.Verifier {
	return must(export.ParsePublicKey(must(w.Admin.Checkpoint(w.Context())).PublicKey))
}

func (w world) export(scope api.ExportScope) []byte {
	stream := must(w.Admin.Export(w.Context(), scope))
	defer stream.Close()
	return must(io.ReadAll(stream))
}

func (w world) verify(scope api.ExportScope) export.Verified {
	verified, err := export.Verify(bytes.NewReader(w.export(scope)), w.key(), nil)
	require.NoError(w, err, "%+v", scope)
	return verified
}

func (w world) eventually(holds func() bool) {
	require.Eventually(w, holds, time.Minute, 5*time.Millisecond)
}

func (w world) awaitErasure(user string) {
	w.eventually(func() bool { return !must(w.Admin.Erasure(w.Context(), user)).FinishedAt.IsZero() })
}

func linesOf(file []byte) []string { return strings.Split(strings.TrimSpace(string(file)), "\n") }
