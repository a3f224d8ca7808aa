//go:build unix

package terminal_test

import (
	"context"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/internal/process/processtest"
	"github.com/onceward/onceward/desktop/tool"
)

func TestTheSupervisorStopsACommandWhenItsLeaseEnds(t *testing.T) {
	t.Parallel()
	root, lease := t.TempDir(), processtest.NewLease(time.Hour)
	path := fifo(t, root)
	go func() {
		_, _ = os.ReadFile(path)
		lease.Renew(0)
	}()
	result := newTool(root).Run(t.Context(), tool.Call{Args: argsOf("echo partial; echo >fifo; sleep 600"), Lease: lease})
	assert.Equal(t, tool.Unknown, result.Ending)
	assert.Contains(t, result.Message, "its lease ran out")
	assert.Equal(t, "partial\n", result.Data.(api.TerminalResult).Stdout)
	assert.Nil(t, result.Leftovers)
}

// lateTimer is a context whose deadline passes unnoticed, as in a desktop that is suspended.
type lateTimer struct {
	context.Context
	deadline time.Time
}

func (c lateTimer) Deadline() (time.Time, bool) { return c.deadline, true }

func TestTheSupervisorStopsACommandWhenItsBudgetEnds(t *testing.T) {
	if testing.Short() {
		t.Skip("waits for a budget")
	}
	t.Parallel()
	root := t.TempDir()
	path := fifo(t, root)
	ctx, wake := context.WithCancel(t.Context())
	go func() {
		_, _ = os.ReadFile(path) // until the command is dead
		wake()
	}()
	result := newTool(root).Run(lateTimer{ctx, time.Now().Add(2 * time.Second)}, tool.Call{Args: argsOf("sleep 600 >fifo")})
	assert.Equal(t, tool.CutShort, result.Ending)
	assert.Error(t, ctx.Err(), "the executor words the report by the context's cause")
}

func TestWhatACommandLeavesRunningCanBeStoppedLater(t *testing.T) {
	shell := newTool(t.TempDir())
	assert.Nil(t, shell.Run(t.Context(), tool.Call{Args: argsOf("true & wait")}).Leftovers)

	result := shell.Run(t.Context(), tool.Call{Args: argsOf("sleep 600 &")})
	assert.Equal(t, tool.Succeeded, result.Ending)
	require.NotNil(t, result.Leftovers)
	result.Leftovers.Stop()
	<-result.Leftovers.Done()
}

func TestACommandWhoseSupervisorIsKilledIsUnknown(t *testing.T) {
	result := newTool(t.TempDir()).Run(t.Context(), tool.Call{Args: argsOf("kill -KILL $PPID; sleep 600")})
	assert.Equal(t, tool.Unknown, result.Ending)
	assert.Contains(t, result.Message, "may still be running")
	assert.NotNil(t, result.Leftovers)
}
