package server_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/internal/content"
	"github.com/onceward/onceward/internal/server"
	"github.com/onceward/onceward/test/pgtest"
	"github.com/onceward/onceward/test/servertest"
)

func TestANodeIsNotReadyWhileItsDatabaseIsReadOnly(t *testing.T) {
	if testing.Short() {
		t.Skip("it needs PostgreSQL")
	}
	database := pgtest.Start(t).Database(t)
	s := servertest.Start(t, servertest.On(server.StorageConfig{Data: t.TempDir(), DB: database, SealKeys: []content.SealKey{content.NewSealKey()}}))
	once := s.Client(t, s.AdminKey, client.WithoutRetries())
	require.NoError(t, once.Ready(t.Context()))

	// No request tries to write, before or after.
	pgtest.Exec(t, database, `ALTER SYSTEM SET default_transaction_read_only = on`, `SELECT pg_reload_conf()`)
	require.Eventually(t, func() bool {
		return client.StatusOf(once.Ready(t.Context())) == http.StatusServiceUnavailable
	}, time.Minute, 20*time.Millisecond)
	pgtest.Exec(t, database, `ALTER SYSTEM RESET default_transaction_read_only`, `SELECT pg_reload_conf()`)
	require.Eventually(t, func() bool { return once.Ready(t.Context()) == nil }, time.Minute, 20*time.Millisecond)
}
