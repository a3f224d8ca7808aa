package postgres

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/onceward/onceward/events"
)

// errNotReplicated is the result of a commit that stopped waiting for the standby.
var errNotReplicated = errors.New("PostgreSQL committed locally, but its wait for the synchronous standby was cancelled")

// cancelledWaitKey marks, in its custom data, a connection whose last commit ended that way.
const cancelledWaitKey = "cancelled wait"

// noteCancelledWait watches for the warning that is PostgreSQL's only sign of such a
// commit. The warning has no SQLSTATE of its own and its text is translated, so it is
// known by the function that raises it.
func noteCancelledWait(conn *pgconn.PgConn, notice *pgconn.Notice) {
	if notice.Routine == "SyncRepWaitForLSN" && notice.SeverityUnlocalized == "WARNING" {
		conn.CustomData()[cancelledWaitKey] = true
	}
}

// checkReplicated fails if a commit on conn has had its wait cancelled since the last check.
func checkReplicated(conn *pgx.Conn) error {
	data := conn.PgConn().CustomData()
	if data[cancelledWaitKey] == nil {
		return nil
	}
	delete(data, cancelledWaitKey)
	return errNotReplicated
}

// replicated is how much of the log this node knows the synchronous standby to have.
//
// A commit is normally invisible until the standby has it. But a cancelled wait, or a
// restart of the primary, makes it visible early. If nodes showed whatever they could read:
//
//  1. Node A appends a Stop. The standby is away, and statement_timeout ends the wait.
//  2. A answers 503, and the backend repeats the Stop on node B.
//  3. B reads the event, finds the turn stopped already, and answers 200.
//  4. The standby is promoted. It lacks the Stop, and the turn's calls can be claimed.
//
// So before B shows a position that it does not know to be replicated, it commits
// something itself. The WAL is replicated in order: once the standby has that commit, it
// has every event that B could see before it.
type replicated struct {
	pool     *pool
	position atomic.Int64
	// lock is full during such a commit, which serves all who wait for it.
	lock chan struct{}
}

func (r *replicated) covers(position events.Position) bool {
	return int64(position) <= r.position.Load()
}

// advance notes that the log is replicated up to position.
func (r *replicated) advance(position events.Position) {
	for known := r.position.Load(); known < int64(position); known = r.position.Load() {
		r.position.CompareAndSwap(known, int64(position))
	}
}

// await returns a replicated position. It is below seen only if a failover has lost that event.
func (r *replicated) await(ctx context.Context, seen events.Position) (events.Position, error) {
	if r.covers(seen) {
		return seen, nil
	}
	select {
	case r.lock <- struct{}{}:
		defer func() { <-r.lock }()
	case <-ctx.Done():
		return 0, unavailable(ctx.Err())
	}
	if r.covers(seen) {
		return seen, nil
	}
	var head events.Position
	if err := r.pool.write(ctx, 0, selectHead, nil, &head, nil); err != nil {
		return 0, fmt.Errorf("waiting for the synchronous standby: %w", err)
	}
	r.advance(head)
	return head, nil
}
