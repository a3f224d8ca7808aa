package e2e_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/test/e2e"
)

// backUp makes a backup, and returns a function that kills the server and starts it on a restore of that.
func backUp(t *testing.T, s *e2e.Server) (restore func()) {
	backup, restored := filepath.Join(t.TempDir(), "backup"), t.TempDir()
	s.Output("backup", backup)
	return func() {
		s.Kill()
		for _, name := range []string{"seal.key", "admin.key"} {
			key, err := os.ReadFile(filepath.Join(s.Data, name))
			require.NoError(t, err)
			require.NoError(t, os.WriteFile(filepath.Join(restored, name), key, 0o600))
		}
		s.Data = restored
		s.Output("restore", backup)
		s.Restart()
	}
}

func TestACallThatARestoreForgotIsUnknownToTheCommandLine(t *testing.T) {
	t.Parallel()
	s := e2e.Serve(t)
	s.Desktop("ada")
	restore, gate := backUp(t, s), e2e.NewGate(t)
	call := s.Command("call", gate.Command()).Start(t)
	s.Output("approve", call.Stderr.Await(`onceward approve (\S+)\n`))
	gate.Reached()
	restore()

	result := call.Wait()
	assert.Equal(t, 4, result.Code)
	assert.Contains(t, result.Stderr, "may have run, but the server has no record of it")
}

func TestASubmitWhoseReplyWasLostIsUnknownAfterARestore(t *testing.T) {
	t.Parallel()
	s := e2e.Serve(t)
	desktop := s.Desktop("ada", "--allow", "terminal")
	turns := map[string]string{"ended by the restore": s.Turn("ada", desktop.ID)}
	restore := backUp(t, s)
	turns["opened after the backup"] = s.Turn("ada", desktop.ID)

	var submits sync.WaitGroup
	defer submits.Wait()
	for name, turn := range turns {
		gate := e2e.NewGate(t)
		submits.Go(func() {
			_, err := s.Admin.Submit(t.Context(), turn, e2e.Shell(gate.Command()), time.Hour)
			assert.ErrorIs(t, err, client.ErrOutcomeUnknown, name)
		})
		gate.Reached()
	}
	restore()
}

// startRelay runs `onceward mcp`, and returns its client.
func startRelay(t *testing.T, relay e2e.Command, options *sdk.ClientOptions) *sdk.ClientSession {
	cmd := exec.Command(e2e.Binary(t), relay.Args...)
	cmd.Env = append(slices.Clip(relay.Env), "HOME="+t.TempDir())
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test", Version: "1"}, options).Connect(t.Context(), &sdk.CommandTransport{Command: cmd}, nil)
	require.NoError(t, err)
	t.Cleanup(func() { _ = session.Close() })
	return session
}

// callOverMCP returns the words of a tool's result.
func callOverMCP(t *testing.T, agent *sdk.ClientSession, tool, args string) string {
	result, err := agent.CallTool(t.Context(), &sdk.CallToolParams{Name: tool, Arguments: api.JSON(args), Meta: sdk.Meta{"progressToken": "p"}})
	if err != nil {
		return err.Error()
	}
	return result.Content[0].(*sdk.TextContent).Text
}

func runOverMCP(t *testing.T, agent *sdk.ClientSession, command string) string {
	return callOverMCP(t, agent, "terminal", fmt.Sprintf(`{"idempotencyKey":"k","operation":"run","args":{"command":%q}}`, command))
}

func TestACallThatARestoreForgotNeverRunsAgainOverMCP(t *testing.T) {
	t.Parallel()
	const unknown = "It is not known whether the call took effect."
	s := e2e.Serve(t)
	desktop := s.Desktop("ada", "--allow", "terminal")
	relay := s.Command("mcp", "--key", strings.TrimSpace(s.Output("keys", "create", "--role", "agent", "--user", "ada")), "--server", s.URL)
	agent, restore, gate := startRelay(t, relay, nil), backUp(t, s), e2e.NewGate(t)

	require.Contains(t, runOverMCP(t, agent, "echo once >> ran"), "The call succeeded")
	answer := make(chan string)
	go func() { answer <- runOverMCP(t, agent, gate.Command()) }()
	gate.Reached()
	restore()
	require.Contains(t, <-answer, "may or may not have been taken")

	assert.Contains(t, runOverMCP(t, agent, "echo once >> ran"), unknown, "it was answered")
	assert.Contains(t, runOverMCP(t, agent, gate.Command()), unknown, "its reply was lost")
	for _, tool := range []string{"wait_for_call", "stop_call"} {
		assert.Contains(t, callOverMCP(t, agent, tool, `{"call":"mcp-0-0.call"}`), unknown)
	}
	assert.Empty(t, s.Output("calls", "--json"), "nothing was submitted again")

	// A new relay remembers nothing, like a client that speaks HTTP.
	forgetful := startRelay(t, relay, nil)
	desktop.Restart()
	assert.Contains(t, runOverMCP(t, forgetful, "echo once >> ran"), "did not run it again")
	assert.Contains(t, callOverMCP(t, forgetful, "gone", `{"idempotencyKey":"k"}`), "If you sent the same one before then, it may have run")
	assert.Contains(t, runOverMCP(t, agent, "echo new >> ran"), "The call succeeded")
	ran, err := os.ReadFile(filepath.Join(desktop.Root, "ran"))
	require.NoError(t, err)
	assert.Equal(t, "once\nnew\n", string(ran))
}
