package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/oklog/ulid/v2"

	"github.com/onceward/onceward/internal/store"
)

// listAll takes the id to start after, and a limit.
const listAll = `SELECT id, user, stream FROM retiring_payloads WHERE id > ?1 AND id < ` + tombstones + `
	UNION SELECT id, user, stream FROM recent_payloads WHERE id > ?1
	UNION SELECT id, user, stream FROM payloads WHERE id > ?1 AND id < ` + tombstones + ` ORDER BY id LIMIT ?2`

type payloads struct {
	reader *reader
	writer *writer
}

// change empties recent_payloads and then runs write, in one transaction.
func (p payloads) change(ctx context.Context, write func() error) error {
	return p.writer.transact(ctx, func() error {
		if err := p.writer.indexRecent(); err != nil {
			return err
		}
		return write()
	})
}

func (p payloads) Put(ctx context.Context, payloads []store.Payload) error {
	return p.change(ctx, func() error { return p.writer.addPayloads(payloads, true) })
}

func (p payloads) Get(ctx context.Context, id ulid.ULID) (store.Payload, error) {
	if err := ctx.Err(); err != nil {
		return store.Payload{}, unavailable(err)
	}
	found := store.Payload{ID: id}
	var sealed column[[]byte]
	err := p.reader.payload.QueryRow(id[:]).Scan(&found.User, (*string)(&found.Stream), &sealed)
	if errors.Is(err, sql.ErrNoRows) {
		return store.Payload{}, fmt.Errorf("payload %s is %w", id, store.ErrAbsent)
	}
	found.Sealed = sealed.value
	return found, unavailable(err)
}

func (p payloads) List(ctx context.Context, user string, after ulid.ULID, limit int) ([]store.Payload, error) {
	var found []store.Payload
	var row store.Payload
	query, args := listAll, []any{after[:], max(limit, 0)}
	if user != "" {
		query, args = listOwned, append(args, user)
	}
	err := p.reader.each(ctx, query, args, []any{&row.ID, &row.User, (*string)(&row.Stream)}, func() { found = append(found, row) })
	return found, err
}
