package e2e

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/client"
)

// Server is a process of `onceward serve` or `onceward up`.
type Server struct {
	*Process
	URL string
	// Data is its data folder, and Key its admin key, which Admin presents.
	Data, Key string
	Admin     *client.Backend
	// Dir is its working folder, and under up the desktop's root.
	Dir string

	command Command
}

// Serve starts `onceward serve`, and waits until it answers.
func Serve(t testing.TB, flags ...string) *Server {
	t.Helper()
	return StartServer(t, Command{Args: append([]string{"serve"}, flags...)})
}

// Up starts `onceward up`, and waits until its desktop takes calls.
func Up(t testing.TB, flags ...string) *Server {
	t.Helper()
	return StartServer(t, Command{Args: append([]string{"up"}, flags...)})
}

// StartServer is Serve or Up for a command that needs more than flags. The server makes its own admin key.
func StartServer(t testing.TB, command Command) *Server {
	t.Helper()
	if command.Dir == "" {
		command.Dir = t.TempDir()
	}
	s := &Server{Data: t.TempDir(), Dir: command.Dir, command: command}
	s.start(t, "127.0.0.1:0")
	key, err := os.ReadFile(filepath.Join(s.Data, "admin.key"))
	require.NoError(t, err)
	s.Key = strings.TrimSpace(string(key))
	s.Admin, err = client.NewBackend(s.URL, s.Key, client.WithRetryFor(Timeout))
	require.NoError(t, err)
	t.Cleanup(s.Admin.Close)
	return s
}

func (s *Server) start(t testing.TB, address string) {
	t.Helper()
	command := s.command
	command.Args = slices.Concat(command.Args, []string{"--data", s.Data, "--listen", address})
	s.Process = command.Start(t)
	if command.Args[0] == "up" {
		s.URL = s.Stdout.Await(`(?s)Server +(\S+).*Ctrl-C`)
	} else {
		s.URL = s.Stderr.Await(`"url":"([^"]+)".*"serving"`)
	}
}

// Restart kills the server if it still runs, and starts it again on the same
// folder and port. Any flags override those that it had.
func (s *Server) Restart(flags ...string) {
	s.t.Helper()
	s.Kill()
	s.command.Args = slices.Concat(s.command.Args, flags)
	address, err := url.Parse(s.URL)
	require.NoError(s.t, err)
	s.start(s.t, address.Host)
}

// Command returns a command that finds this server through its data folder.
func (s *Server) Command(args ...string) Command {
	return Command{Program: s.command.Program, Args: args, Env: []string{"ONCEWARD_DATA=" + s.Data}}
}

// Run runs such a command to its end.
func (s *Server) Run(args ...string) Result {
	s.t.Helper()
	return s.Command(args...).Run(s.t)
}

// Output runs such a command, requires that it succeeds, and returns its standard output.
func (s *Server) Output(args ...string) string {
	s.t.Helper()
	result := s.Run(args...)
	require.Zero(s.t, result.Code, "%q: %s", args, result.Stderr)
	return result.Stdout
}
