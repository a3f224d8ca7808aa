package e2e_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/test/e2e"
)

func TestAnAuditorReadsWhatTheAgentDidAndWhoAllowedIt(t *testing.T) {
	t.Parallel()
	ctx, s := t.Context(), e2e.Serve(t)
	policy := filepath.Join(t.TempDir(), "policy.toml")
	require.NoError(t, os.WriteFile(policy, []byte("[commands]\nallow = ['echo *']\n"), 0o600))
	d := s.Desktop("ada", "--policy", policy, "--name", "Ada's <laptop>")
	agent, err := client.NewBackend(s.URL, strings.TrimSpace(s.Output("keys", "create", "--role", "agent", "--user", "ada", "--name", "Helper")))
	require.NoError(t, err)
	defer agent.Close()
	run := func(turn, chat, command string, decision onceward.Decision) api.Call {
		_, err := agent.OpenTurn(ctx, turn, api.OpenTurn{DeviceID: d.ID, ChatID: chat, ChatTitle: "Tidy up"})
		require.NoError(t, err)
		call, err := agent.Submit(ctx, turn, e2e.Shell(command), 0)
		for require.NoError(t, err); decision != "" && call.State != onceward.AwaitingApproval; require.NoError(t, err) {
			call, err = agent.CallAfter(ctx, call.ID, call.State, time.Minute)
		}
		if decision != "" {
			_, err = s.Admin.DecideAs(ctx, call.ID, decision, "Ada Byron")
			require.NoError(t, err)
		}
		call, err = agent.Wait(ctx, call.ID)
		require.NoError(t, err)
		return call
	}
	earlier := run("t", "tidy", "echo before the period", "")
	failed := run("t", "tidy", `printf '<script>\033[31mbroken\033[0m' >&2; exit 4`, onceward.Allow)
	run("t", "tidy", "=rm -r out", onceward.Skip)
	run("other", "chatter", "echo elsewhere", "")
	s.Output("devices", "revoke", d.ID)

	told := s.Output("conversation", "--chat", "tidy", "--device", "ada's <LAPTOP>")
	assert.Regexp(t, `(?s)^Chat tidy of ada: Tidy up\n.*terminal on Ada's <laptop>.*\| echo before the period\n  Asked by Helper; allowed by the policy: commands.allow "echo \*"`+
		`.*allowed by Ada Byron, through admin key .*failed: exit 4, <script>broken\n.*declined by Ada Byron.*not started: the user declined it\n\n$`, told)
	assert.Regexp(t, `(?s)Submitted by +Helper \(key:.*Consent +allowed by Ada Byron.*Claimed by +Ada's <laptop> \(device:`, s.Output("history", failed.ID))
	assert.Contains(t, s.Output("history", "t"), "Helper")
	assert.Contains(t, s.Output("calls", "--csv", "--reason", "declined"), ",'=rm -r out\n")
	assert.Empty(t, s.Output("calls", "--device", "nobody's"))

	since := failed.SubmittedAt.Format(time.RFC3339Nano)
	assert.Equal(t, earlier.ID, decoded[api.CallSummary](t, s.Output("calls", "--json", "--until", since)).ID)
	exported, file := s.Output("export", "--content", "--user", "ada", "--chat", "tidy", "--since", since), filepath.Join(t.TempDir(), "export.jsonl")
	assert.NotContains(t, exported, "elsewhere")
	assert.NotContains(t, exported, "before the period")
	require.NoError(t, os.WriteFile(file, []byte("\ufeff"+strings.ReplaceAll(exported, "\n", "\r\n")), 0o600))
	page := s.Output("report", file)
	for _, want := range []string{"2 calls", "Tidy up", "on Ada&#39;s &lt;laptop&gt;", "Asked by Helper; allowed by Ada Byron", "failed: exit 4, &lt;script&gt;broken"} {
		assert.Contains(t, page, want)
	}
	assert.NotContains(t, page, "<script")
	require.NoError(t, os.WriteFile(file, []byte(strings.Replace(exported, "Ada Byron", "Bob Byron", 1)), 0o600))
	refused := s.Run("report", file)
	assert.Equal(t, 1, refused.Code)
	assert.Empty(t, refused.Stdout)

	assert.Equal(t, 3, strings.Count(s.Output("events", "--stream", "turn-t", "--type", "call.settled"), "\n"))
	assert.Contains(t, s.Output("projections", "show", "calls", "turns"), "chatter")
	following := s.Command("events", "--follow", "--type", "erasure").Start(t)
	s.Output("erase", "--user", "ada", "--yes")
	following.Stdout.Await(`erasure\.finished`)
	assert.NotRegexp(t, "echo|Byron|Helper|laptop|broken|Tidy", s.Output("conversation")+s.Output("calls", "--csv"))
}
