package eventstore_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/adapters/eventstore"
	"github.com/onceward/onceward/adapters/sqlite"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/test/conformance"
	"github.com/onceward/onceward/test/esdbtest"
)

func TestAProbeWritesToTheServerButNotToTheLog(t *testing.T) {
	esdb := esdbtest.Start(t)
	db, err := sqlite.Open(t.Context(), t.TempDir())
	require.NoError(t, err)
	defer db.Close()
	log, err := eventstore.Connect(t.Context(), esdb.URL())
	require.NoError(t, err)
	defer log.Close()
	s, err := log.Attach(t.Context(), db.Store())
	require.NoError(t, err)

	committed := make(chan struct{})
	esdb.AfterCommit(func() { close(committed) })
	require.NoError(t, s.Log.(store.Prober).Probe(t.Context(), []byte("filler")))
	<-committed
	require.Empty(t, conformance.ReadAll(t, s.Log))
}
