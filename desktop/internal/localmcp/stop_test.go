package localmcp_test

import (
	"context"
	"fmt"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/internal/localmcp"
	"github.com/onceward/onceward/desktop/internal/process/processtest"
	"github.com/onceward/onceward/desktop/tool"
)

func pidOf(t *testing.T, server *localmcp.Server) int {
	t.Helper()
	result := await(server, "web__pid", true).Run(t.Context(), tool.Call{Args: api.JSON(`{}`)})
	require.Equal(t, tool.Succeeded, result.Ending, result.Message)
	encoded, err := api.Marshal(result.Data)
	require.NoError(t, err)
	var data struct {
		Pid int `json:"structuredContent"`
	}
	require.NoError(t, api.Unmarshal(encoded, &data))
	return data.Pid
}

func isAlive(pid int) bool {
	found, err := os.FindProcess(pid)
	return err == nil && found.Signal(syscall.Signal(0)) == nil
}

// beginDeaf returns once a call that ignores cancellation is running. If it is to finish, it does so when cancelled.
func beginDeaf(ctx context.Context, server *localmcp.Server, id string, finish bool, lease tool.Lease) <-chan tool.Result {
	ended := make(chan tool.Result, 1)
	call := tool.Call{Args: fmt.Appendf(nil, `{"id":%q,"finish":%t}`, id, finish), Lease: lease}
	go func() { ended <- await(server, "web__deaf", true).Run(ctx, call) }()
	await(server, "web__"+id, true)
	return ended
}

func TestAServerThatIgnoresACancellationIsKilledAndRestarted(t *testing.T) {
	server := start(t, os.Args[0])
	pid, echo := pidOf(t, server), await(server, "web__echo", true)
	ctx, stop := context.WithCancelCause(t.Context())
	stopped, bystander := beginDeaf(ctx, server, "stopped", false, nil), beginDeaf(t.Context(), server, "bystander", false, nil)

	stop(tool.OutOfTime{Grace: 50 * time.Millisecond})
	assert.Equal(t, tool.CutShort, (<-stopped).Ending)
	assert.False(t, isAlive(pid))
	assert.Equal(t, tool.Succeeded, echo.Run(t.Context(), tool.Call{Args: api.JSON(`{}`)}).Ending, "the next call waits for the restart")
	other := <-bystander
	assert.Equal(t, tool.Unknown, other.Ending)
	assert.Contains(t, other.Message, "it left a cancelled call unanswered")
}

func TestACallThatFinishesDespiteItsCancellationHasSucceeded(t *testing.T) {
	server := start(t, os.Args[0])
	pid := pidOf(t, server)
	ctx, stop := context.WithCancelCause(t.Context())
	ended := beginDeaf(ctx, server, "late", true, nil)
	stop(tool.OutOfTime{Grace: time.Hour})
	assert.Equal(t, tool.Succeeded, (<-ended).Ending)
	assert.Equal(t, pid, pidOf(t, server))
}

func TestTheSupervisorStopsAServerAtTheEarliestLeaseOfItsCalls(t *testing.T) {
	server := start(t, os.Args[0])
	pid, lease := pidOf(t, server), processtest.NewLease(time.Hour)
	lapsed := beginDeaf(t.Context(), server, "lapsed", false, lease)
	other := beginDeaf(t.Context(), server, "other", false, processtest.NewLease(time.Hour))

	lease.Renew(-time.Minute)
	for _, ended := range []<-chan tool.Result{lapsed, other} {
		result := <-ended
		assert.Equal(t, tool.Unknown, result.Ending)
		assert.Contains(t, result.Message, "while the desktop was suspended")
		assert.False(t, isAlive(pid))
	}
}

func TestTheLeaseOfAnAnsweredCallStopsNothing(t *testing.T) {
	if testing.Short() {
		t.Skip("outwaits a lease")
	}
	t.Parallel()
	server := start(t, os.Args[0])
	pid := pidOf(t, server)
	await(server, "web__echo", true).Run(t.Context(), tool.Call{Args: api.JSON(`{}`), Lease: processtest.NewLease(0)})
	assert.Never(t, func() bool { return !isAlive(pid) }, tool.DefaultGrace+time.Second, 100*time.Millisecond)
}
