package drill

import (
	"math"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/test/e2e"
)

func TestAFullDiskRefusesWritesLosesNothingAndRecovers(t *testing.T) {
	server := e2e.Serve(t, Flags()...)
	var usual unix.Rlimit
	require.NoError(t, unix.Prlimit(server.Pid(), unix.RLIMIT_FSIZE, nil, &usual))
	load := Start(t, NewProxy(t, server), server.Key, 2, math.MaxInt)
	turn := server.Turn(user, load.Desktops[0].ID)
	once, err := client.NewBackend(server.URL, server.Key, client.WithoutRetries())
	require.NoError(t, err)
	defer once.Close()
	load.Await(30)

	require.NoError(t, unix.Prlimit(server.Pid(), unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: 4096, Max: usual.Max}, nil))
	_, err = once.OpenTurn(t.Context(), "refused", api.OpenTurn{User: user})
	require.Equal(t, http.StatusServiceUnavailable, client.StatusOf(err), err)
	_, err = once.Turn(t.Context(), turn)
	require.NoError(t, err, "reads go on")
	require.Equal(t, http.StatusServiceUnavailable, client.StatusOf(once.Ready(t.Context())))

	require.NoError(t, unix.Prlimit(server.Pid(), unix.RLIMIT_FSIZE, &usual, nil))
	require.NoError(t, server.Admin.Ready(t.Context()))
	load.Await(load.Settled() + 30)
	server.Restart() // so that what is checked comes from the disk
	load.Stop()
	load.Check(Log(t, server.Data, ""))
	_, err = server.Admin.Turn(t.Context(), "refused")
	require.Equal(t, http.StatusNotFound, client.StatusOf(err), err)
}
