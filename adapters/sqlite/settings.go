package sqlite

import "context"

type settings struct {
	reader *reader
	writer *writer
}

func (s settings) Establish(ctx context.Context, name string, value []byte) ([]byte, error) {
	var standing []byte
	err := s.writer.transact(ctx, func() error {
		if err := s.writer.exec(`INSERT OR IGNORE INTO settings (name, value) VALUES (?, ?)`, name, blob(value)); err != nil {
			return err
		}
		return s.writer.conn.QueryRowContext(context.WithoutCancel(ctx), `SELECT value FROM settings WHERE name = ?`, name).Scan(&standing)
	})
	if err != nil {
		return nil, err
	}
	return standing, nil
}

func (s settings) Replace(ctx context.Context, name string, value []byte) error {
	return s.writer.transact(ctx, func() error {
		return s.writer.exec(`REPLACE INTO settings (name, value) VALUES (?, ?)`, name, blob(value))
	})
}

func (s settings) All(ctx context.Context) (map[string][]byte, error) {
	all := map[string][]byte{}
	var name string
	var value []byte
	return all, s.reader.each(ctx, `SELECT name, value FROM settings`, nil, []any{&name, &value}, func() { all[name] = value })
}
