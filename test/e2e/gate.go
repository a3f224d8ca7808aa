package e2e

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Gate holds a shell command at a known point, so that a test need not guess when it is running.
type Gate struct {
	t    testing.TB
	path string
	held *os.File
}

// NewGate returns a gate for one command.
func NewGate(t testing.TB) *Gate {
	t.Helper()
	g := &Gate{t: t, path: filepath.Join(t.TempDir(), "gate")}
	require.NoError(t, syscall.Mkfifo(g.path, 0o600))
	t.Cleanup(g.Open)
	return g
}

// Command is the shell command that waits at the gate.
func (g *Gate) Command() string { return "cat '" + g.path + "'" }

// Reached returns once the command is waiting.
func (g *Gate) Reached() {
	g.t.Helper()
	opened := make(chan *os.File, 1)
	go func() {
		file, _ := os.OpenFile(g.path, os.O_WRONLY, 0) // it blocks until there is a reader
		opened <- file
	}()
	select {
	case g.held = <-opened:
	case <-time.After(Timeout):
	}
	require.NotNil(g.t, g.held, "no command reached the gate")
}

// Open lets a command that has reached the gate go on.
func (g *Gate) Open() { _ = g.held.Close() }

// Deserted reports whether the command that reached the gate has died.
func (g *Gate) Deserted() bool {
	_, err := g.held.WriteString("\n")
	return err != nil
}
