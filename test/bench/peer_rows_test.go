package bench_test

import (
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/onceward/onceward/test/pgtest"
)

// postgres returns a database on a server of its own, set up alike for every system.
func postgres(b *testing.B) string {
	url := pgtest.Start(b, "max_connections=200", "shared_buffers=512MB", "min_wal_size=512MB", "fsync=on", "synchronous_commit=on").Database(b)
	// A server that has run for a while reuses its WAL files. A new one would stall every commit to make each.
	conn := must(pgx.Connect(b.Context(), url))
	defer conn.Close(b.Context())
	for range 20 {
		must(conn.Exec(b.Context(), `SELECT pg_logical_emit_message(true, '', ''), pg_switch_wal()`))
	}
	must(conn.Exec(b.Context(), `CHECKPOINT`))
	return url
}

func pool(b *testing.B) *pgxpool.Pool {
	config := must(pgxpool.ParseConfig(postgres(b)))
	config.MaxConns = 64
	connections := must(pgxpool.NewWithConfig(b.Context(), config))
	b.Cleanup(connections.Close)
	return connections
}

// rows keeps each call in a row, as most agent relays do. It is the bare SQL of
// that design: it pays for no HTTP, no delivery and no waiting.
func rows(b *testing.B, _ int) system {
	db, ctx, body := pool(b), b.Context(), object(200)
	must(db.Exec(ctx, `
		CREATE TABLE calls (id bigserial PRIMARY KEY, device int, state text, args bytea, result bytea, lease_until timestamptz);
		CREATE INDEX ON calls (device, id) WHERE state = 'offered'`))
	return func(caller int) {
		var id int64
		var read []byte
		check(db.QueryRow(ctx, `INSERT INTO calls (device, state, args) VALUES ($1, 'submitted', $2) RETURNING id`, caller, body).Scan(&id))
		must(db.Exec(ctx, `UPDATE calls SET state = 'offered' WHERE id = $1`, id))
		check(db.QueryRow(ctx, `SELECT id FROM calls WHERE device = $1 AND state = 'offered' ORDER BY id LIMIT 1`, caller).Scan(&id))
		check(db.QueryRow(ctx, `UPDATE calls SET state = 'running', lease_until = now() + '1 minute' WHERE id = $1 AND state = 'offered' RETURNING args`, id).Scan(&read))
		must(db.Exec(ctx, `UPDATE calls SET state = 'settled', result = $2 WHERE id = $1 AND state = 'running'`, id, read))
		check(db.QueryRow(ctx, `SELECT result FROM calls WHERE id = $1`, id).Scan(&read))
	}
}
