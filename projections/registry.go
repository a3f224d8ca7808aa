package projections

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/store"
)

// state is what a generation is for. A version of a projection has at most one
// that is serving and one that is building.
type state string

const (
	serving  state = "live"
	building state = "building"
	checking state = "checking"
	retired  state = "retired"
)

// generation is one row of the registry.
type generation struct {
	name     string
	number   int64
	version  int
	state    state
	position events.Position
	// touched is when a node last showed that it needs the generation.
	touched onceward.Instant
}

func (g generation) prefix() string {
	return fmt.Sprintf("onceward_%s_v%d_g%d_", g.name, g.version, g.number)
}

var (
	// errGone marks a generation that is not in the registry, or no longer in the state that it was.
	errGone = errors.New("the generation is gone")
	// errGap marks a batch that begins after a generation's checkpoint.
	errGap = errors.New("the generation is further behind")
)

// registry is the table of generations, and the transactions that move them.
type registry struct {
	db      *sql.DB
	dialect dialect
	clock   store.Clock
	// writeLock queues this node's writers on SQLite, whose own lock is not fair.
	writeLock *sync.Mutex
}

func newRegistry(db *sql.DB, s store.Store) registry {
	if s.Shared {
		return registry{db: db, dialect: postgres{}, clock: s.Clock}
	}
	return registry{db: db, dialect: sqlite{}, clock: s.Clock, writeLock: &sync.Mutex{}}
}

const generationColumns = `name, generation, version, state, position, touched`

func (g *generation) fields() []any {
	return []any{&g.name, &g.number, &g.version, &g.state, &g.position, &g.touched}
}

func scanGeneration(row *sql.Row) (g generation, err error) {
	if err = row.Scan(g.fields()...); errors.Is(err, sql.ErrNoRows) {
		err = errGone
	}
	return g, err
}

func (r registry) all(ctx context.Context) (all []generation, err error) {
	err = scanAll(func(rows *sql.Rows) error {
		all = append(all, generation{})
		return rows.Scan(all[len(all)-1].fields()...)
	})(r.db.QueryContext(ctx, `SELECT `+generationColumns+` FROM onceward_projections`)) //nolint:rowserrcheck // scanAll does
	return all, err
}

// find returns the generation of p that is in a state.
func find(all []generation, p Projection, in state) (generation, bool) {
	for _, g := range all {
		if g.name == p.Name && g.version == p.Version && g.state == in {
			return g, true
		}
	}
	return generation{}, false
}

func (r registry) write(ctx context.Context, change func(*sql.Tx) error) error {
	if r.writeLock != nil {
		r.writeLock.Lock()
		defer r.writeLock.Unlock()
	}
	// A statement that has waited for a lock must see what its holder committed.
	tx, err := r.dialect.begin(ctx, r.db, sql.TxOptions{Isolation: sql.LevelReadCommitted})
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // It does nothing after a commit.
	if err := change(tx); err != nil {
		return err
	}
	return tx.Commit()
}

// create adds an empty generation. It fails with errGone if p has one in that state already.
func (r registry) create(ctx context.Context, p Projection, in state) (g generation, err error) {
	number := `(SELECT coalesce(max(generation), 0) + 1 FROM onceward_projections WHERE name = $1 AND state <> 'checking')`
	if in == checking { // These take no number from the series, and two nodes must not pick the same.
		number = fmt.Sprint(1e12 + rand.Int64N(1e12))
	}
	var tables []string
	for _, table := range p.Tables {
		tables = append(tables, table.Name)
	}
	err = r.write(ctx, func(tx *sql.Tx) error {
		g, err = scanGeneration(tx.QueryRowContext(ctx,
			`INSERT INTO onceward_projections VALUES ($1, `+number+`, $2, $3, 0, $4, $5) ON CONFLICT DO NOTHING RETURNING `+generationColumns,
			p.Name, p.Version, in, r.clock.Now(), strings.Join(tables, " ")))
		for _, table := range p.Tables {
			if err == nil {
				_, err = tx.ExecContext(ctx, r.dialect.createTable(g.prefix()+table.Name, table))
			}
		}
		return err
	})
	return g, err
}

