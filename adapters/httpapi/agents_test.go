package httpapi_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
)

func decoded[T any](w world, line, body string) (value T) {
	w.Helper()
	answer := w.send(w.key, line, body)
	require.Equal(w, http.StatusOK, answer.status, answer.body)
	require.NoError(w, api.Unmarshal([]byte(answer.body), &value))
	return value
}

func (w world) desktopWithTool(user string) desktop {
	d, withTool := w.desktop(user), registration
	withTool.Tools = []api.Tool{{Name: "tool"}}
	must(d.Register(w.Context(), withTool))
	return d
}

func TestAResumedTurnKeepsItsDesktop(t *testing.T) {
	w := startWorld(t)
	open := func(turn string) api.Toolset {
		return decoded[api.Toolset](w, "PUT /v1/turns/"+turn+"/tools", `{"user":"ada"}`)
	}
	assert.Contains(t, open("t1").Unavailable, "no desktop")
	first := w.desktopWithTool("ada")
	assert.Equal(t, first.ID(), open("t1").Desktop.ID)

	w.desktopWithTool("ada")
	assert.Equal(t, first.ID(), open("t1").Desktop.ID)
	assert.Nil(t, open("t2").Desktop)
	assert.Len(t, open("t2").Desktops, 2)
	assert.Equal(t, http.StatusConflict, w.send(w.key, "PUT /v1/turns/t1/tools", `{"user":"bob"}`).status)
}

func TestEachToolCallIDIsACallOfItsOwn(t *testing.T) {
	w := startWorld(t)
	d := w.desktopWithTool("ada")
	submit := func(id string) *api.Call {
		body := must(api.Marshal(api.ToolCall{ToolCallRef: api.ToolCallRef{ID: id}, Name: "tool", Input: api.JSON("{}")}))
		return decoded[api.Progress](w, "POST /v1/turns/"+d.turn+"/tool-calls", string(body)).Call
	}
	for _, id := range []string{"call_1", "a.b", "a/b", "a_b", "é\x00", strings.Repeat("x", api.MaxToolCallIDBytes)} {
		call := submit(id)
		assert.False(t, call.Repeat, id)
		assert.True(t, submit(id).Repeat, id)
		assert.Equal(t, call.Key == id, submit(call.Key).Repeat, "the hash of one id, given as another")
	}
	stopped := decoded[api.Call](w, "POST /v1/turns/"+d.turn+"/tool-calls/stop", `{"id":"a/b"}`)
	assert.Equal(t, onceward.NotStarted, stopped.Settlement.Outcome)
	assert.Equal(t, stopped.ID, submit("a/b").ID)
}

func TestAModelReachesNoCallOfAnotherUser(t *testing.T) {
	w := startWorld(t)
	ada, bob := w.desktopWithTool("ada"), w.desktopWithTool("bob")
	theirs, _ := bob.running()
	for _, name := range []string{"wait_for_call", "stop_call", "no_such_tool"} {
		progress := decoded[api.Progress](w, "POST /v1/turns/"+ada.turn+"/tool-calls", `{"id":"1","name":"`+name+`","input":{"call":"`+theirs+`","waitMs":0}}`)
		assert.Nil(t, progress.Call, name)
		assert.True(t, progress.Result.IsError, name)
	}
	assert.Equal(t, onceward.Running, must(w.admin.Call(t.Context(), theirs, 0)).State)
}

func TestProgressWakesForAnAssessment(t *testing.T) {
	w := startWorld(t)
	d := w.desktopWithTool("ada")
	id := d.submit(api.Submit{Approval: true})
	first := decoded[api.Progress](w, "GET /v1/calls/"+id+"/progress", "")
	require.Nil(t, first.Call.Assessment)
	go func() { _, _ = d.Ask(t.Context(), id, api.Ask{Assessment: api.Assessment{Why: "Because."}}) }() // a failure shows below
	next := decoded[api.Progress](w, "GET /v1/calls/"+id+"/progress?waitMs=3600000&cursor="+first.Cursor, "")
	assert.Equal(t, "Because.", next.Call.Assessment.Why)
	assert.Equal(t, http.StatusBadRequest, w.send(w.key, "GET /v1/calls/"+id+"/progress?cursor=nonsense", "").status)
}

func TestAModelIsToldOfAnIDThatItHasUsed(t *testing.T) {
	w := startWorld(t)
	d := w.desktopWithTool("ada")
	submit := func(input string) api.Progress {
		return decoded[api.Progress](w, "POST /v1/turns/"+d.turn+"/tool-calls", `{"id":"call_0","name":"tool","input":`+input+`}`)
	}
	first, again, other := submit(`{}`), submit(`{}`), submit(`{"other":1}`)
	assert.Nil(t, other.Call, "a client must not follow or stop the call as its own")
	assert.Contains(t, *other.Result.Blocks[0].Text, first.Call.ID)

	must(w.admin.StopCall(t.Context(), first.Call.ID))
	read := func(p api.Progress) string {
		return *decoded[api.Progress](w, "GET /v1/calls/"+p.Call.ID+"/progress?cursor="+p.Cursor, "").Result.Blocks[0].Text
	}
	assert.NotEqual(t, read(first), read(again), "an old result must not pass for a new one")
	assert.Equal(t, read(again), *submit(`{}`).Result.Blocks[0].Text)
	assert.NotContains(t, read(again), "idempotencyKey", "these tools have no such argument")
}
