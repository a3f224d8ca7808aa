package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"
)

const upsertSetting = `INSERT INTO onceward_settings AS s (name, value) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = `

type settings struct{ pool *pool }

func (s settings) Establish(ctx context.Context, name string, value []byte) ([]byte, error) {
	var stored []byte
	// DO NOTHING would not return a value that another node committed a moment ago.
	if err := s.pool.write(ctx, len(value), upsertSetting+`s.value RETURNING value`, []any{name, bytea(value)}, &stored); err != nil {
		return nil, err
	}
	return stored, nil
}

func (s settings) Replace(ctx context.Context, name string, value []byte) error {
	return s.pool.write(ctx, len(value), upsertSetting+`excluded.value`, []any{name, bytea(value)})
}

func (s settings) All(ctx context.Context) (map[string][]byte, error) {
	all := map[string][]byte{}
	err := s.pool.do(ctx, 0, func(ctx context.Context, conn *pgx.Conn) error {
		var name string
		var value []byte
		_, err := pgx.ForEachRow(query(ctx, conn, `SELECT name, value FROM onceward_settings`), []any{&name, &value}, func() error {
			all[name] = value
			return nil
		})
		return err
	})
	return all, err
}
