package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/oklog/ulid/v2"

	"github.com/onceward/onceward/internal/store"
)

const listPayloads = `SELECT id, user, stream FROM retiring_payloads WHERE id > ?1 AND ?2 IN ('', user)
	UNION SELECT id, user, stream FROM recent_payloads WHERE id > ?1 AND ?2 IN ('', user)
	UNION SELECT id, user, stream FROM payloads WHERE id > ?1 AND ?2 IN ('', user) ORDER BY id LIMIT ?3`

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
	err := p.reader.each(ctx, listPayloads, []any{after[:], user, max(limit, 0)}, []any{&row.ID, &row.User, (*string)(&row.Stream)},
		func() { found = append(found, row) })
	return found, err
}

func (p payloads) Delete(ctx context.Context, ids []ulid.ULID) error {
	return p.change(ctx, func() error {
		for _, id := range ids {
			if err := p.writer.exec(`DELETE FROM retiring_payloads WHERE id = ?1; DELETE FROM payloads WHERE id = ?1`, id[:]); err != nil {
				return err
			}
		}
		return nil
	})
}