// advance applies to g those events of a batch that it lacks, and returns the
// checkpoint that it found. If g has no number, it stands for whichever is in its state.
func (r registry) advance(ctx context.Context, p Projection, g generation, b batch) (found events.Position, err error) {
	err = r.write(ctx, func(tx *sql.Tx) error {
		// The update locks the row, so that no other node applies these events too.
		g, err := scanGeneration(tx.QueryRowContext(ctx, `UPDATE onceward_projections SET touched = $1
			WHERE name = $2 AND version = $3 AND state = $4 AND CAST($5 AS bigint) IN (0, generation) RETURNING `+generationColumns,
			r.clock.Now(), p.Name, p.Version, g.state, g.number))
		if found = g.position; err != nil {
			return err
		} else if found < b.after {
			return errGap
		}
		lacking := b.from(found)
		if len(lacking.events) == 0 {
			return nil
		}
		if err := p.Apply(ctx, r.on(tx, g), lacking.events); err != nil {
			return fmt.Errorf("applying the events after position %d: %w", found, err)
		}
		_, err = tx.ExecContext(ctx, `UPDATE onceward_projections SET position = $1 WHERE name = $2 AND generation = $3`, b.end(), g.name, g.number)
		return err
	})
	return found, err
}

// promote makes a building generation the serving one, in one commit.
func (r registry) promote(ctx context.Context, g generation) error {
	return r.write(ctx, func(tx *sql.Tx) error {
		if _, err := tx.ExecContext(ctx, `UPDATE onceward_projections SET state = 'retired' WHERE name = $1 AND version = $2 AND state = 'live'`,
			g.name, g.version); err != nil {
			return err
		}
		_, err := scanGeneration(tx.QueryRowContext(ctx,
			`UPDATE onceward_projections SET state = 'live' WHERE name = $1 AND generation = $2 AND state = 'building' RETURNING `+generationColumns,
			g.name, g.number))
		return err
	})
}

// touch says that a generation is still needed.
func (r registry) touch(ctx context.Context, g generation) error {
	return r.write(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `UPDATE onceward_projections SET touched = $1 WHERE name = $2 AND generation = $3`, r.clock.Now(), g.name, g.number)
		return err
	})
}

// drop removes a generation and its tables, unless its state has changed.
func (r registry) drop(ctx context.Context, g generation) error {
	return r.write(ctx, func(tx *sql.Tx) error {
		var tables string
		err := tx.QueryRowContext(ctx, `DELETE FROM onceward_projections WHERE name = $1 AND generation = $2 AND state = $3 RETURNING tables`,
			g.name, g.number, g.state).Scan(&tables)
		if errors.Is(err, sql.ErrNoRows) {
			return nil
		}
		for table := range strings.FieldsSeq(tables) {
			if err == nil {
				_, err = tx.ExecContext(ctx, `DROP TABLE IF EXISTS `+g.prefix()+table)
			}
		}
		return err
	})
}

// snapshot passes read one moment of g, which is named as for advance, and returns g as it was then.
func (r registry) snapshot(ctx context.Context, p Projection, g generation, read func(*Tx) error) (generation, error) {
	tx, err := r.dialect.begin(ctx, r.db, sql.TxOptions{ReadOnly: true, Isolation: sql.LevelRepeatableRead})
	if err != nil {
		return generation{}, err
	}
	defer func() { _ = tx.Rollback() }() // It wrote nothing.
	g, err = scanGeneration(tx.QueryRowContext(ctx, `SELECT `+generationColumns+` FROM onceward_projections
		WHERE name = $1 AND version = $2 AND state = $3 AND CAST($4 AS bigint) IN (0, generation)`, p.Name, p.Version, g.state, g.number))
	if err != nil {
		return generation{}, err
	}
	return g, read(r.on(tx, g))
}

func (r registry) on(tx *sql.Tx, g generation) *Tx {
	return &Tx{Tx: tx, Position: g.position, dialect: r.dialect, prefix: g.prefix()}
}
