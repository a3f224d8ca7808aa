package desktop_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/internal/files"
	"github.com/onceward/onceward/desktop/internal/terminal"
	"github.com/onceward/onceward/desktop/policy"
	"github.com/onceward/onceward/desktop/tool"
)

func (r *rig) startWith(rules string) {
	var err error
	r.config.Policy, err = policy.Parse([]byte(rules), "/")
	require.NoError(r, err)
	r.start()
}

func shell(command string) string {
	return fmt.Sprintf(`{"operation":"run","args":{"command":%q}}`, command)
}

func TestApprovals(t *testing.T) {
	byDevice := gated(onceward.GatedByDevice)
	scenario(t, "the tool list says what asks, and leaves out what is denied", func(r *rig) {
		r.startWith("tools.panic = 'deny'")
		assert.Equal(r, []api.Tool{
			{Name: "work", ReadOnly: true}, {Name: "risky", Approval: true}, {Name: "terminal", Approval: true}, {Name: "broken", ReadOnly: true, Unavailable: "its server is down"},
		}, r.device.Tools)
	})
	scenario(t, "rules answer what only the device gated, and the person the rest", func(r *rig) {
		r.startWith("commands = {allow = ['git status'], deny = ['rm']}")
		pulls := len(r.requests["inbox"])
		r.reported(r.offer("a", "terminal", shell("git status"), byDevice), success)
		assert.Equal(r, onceward.Skip, r.offer("b", "terminal", shell("ls; rm x"), byDevice).decision)
		assert.Contains(r, r.device.Tools, api.Tool{Name: "terminal", Approval: true, PerCall: true})
		assert.Len(r, r.requests["call"], 2)
		assert.Len(r, r.requests["inbox"], pulls)

		compound := r.offer("c", "terminal", shell("git status && id"), byDevice)
		submitted := r.offer("d", "terminal", shell("git status"), gated(onceward.GatedBySubmit))
		require.Len(r, r.asked, 1, "one question at a time")
		question := <-r.asked
		assert.Equal(r, compound.claim.Args, question.Args)
		question.answer <- onceward.Skip
		(<-r.asked).answer <- onceward.Allow
		r.pass(0)
		assert.Equal(r, onceward.Skip, compound.decision)
		r.reported(submitted, success)
		assert.Equal(r, []string{"a", "d"}, r.started)
	})
	scenario(t, "a question is withdrawn when it is stopped or answered elsewhere", func(r *rig) {
		r.start()
		for i, reason := range []api.RingReason{api.RingCancel, api.RingApproval, api.RingCall, "lost"} {
			c := r.offer(fmt.Sprint(i), "risky", `{}`, byDevice)
			question := <-r.asked
			r.pass(time.Minute)
			require.NoError(r, question.ctx.Err())
			r.with(func() { c.listedAs = "" })
			if reason == "lost" {
				r.pass(10 * time.Second)
			} else {
				r.ring(reason, c.id)
				r.pass(0)
			}
			assert.Error(r, question.ctx.Err(), reason)
			assert.Empty(r, c.decision)
		}
	})
	scenario(t, "nobody is asked about arguments that a built-in tool would refuse", func(r *rig) {
		roots := []string{r.TempDir()}
		r.config.Tools = []tool.Source{files.Tools(policy.Policy{Roots: roots}, nil), tool.Set{terminal.New("", roots, nil)}}
		r.startWith("tools.'*' = 'ask'")
		for i, bad := range [][3]string{
			{"terminal", `{"command":"ls"}`, "schema"},
			{"terminal", shell(" "), "empty"},
			{api.ReadFileTool, `{}`, "give a path"},
			{api.WriteFileTool, `{"path":"x"}`, "either content"},
			{api.ListFilesTool, `{"pattern":"["}`, "not a glob"},
			{api.SearchFilesTool, `{"pattern":"("}`, "regular expression"},
		} {
			c := r.offer(fmt.Sprint(i), bad[0], bad[1], byDevice)
			require.Empty(r, r.asked, bad)
			r.neverStarted(c, bad[2])
		}
		assert.Equal(r, onceward.Skip, r.offer("a", "terminal", `{}`, gated(onceward.GatedBySubmit)).decision)
		withFallback := func(c *call) { c.claim.Fallback = onceward.FallbackBackend }
		r.offer("b", "terminal", `{}`, byDevice, withFallback)
		assert.Equal(r, "b", (<-r.asked).CallID, "the backend may run it, so only a person can allow it")
	})
	scenario(t, "with nobody to ask, a call waits", func(r *rig) {
		r.config.Asker = nil
		r.start()
		c := r.offer("a", "risky", `{}`, byDevice)
		r.pass(time.Minute)
		assert.Empty(r, c.decision)
		r.reported(r.offer("a", "risky", `{}`, approved(onceward.ApprovedByBackend)), success)
	})
	scenario(t, "the server cannot loosen the policy", func(r *rig) {
		r.startWith("tools.panic = 'deny'\ncommands.deny = ['rm']")
		byBackend := approved(onceward.ApprovedByBackend)
		r.gaveBack(r.offer("a", "risky", `{}`))
		(<-r.asked).answer <- onceward.Skip
		r.neverStarted(r.offer("b", "panic", `{}`, byBackend), "denies")
		r.neverStarted(r.offer("c", "terminal", shell("rm x"), byBackend), "denies")
		r.neverStarted(r.offer("d", "absent", `{}`, byBackend), "no tool")
		r.neverStarted(r.offer("e", "work", `{"a":1,"a":2}`), "duplicate key")
		r.neverStarted(r.offer("f", "work", `{}`, func(c *call) { c.claim.Args = api.JSON(`{"a":1}`) }), "not the call")

		c := r.offer("g", "risky", `{}`, byDevice)
		question := <-r.asked
		c.claim.Args = api.JSON(`{"a":1}`)
		c.claim.Digest = api.Digest(deviceID, "risky", "", c.claim.Args)
		question.answer <- onceward.Allow
		r.pass(0)
		r.neverStarted(c, "not the call that was approved")
	})
	scenario(t, "local approvals are those in the journal, across a restart", func(r *rig) {
		r.startWith("approvals = 'local'")
		assert.Equal(r, onceward.ApprovalsLocal, r.device.Approvals)
		for _, by := range []onceward.Approver{onceward.ApprovedByBackend, onceward.ApprovedByGrant, onceward.ApprovedByDevice} {
			r.neverStarted(r.offer(string(by), "risky", `{}`, approved(by)), "given on it")
		}
		r.offer("a", "risky", `{}`, byDevice)
		r.fail(errDown)
		question := <-r.asked
		assert.True(r, question.OnceOnly)
		question.answer <- onceward.Allow
		r.pass(0)
		r.calls = nil
		r.restart(slices.Clone(r.disk.Bytes))
		r.reported(r.offer("a", "risky", `{}`, approved(onceward.ApprovedByDevice)), success)
	})
	scenario(t, "a rule that is gone no longer allows", func(r *rig) {
		r.startWith("commands.allow = ['ls']")
		r.fail(errDown, "tool-permission")
		r.offer("a", "terminal", shell("ls"), byDevice)
		r.calls, r.config.Policy = nil, policy.Policy{}
		r.restart(slices.Clone(r.disk.Bytes))
		c := r.offer("a", "terminal", shell("ls"), approved(onceward.ApprovedByDevice))
		r.gaveBack(c)
		assert.True(r, c.asks[0].Anew)
	})
}
