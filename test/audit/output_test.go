package audit_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/internal/queries"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/test/servertest"
)

func piece(offset int64, text string) api.SendOutput {
	return api.SendOutput{ExecutionToken: token, OutputPiece: api.OutputPiece{StdoutOffset: offset, Chunks: []api.Printed{{Stream: api.Stdout, Text: text}}}}
}

// running starts the call t.k of ann, which the test runs as the backend.
func (w world) running() string {
	w.open("t", "ann")
	w.submit("t", api.Submit{Key: "k"})
	w.claim("t.k")
	return "t.k"
}

func (w world) print(id string, offset int64, text string) {
	require.NoError(w, w.Admin.SendOutput(w.Context(), id, piece(offset, text)))
}

func (w world) printed(id string) api.Output { return must(w.Admin.Output(w.Context(), id, 0, 0)) }

func TestOutputIsReadOnceAndInOrderOnAnyNode(t *testing.T) {
	servertest.EachStore(t, func(t *testing.T, on servertest.Option) {
		w, ctx := start(t, on), t.Context()
		id, reader := w.running(), w
		if w.Store.Shared {
			reader = start(t, on)
		}
		head, waited := must(w.Store.Log.Head(ctx)), make(chan api.Output)
		go func() { waited <- must(reader.Admin.Output(ctx, id, 0, time.Minute)) }()
		w.print(id, 0, "one ")
		first := <-waited
		assert.Equal(t, "one ", first.Text())

		w.print(id, 0, "one ")
		w.print(id, 0, "one two ")
		w.print(id, 14, "four ")
		w.print(id, 8, "three ") // too late
		assert.Equal(t, head, must(w.Store.Log.Head(ctx)), "output is no event")
		report := success()
		report.Output = new(piece(14, "four five").OutputPiece)
		must(w.Admin.Complete(ctx, id, report))

		rest := must(reader.Admin.Output(ctx, id, first.Next, time.Minute))
		assert.Equal(t, "two four five", rest.Text())
		assert.Equal(t, api.Output{Chunks: rest.Chunks, Next: 23, Skipped: 6, Done: true}, rest)
		assert.Equal(t, "five", must(w.Broker.Queries.Calls.Output(ctx, access.Server(), id, queries.OutputRange{Last: 4}, queries.Wait{})).Text())

		require.NoError(t, w.Broker.Retention.SweepOrphans(ctx, w.Broker.Clock.Now().Add(onceward.Hour)))
		assert.Equal(t, "one two four five", w.printed(id).Text())
		for _, payload := range w.payloads("ann") {
			assert.NotContains(t, string(must(w.Store.Payloads.Get(ctx, payload.ID)).Sealed), "four")
		}
	})
}

func TestOnlyTheRunnerWritesOutputAndOnlyWhoSeesTheCallReadsIt(t *testing.T) {
	w, ctx := start(t), t.Context()
	id := w.running()
	w.print(id, 0, "secret")

	wrongToken, wrongStream := piece(6, "x"), piece(6, "x")
	wrongToken.ExecutionToken, wrongStream.Chunks[0].Stream = client.NewID(), "stdin"
	assert.Equal(t, onceward.CodeNotWaiting, onceward.CodeOf(w.Admin.SendOutput(ctx, id, wrongToken)))
	assert.Equal(t, onceward.CodeNotWaiting, onceward.CodeOf(w.Device(t, "ann").SendOutput(ctx, id, piece(6, "x"))))
	assert.Equal(t, onceward.CodeInvalid, onceward.CodeOf(w.Admin.SendOutput(ctx, id, wrongStream)))
	assert.Equal(t, onceward.CodeInvalid, onceward.CodeOf(w.Admin.SendOutput(ctx, id, piece(-1, "x"))))
	assert.Equal(t, onceward.CodeTooLarge, onceward.CodeOf(w.Admin.SendOutput(ctx, id, piece(6, strings.Repeat("x", onceward.MaxPieceBytes+1)))))

	agent := must(w.Admin.CreateKey(ctx, api.CreateKey{Role: onceward.RoleAgent, User: "ann"})).Secret
	for _, stranger := range []string{agent, w.Device(t, "bob").Session.Token} {
		_, err := w.Client(t, stranger).Output(ctx, id, 0, 0)
		assert.Equal(t, onceward.CodeNotFound, onceward.CodeOf(err))
	}

	report := success()
	report.Output = &wrongStream.OutputPiece
	assert.Equal(t, api.Recorded, must(w.Admin.Complete(ctx, id, report)).Outcome, "bad output is no reason to refuse a report")
	assert.Equal(t, onceward.CodeNotWaiting, onceward.CodeOf(w.Admin.SendOutput(ctx, id, piece(6, "x"))))
	assert.Equal(t, "secret", w.printed(id).Text())
}

func TestOnlyTheNewestOutputIsKept(t *testing.T) {
	const size, count = 256 << 10, 40
	w := start(t)
	id := w.running()
	for i := range int64(count) {
		w.print(id, i*size, strings.Repeat("x", size))
	}
	w.complete(id)
	var read, skipped int64
	for part, err := range w.Admin.FollowOutput(t.Context(), id, 0) {
		require.NoError(t, err)
		read, skipped = read+int64(len(part.Text())), skipped+part.Skipped
	}
	assert.EqualValues(t, onceward.KeptOutputBytes, read)
	assert.EqualValues(t, size*count, read+skipped)
}

// latePayloads runs before just ahead of each Put.
type latePayloads struct {
	store.Payloads
	before func()
}

func (l latePayloads) Put(ctx context.Context, payloads []store.Payload) error {
	l.before()
	return l.Payloads.Put(ctx, payloads)
}

func TestOutputThatRacesAnErasureIsNotKept(t *testing.T) {
	w := start(t, servertest.OnPostgres(t))
	id := w.running()
	w.print(id, 0, "early")
	slow := w.Store
	slow.Payloads = latePayloads{slow.Payloads, func() {
		must(w.Admin.Erase(t.Context(), "ann"))
		w.awaitErasure("ann")
	}}
	broker, stop := w.otherBroker(slow)
	defer stop()
	require.NoError(t, broker.Commands.Output.Send(t.Context(), access.Server(), id, piece(5, "late")))
	assert.Empty(t, w.payloads("ann"))

	report := success()
	report.Output = new(piece(9, "later").OutputPiece)
	must(w.Admin.Complete(t.Context(), id, report))
	assert.Empty(t, w.payloads("ann"))
	assert.Empty(t, w.printed(id).Chunks)
}

func TestABackgroundSubmitIsAnsweredWithItsFirstLines(t *testing.T) {
	w, ctx := start(t), t.Context()
	w.open("t", "ann")
	for _, lines := range []string{"listening\n", ""} {
		submit := api.Submit{Key: client.NewID(), Tool: onceward.TerminalTool, Args: api.JSON(`{"operation":"run","args":{"command":"serve","background":true}}`)}
		id := must(w.Admin.Submit(ctx, "t", submit, 0)).ID
		answered := make(chan api.Call)
		go func() { answered <- must(w.Admin.Submit(ctx, "t", submit, time.Hour)) }()
		w.claim(id)
		w.print(id, 0, lines)
		call := <-answered
		assert.Equal(t, onceward.Running, call.State)
		assert.Equal(t, lines, call.Output.Text())
	}
}
