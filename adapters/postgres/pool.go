package postgres

import (
	"cmp"
	"context"
	"errors"
	"net"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	// slowestUpload, in bytes a second, sets the extra time that a large write gets.
	slowestUpload = 2 << 20
	// readOnly is the SQLSTATE of a write to a server that is no longer the primary.
	readOnly = "25006"
	// directKey marks, in its custom data, a connection with no pooler in between.
	directKey = "direct"
)

// pool runs operations within a time limit, and replaces connections that fail.
type pool struct {
	conns   *pgxpool.Pool
	timeout time.Duration
	health  *health
}

func newPool(config *pgxpool.Config, size int32, timeout time.Duration, health *health) (*pool, error) {
	config = config.Copy()
	config.MaxConns, config.PingTimeout = size, timeout/2
	config.BeforeConnect, config.AfterConnect = neverCancel, prepareSession
	config.ConnConfig.OnNotice = noteCancelledWait
	conns, err := pgxpool.NewWithConfig(context.Background(), config)
	return &pool{conns: conns, timeout: timeout, health: health}, err
}

// neverCancel stops the driver from dialling again to cancel a statement that
// timed out. Cancelling a commit that waits for a synchronous standby would make its
// events visible, and no node can read the log again until the standby has those.
func neverCancel(_ context.Context, config *pgx.ConnConfig) error {
	var connected atomic.Bool
	dial := config.DialFunc
	config.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		if connected.Load() {
			return nil, errors.ErrUnsupported
		}
		return dial(ctx, network, address)
	}
	config.AfterConnect = func(context.Context, *pgconn.PgConn) error {
		connected.Store(true)
		return nil
	}
	return nil
}

// prepareSession lets a direct connection keep prepared statements. Their plans
// may be made while the tables are tiny, so it rules out those that do not scale.
func prepareSession(ctx context.Context, conn *pgx.Conn) error {
	ctx, cancel := context.WithTimeout(ctx, conn.Config().ConnectTimeout)
	defer cancel()
	direct, err := isDirect(ctx, conn)
	if err != nil || !direct {
		return err
	}
	conn.PgConn().CustomData()[directKey] = true
	_, err = conn.Exec(ctx, `SET enable_seqscan = off; SET enable_bitmapscan = off; SET enable_sort = off; SET jit = off;
		SET plan_cache_mode = force_generic_plan; SET lock_timeout = '3s'; SET default_transaction_isolation = 'read committed'`)
	return err
}

// isDirect reports whether conn has a server process to itself. A pooler makes
// up the process id that it greets a client with.
func isDirect(ctx context.Context, conn *pgx.Conn) (bool, error) {
	var pid int64
	err := conn.QueryRow(ctx, `SELECT pg_backend_pid()`, pgx.QueryExecModeExec).Scan(&pid)
	return pid == int64(conn.PgConn().PID()), err
}

// query runs a statement on conn, prepared if that is safe.
func query(ctx context.Context, conn *pgx.Conn, sql string, args ...any) pgx.Rows {
	if conn.PgConn().CustomData()[directKey] != nil {
		args = append([]any{pgx.QueryExecModeCacheStatement}, args...)
	}
	rows, _ := conn.Query(ctx, sql, args...) // The rows hold the error too.
	return rows
}

// scanOne reads the only row of rows, or fails with pgx.ErrNoRows.
func scanOne(rows pgx.Rows, into ...any) error {
	tag, err := pgx.ForEachRow(rows, into, func() error { return nil })
	if err == nil && tag.Select() && tag.RowsAffected() == 0 {
		return pgx.ErrNoRows
	}
	return err
}

type operation func(ctx context.Context, conn *pgx.Conn) error

// try runs an operation that sends about size bytes. It reports whether the
// connection was lost, in which case the next try gets a new one.
func (p *pool) try(ctx context.Context, size int, op operation) (lost bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, p.timeout+time.Duration(size/slowestUpload)*time.Second)
	defer cancel()
	conn, err := p.conns.Acquire(ctx)
	if err != nil {
		return false, err
	}
	defer conn.Release()
	if err = cmp.Or(op(ctx, conn.Conn()), checkReplicated(conn.Conn())); err == nil {
		return false, nil
	}
	closed := conn.Conn().IsClosed()
	if closed {
		// The driver would keep its place in the pool while it drains a dead socket.
		_ = conn.Conn().PgConn().Conn().Close()
	}
	if lost = (closed && ctx.Err() == nil) || sqlState(err) == readOnly; lost {
		p.conns.Reset() // The others lead to the same server.
	}
	return lost, err
}

// do runs an operation that is safe to repeat, and repeats it once if its
// connection was lost. Its errors wrap ErrUnavailable.
func (p *pool) do(ctx context.Context, size int, op operation) error {
	if err := p.health.check(); err != nil {
		return unavailable(err)
	}
	lost, err := p.try(ctx, size, op)
	if lost {
		_, err = p.try(ctx, size, op)
	}
	return unavailable(err)
}

// row runs a statement that returns at most one row.
func (p *pool) row(ctx context.Context, sql string, args []any, into ...any) error {
	return p.do(ctx, 0, func(ctx context.Context, conn *pgx.Conn) error {
		return scanOne(query(ctx, conn, sql, args...), into...)
	})
}

// write runs a statement of about size bytes, and waits until it, and all that it could
// see, is on disk and on any synchronous standby.
func (p *pool) write(ctx context.Context, size int, sql string, args []any, into ...any) error {
	return p.do(ctx, size, func(ctx context.Context, conn *pgx.Conn) error {
		var batch pgx.Batch // one round trip
		// A statement that has waited for a lock must see what its holder committed.
		batch.Queue(`BEGIN ISOLATION LEVEL READ COMMITTED`)
		batch.Queue(sql, args...).Query(func(rows pgx.Rows) error { return scanOne(rows, into...) })
		batch.Queue(`SELECT onceward_before_commit()`)
		batch.Queue(`COMMIT`)
		return conn.SendBatch(ctx, &batch).Close()
	})
}

// collect runs a statement and reads each of its rows.
func collect[T any](ctx context.Context, p *pool, read pgx.RowToFunc[T], sql string, args ...any) (found []T, err error) {
	err = p.do(ctx, 0, func(ctx context.Context, conn *pgx.Conn) error {
		found, err = pgx.CollectRows(query(ctx, conn, sql, args...), read)
		return err
	})
	return found, err
}

// sqlState returns the code with which the server refused a statement, if it did.
func sqlState(err error) string {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.SeverityUnlocalized == "ERROR" {
		return refusal.Code
	}
	return ""
}
