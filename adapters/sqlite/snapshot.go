package sqlite

import (
	"database/sql"

	"github.com/onceward/onceward/internal/store"
)

// A snapshot is a read that the writer's connection leaves open from one small
// commit to the next. SQLite then keeps its read lock, and a commit takes and
// frees only the write lock: two system calls for locking, where it made six.
//
// No checkpoint can pass an open read, and the connection recovers from a failed
// write only once it has none. So it ends before any other use of the writer,
// which includes the look at the WAL that soon follows every commit.
type snapshot struct {
	query *sql.Stmt
	rows  *sql.Rows // nil unless it is open
}

const selectAnyRow = `SELECT 1 FROM sqlite_schema`

func (s *snapshot) open() error {
	if s.rows != nil {
		return nil
	}
	rows, err := s.query.Query()
	if err != nil {
		return err
	}
	s.rows = rows
	rows.Next()
	return rows.Err()
}

func (s *snapshot) end() (wasOpen bool) {
	if s.rows == nil {
		return false
	}
	_ = s.rows.Close() // Nothing was to be read.
	s.rows = nil
	return true
}

// isSmall reports whether a batch is one step of one call. Others may fill the
// WAL so fast that it needs the checkpoint that SQLite makes within a commit.
func isSmall(batch []store.Append) bool {
	if len(batch) != 1 || len(batch[0].Records) > 2 {
		return false
	}
	for _, payload := range batch[0].Payloads {
		if len(payload.Sealed) > mostRecentBytes {
			return false
		}
	}
	return true
}
