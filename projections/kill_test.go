package projections_test

import (
	"os"
	osexec "os/exec"
	"syscall"
	"testing"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/internal/server"
	"github.com/onceward/onceward/projections"
	"github.com/onceward/onceward/test/pgtest"
)

// These variables make the test binary the process that is killed, and name its store.
const (
	victimData = "REBUILD_VICTIM_DATA"
	victimDB   = "REBUILD_VICTIM_DB"
)

func TestARebuildResumesAfterItsProcessIsKilled(t *testing.T) {
	if data := os.Getenv(victimData); data != "" {
		dieWhileRebuilding(t, server.StorageConfig{Data: data, DB: os.Getenv(victimDB)})
	}
	t.Run("sqlite", func(t *testing.T) { resumeAfterKill(t, "") })
	t.Run("postgres", func(t *testing.T) { resumeAfterKill(t, pgtest.URL(t)) })
}

func siteAt(t *testing.T, config server.StorageConfig) site {
	storage, err := server.OpenStorage(t.Context(), config, zerolog.Nop())
	require.NoError(t, err)
	return site{t, storage}
}

// dieWhileRebuilding is killed in its second batch, with a wrong row written but not committed.
func dieWhileRebuilding(t *testing.T, config server.StorageConfig) {
	set := siteAt(t, config).set(counter(1, func(tx *projections.Tx) error {
		if tx.Position > 0 {
			require.NoError(t, tx.Put(t.Context(), counter(1, nil).Tables[0], []any{int64(1), int64(-1)}))
			require.NoError(t, syscall.Kill(os.Getpid(), syscall.SIGKILL))
			<-t.Context().Done()
		}
		return nil
	}))
	require.NoError(t, set.Rebuild(t.Context(), access.Server(), "counter"))
	t.Fatal("the rebuild ended:", set.CatchUp(t.Context()))
}

func resumeAfterKill(t *testing.T, database string) {
	config := server.StorageConfig{Data: t.TempDir(), DB: database}
	s := siteAt(t, config)
	length := fill(s)
	require.Equal(t, length, counted(t, s.set(counter(1, nil))))
	require.NoError(t, s.Close())

	victim := osexec.CommandContext(t.Context(), must(os.Executable()), "-test.run=^TestARebuildResumesAfterItsProcessIsKilled$")
	victim.Env = append(os.Environ(), victimData+"="+config.Data, victimDB+"="+database)
	output, err := victim.CombinedOutput()
	require.EqualError(t, err, "signal: killed", "%s", output)

	s = siteAt(t, config)
	defer func() { require.NoError(t, s.Close()) }()
	var starts []int64
	resumed := s.set(counter(1, func(tx *projections.Tx) error { starts = append(starts, int64(tx.Position)); return nil }))
	halfway := standing(t, resumed, "counter")
	require.Positive(t, halfway.Rebuild.Position)
	require.Equal(t, length, counted(t, resumed), "the old generation still serves")

	require.NoError(t, resumed.CatchUp(t.Context()))
	require.Equal(t, []int64{halfway.Rebuild.Position}, starts)
	require.Equal(t, halfway.Rebuild.Generation, standing(t, resumed, "counter").Generation)
	require.Equal(t, length, counted(t, resumed))
}
