package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/oklog/ulid/v2"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/internal/store"
)

const (
	insertPayloads = `INSERT INTO onceward_payloads (id, owner, stream, sealed)
		SELECT * FROM unnest($1::uuid[], $2::text[], $3::text[], $4::bytea[]) ON CONFLICT (id) DO NOTHING`
	selectPayload = `SELECT owner, stream, sealed FROM onceward_retiring_payloads WHERE id = $1
		UNION ALL SELECT owner, stream, sealed FROM onceward_payloads WHERE id = $1 LIMIT 1`

	listRetiring = `(SELECT id, owner, stream FROM onceward_retiring_payloads WHERE id > $1`
	listCurrent  = ` UNION (SELECT id, owner, stream FROM onceward_payloads WHERE id > $1`
	owned        = ` AND owner = $3 AND owner <> ''`
	firstByID    = ` ORDER BY id LIMIT $2`
	listAll      = listRetiring + firstByID + `)` + listCurrent + firstByID + `)` + firstByID
	listOwned    = listRetiring + owned + firstByID + `)` + listCurrent + owned + firstByID + `)` + firstByID
)

type payloads struct{ pool *pool }

func uuid(id ulid.ULID) pgtype.UUID { return pgtype.UUID{Bytes: id, Valid: true} }

func (p payloads) Put(ctx context.Context, payloads []store.Payload) error {
	var (
		ids             []pgtype.UUID
		owners, streams []string
		sealed          [][]byte
		size            int
	)
	for _, payload := range payloads {
		ids, sealed = append(ids, uuid(payload.ID)), append(sealed, bytea(payload.Sealed))
		owners, streams = append(owners, payload.User), append(streams, string(payload.Stream))
		size += len(payload.Sealed)
	}
	return p.pool.write(ctx, size, insertPayloads, []any{ids, owners, streams, sealed})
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
	return p.pool.write(ctx, 0, `SELECT onceward_delete($1)`, []any{uuids}, nil)
}

// Scrub moves every payload to a clean table and discards the old one's files.
// VACUUM would leave deleted bytes in free space, and VACUUM FULL would stop all
// appends. Copies in the WAL last until the server overwrites it.
//
// It takes as long as there is content, in short transactions beside which appends go on.
func (p payloads) Scrub(ctx context.Context) error {
	// The first pass finishes any scrub that was cut short.
	for _, swap := range []bool{true, false} {
		for next := uuid(ulid.Zero); next.Valid; {
			if err := p.pool.write(ctx, onceward.MaxBodyBytes, `SELECT onceward_retire($1, $2)`, []any{next, swap}, &next); err != nil {
				return err
			}
		}
	}
	return nil
}
