package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
)

// Desktop is a process of `onceward desktop`.
type Desktop struct {
	*Process
	// ID is the device's. State is its state folder, and Root the folder that its commands run in.
	ID, State, Root string

	command Command
}

// Desktop signs user in, starts a desktop under that session, and waits until it takes calls.
func (s *Server) Desktop(user string, flags ...string) *Desktop {
	s.t.Helper()
	session, err := s.Admin.OpenSession(s.t.Context(), api.OpenSession{User: user})
	require.NoError(s.t, err)
	return StartDesktop(s.t, append([]string{"--server", s.URL, "--token", session.Token}, flags...)...)
}

// StartDesktop starts a desktop whose flags name its server and sign it in, and waits until it takes calls.
func StartDesktop(t testing.TB, flags ...string) *Desktop {
	t.Helper()
	d := &Desktop{State: t.TempDir(), Root: t.TempDir()}
	d.command = Command{Args: append([]string{"desktop", "--state", d.State}, flags...), Dir: d.Root}
	d.start(t)
	return d
}

func (d *Desktop) start(t testing.TB) {
	t.Helper()
	d.Process = d.command.Start(t)
	d.ID = d.Stderr.Await(`"device":"([^"]+)".*"ready for calls"`)
}

// Restart kills the desktop if it still runs, and starts it again on the same folders.
func (d *Desktop) Restart() {
	d.t.Helper()
	d.Kill()
	d.start(d.t)
}

// Turn opens a turn of user that is bound to a device, and returns its id.
func (s *Server) Turn(user, deviceID string) string {
	s.t.Helper()
	turn, err := s.Admin.OpenTurn(s.t.Context(), client.NewID(), api.OpenTurn{User: user, DeviceID: deviceID})
	require.NoError(s.t, err)
	require.True(s.t, turn.Bound)
	return turn.ID
}

// Shell returns a call of the terminal tool.
func Shell(command string) api.Submit {
	args, _ := api.Marshal(api.TerminalArgs{Operation: "run", Args: api.TerminalCommand{Command: command}}) // strings always encode
	return api.Submit{Tool: onceward.TerminalTool, Args: args}
}
