// Package pgtest runs throwaway PostgreSQL servers, and PgBouncer, for tests.
// They listen on loopback only, and end with the test binary however it ends.
// A test that needs a program that is not installed is skipped, or fails in CI.
package pgtest

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/test/need"
)

const superuser = "onceward"

// shared is the test binary's one server for tests that do not disturb it.
var shared struct {
	once   sync.Once
	server *Server
}

// URL returns the URL of a new, empty database on a server that the tests of this binary share.
func URL(t testing.TB) string {
	t.Helper()
	binaries(t)
	shared.once.Do(func() { shared.server = create(t, []string{"max_connections=300"}) })
	require.NotNil(t, shared.server, "the shared PostgreSQL server did not start")
	return shared.server.Database(t)
}

// Server is a PostgreSQL server that one test may stop, restart and replicate.
type Server struct {
	// Addr is its host and port, which a restart keeps.
	Addr string

	bin, password string
	home          home
	settings      []string
	process       *process
}

// Start starts a server for this test alone, with settings such as "synchronous_commit=off".
func Start(t testing.TB, settings ...string) *Server {
	t.Helper()
	s := create(t, settings)
	t.Cleanup(s.remove)
	return s
}

func binaries(t testing.TB) string {
	t.Helper()
	if testing.Short() {
		t.Skip("skipped under -short because it needs PostgreSQL")
	}
	initdb, err := filepath.EvalSymlinks(need.Program(t, "initdb",
		"/usr/lib/postgresql/*/bin", "/usr/pgsql-*/bin", "/opt/homebrew/opt/postgresql*/bin"))
	require.NoError(t, err)
	return filepath.Dir(initdb)
}

func create(t testing.TB, settings []string) *Server {
	t.Helper()
	s := &Server{bin: binaries(t), Addr: freeAddr(t), password: rand.Text(), home: newHome(t), settings: settings}
	s.home.run(t, filepath.Join(s.bin, "initdb"), "--pgdata", s.Dir(), "--username", superuser, "--auth", "md5",
		"--pwfile", s.home.write(t, "password", s.password), "--encoding", "UTF8", "--locale", "C", "--no-sync")
	s.Restart(t)
	return s
}

// Dir returns the server's data folder.
func (s *Server) Dir() string { return filepath.Join(s.home.dir, "data") }

// Database creates an empty database, and returns its URL.
func (s *Server) Database(t testing.TB) string {
	t.Helper()
	name := "test_" + strings.ToLower(rand.Text())
	Exec(t, s.url("postgres"), "CREATE DATABASE "+name)
	t.Cleanup(func() {
		if s == shared.server {
			Exec(t, s.url("postgres"), "DROP DATABASE "+name+" WITH (FORCE)")
		}
	})
	return s.url(name)
}

func (s *Server) url(database string) string {
	return fmt.Sprintf("postgres://%s:%s@%s/%s?sslmode=disable", superuser, s.password, s.Addr, database)
}

// Stop shuts the server down in order, ending its connections.
func (s *Server) Stop() { s.process.stop("INT") }

// Crash ends the server at once. It recovers from its WAL when restarted.
func (s *Server) Crash() { s.process.stop("QUIT") }

// Restart stops the server if it runs, starts it, and waits until it takes connections.
func (s *Server) Restart(t testing.TB) {
	t.Helper()
	s.Stop()
	host, port, _ := net.SplitHostPort(s.Addr)
	args := []string{filepath.Join(s.bin, "postgres"), "-D", s.Dir(), "-h", host, "-p", port, "-k", ""}
	for _, setting := range s.settings {
		args = append(args, "-c", setting)
	}
	s.process = s.home.start(t, "ready to accept", "QUIT", args...)
}

// Standby starts a synchronous standby of s. From then on a commit on s waits until the standby has it.
func (s *Server) Standby(t testing.TB) *Server {
	t.Helper()
	standby := &Server{bin: s.bin, Addr: freeAddr(t), password: s.password, home: newHome(t), settings: s.settings}
	t.Cleanup(standby.remove)
	standby.home.run(t, filepath.Join(s.bin, "pg_basebackup"), "--dbname", s.url("postgres"), "--pgdata", standby.Dir(),
		"--write-recovery-conf", "--checkpoint", "fast", "--no-sync")
	standby.Restart(t)
	Exec(t, s.url("postgres"), `ALTER SYSTEM SET synchronous_standby_names = '*'`, `SELECT pg_reload_conf()`,
		`DO $$ BEGIN
			WHILE NOT EXISTS (SELECT FROM pg_stat_replication WHERE sync_priority > 0 AND state = 'streaming') LOOP
				PERFORM pg_sleep(0.02), pg_stat_clear_snapshot();
			END LOOP;
		END $$`,
		`CHECKPOINT`) // It is the checkpointer that puts the setting into effect.
	return standby
}

// Promote turns a standby into a primary, and waits until it takes writes.
func (s *Server) Promote(t testing.TB) {
	t.Helper()
	Exec(t, s.url("postgres"), `SELECT pg_promote()`)
}

func (s *Server) remove() {
	s.Crash()
	_ = os.RemoveAll(s.home.dir) // It is in the temporary folder.
}

// Exec runs statements, one by one, in the database at a URL.
func Exec(t testing.TB, database string, statements ...string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), timeout) // Cleanups call it too.
	defer cancel()
	conn, err := pgx.Connect(ctx, database)
	require.NoError(t, err)
	defer conn.Close(ctx)
	for _, statement := range statements {
		_, err := conn.Exec(ctx, statement)
		require.NoError(t, err)
	}
}

// Addr returns the host and port in the URL of a database.
func Addr(t testing.TB, database string) string { return parse(t, database).Host }

// Via returns the URL of a database as reached through other addresses, such as
// a proxy's, or those of a primary and its standby.
func Via(t testing.TB, database string, addrs ...string) string {
	u := parse(t, database)
	u.Host = strings.Join(addrs, ",")
	return u.String()
}

func parse(t testing.TB, database string) *url.URL {
	u, err := url.Parse(database)
	require.NoError(t, err)
	return u
}

func freeAddr(t testing.TB) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	return listener.Addr().String()
}
