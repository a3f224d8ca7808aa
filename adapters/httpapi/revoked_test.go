package httpapi_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/adapters/httpapi"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
)

func TestARevokedDesktopsTokenIsRefusedOnEveryRoute(t *testing.T) {
	w := startWorld(t)
	kept := w.belongings()
	lost := w.desktop(kept.user)
	doorbell := w.open(lost.session.Token, "GET /api/desktop/inbox/stream?deviceId="+lost.ID(), nil)
	defer doorbell.Body.Close()
	require.NoError(t, w.admin.RevokeDevice(t.Context(), lost.ID()))
	_, _ = io.Copy(io.Discard, doorbell.Body) // it returns only if the server ends the stream

	for route, op := range w.operations() {
		if op.Roles != nil {
			line, body := kept.aim(route, op, lost.ID())
			assert.Equal(t, http.StatusUnauthorized, w.send(lost.session.Token, line, body).status, route)
		}
	}
	w.refused(401, onceward.CodeUnauthenticated, errOf(lost.Inbox(t.Context()))) // on the connection that it had open
	anew := must(client.NewDevice(w.url, lost.session.Token, uuid.NewString(), w.options...))
	defer anew.Close()
	w.refused(401, onceward.CodeUnauthenticated, errOf(anew.Register(t.Context(), registration)))
	must(kept.Inbox(t.Context()))
}

// afterContinue revokes once the server, having authenticated the request, asks for its body.
type afterContinue struct {
	io.Reader
	revoke func()
}

func (b afterContinue) Read(p []byte) (int, error) {
	b.revoke()
	return b.Reader.Read(p)
}

func TestARequestWhoseBodyComesAfterTheRevocationIsRefused(t *testing.T) {
	w := startWorld(t)
	kept, lost := w.desktop("ada"), w.desktop("ada")
	id := kept.submit(api.Submit{Approval: true})
	body := afterContinue{strings.NewReader(`{"decision":"allow"}`), func() { assert.NoError(t, w.admin.RevokeDevice(t.Context(), lost.ID())) }}
	answer := w.open(lost.session.Token, "POST /v1/calls/"+id+"/decision", body, "Expect", "100-continue")
	defer answer.Body.Close()
	assert.Equal(t, http.StatusUnauthorized, answer.StatusCode)
	assert.Equal(t, onceward.AwaitingApproval, must(w.admin.Call(t.Context(), id, 0)).State)
}

func TestAStreamIsCutOffWhenItsKeyIsRevoked(t *testing.T) {
	n := startNode(t, httpapi.Config{})
	key := must(n.admin.CreateKey(t.Context(), api.CreateKey{Role: onceward.RoleAuditor}))
	n.api.StreamAround("/v1/stream", func() { assert.NoError(t, n.admin.RevokeKey(t.Context(), key.ID)) })
	answer := n.open(key.Secret, "GET /v1/stream", nil)
	defer answer.Body.Close()
	text, err := io.ReadAll(answer.Body)
	assert.Error(t, err, "it must not pass for whole")
	assert.Equal(t, "before", string(text))
}
