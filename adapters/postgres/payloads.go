package postgres

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/oklog/ulid/v2"

	"github.com/onceward/onceward/store"
)

const (
	insertPayloads = `INSERT INTO onceward_payloads (id, owner, stream, sealed)
		SELECT * FROM unnest($1::uuid[], $2::text[], $3::text[], $4::bytea[]) ON CONFLICT (id) DO NOTHING`
	selectPayload = `SELECT owner, stream, sealed FROM onceward_payloads WHERE id = $1`
	listAll       = `SELECT id, owner, stream FROM onceward_payloads WHERE id > $1 ORDER BY id LIMIT $2`
	listOwned     = `SELECT id, owner, stream FROM onceward_payloads WHERE id > $1 AND owner = $3 ORDER BY id LIMIT $2`

	// Autovacuum has no user, and its snapshots keep nothing.
	selectOlderSnapshots = `SELECT EXISTS (SELECT FROM pg_stat_activity
		WHERE datname = current_database() AND usesysid IS NOT NULL AND age(backend_xmin) > age($1::text::xid8::xid))`
)

type payloads struct {
	pool *pool
	// untimed is for statements that take as long as the table is large.
	untimed *sql.DB
}

// payloadColumns lays payloads out as one array a column.
type payloadColumns struct {
	ids             pgtype.FlatArray[pgtype.UUID]
	owners, streams []string
	sealed          pgtype.FlatArray[[]byte]
	size            int
}

func (c *payloadColumns) add(p store.Payload) {
	c.ids, c.sealed = append(c.ids, uuid(p.ID)), append(c.sealed, bytea(p.Sealed))
	c.owners, c.streams = append(c.owners, p.User), append(c.streams, string(p.Stream))
	c.size += len(p.Sealed)
}

func (c *payloadColumns) args() []any { return []any{c.ids, c.owners, c.streams, c.sealed} }

func uuid(id ulid.ULID) pgtype.UUID { return pgtype.UUID{Bytes: id, Valid: true} }

func (p payloads) Put(ctx context.Context, payloads []store.Payload) error {
	var columns payloadColumns
	for _, payload := range payloads {
		columns.add(payload)
	}
	return p.pool.write(ctx, columns.size, insertPayloads, columns.args())
}

func (p payloads) Get(ctx context.Context, id ulid.ULID) (store.Payload, error) {
	found := store.Payload{ID: id}
	err := p.pool.row(ctx, selectPayload, []any{uuid(id)}, &found.User, (*string)(&found.Stream), &found.Sealed)
	if err != nil {
		return store.Payload{}, absent(err, "payload", id.String())
	}
	return found, nil
}

func (p payloads) List(ctx context.Context, user string, after ulid.ULID, limit int) ([]store.Payload, error) {
	read := func(row pgx.CollectableRow) (found store.Payload, err error) {
		err = row.Scan((*[16]byte)(&found.ID), &found.User, (*string)(&found.Stream))
		return found, err
	}
	if user == "" {
		return collect(ctx, p.pool, read, listAll, uuid(after), max(limit, 0))
	}
	return collect(ctx, p.pool, read, listOwned, uuid(after), max(limit, 0), user)
}

func (p payloads) Delete(ctx context.Context, ids []ulid.ULID) error {
	uuids := make([]pgtype.UUID, len(ids))
	for i, id := range ids {
		uuids[i] = uuid(id)
	}
	return p.pool.write(ctx, 0, `DELETE FROM onceward_payloads WHERE id = ANY ($1)`, []any{uuids})
}

// Scrub rewrites the table, since a plain VACUUM leaves deleted bytes in its free
// space. Payloads can be neither read nor written meanwhile. Copies in the WAL
// last until the server overwrites it.
func (p payloads) Scrub(ctx context.Context) error {
	if err := p.outwaitSnapshots(ctx); err != nil {
		return err
	}
	_, err := p.untimed.ExecContext(ctx, `VACUUM FULL onceward_payloads`)
	return unavailable(err)
}

// outwaitSnapshots waits for the transactions that can still see what has been
// deleted so far. The rewrite would keep those rows for them.
func (p payloads) outwaitSnapshots(ctx context.Context) error {
	var horizon string
	if err := p.pool.row(ctx, `SELECT pg_snapshot_xmax(pg_current_snapshot())::text`, nil, &horizon); err != nil {
		return err
	}
	_, err := backoff.Retry(ctx, func() (older bool, err error) {
		if err := p.pool.row(ctx, selectOlderSnapshots, []any{horizon}, &older); err != nil || !older {
			return older, err
		}
		return older, unavailable(errors.New("a long transaction can still see deleted content: try again when it has ended"))
	}, backoff.WithBackOff(backoff.NewConstantBackOff(50*time.Millisecond)), backoff.WithMaxElapsedTime(2*p.pool.patience))
	return err
}
