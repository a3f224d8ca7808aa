package postgres

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/test/pgtest"
)

// presences is a database, on which a test makes nodes that flush only when it says so.
type presences struct {
	*testing.T
	db *DB
}

func newPresences(t *testing.T) presences {
	t.Parallel()
	return presences{t, node(t, pgtest.URL(t))}
}

func (p presences) node() *presence { return newPresence(p.db.queries) }

// seen asks a node that knows nothing yet.
func (p presences) seen(device string) onceward.Instant {
	seen, err := p.node().LastSeen(p.Context(), device)
	require.NoError(p, err)
	return seen
}

func (p presences) text(query string) (text string) {
	require.NoError(p, p.db.Views().QueryRowContext(p.Context(), query).Scan(&text))
	return text
}

func TestADeviceThatKeepsInTouchIsNotWrittenAgain(t *testing.T) {
	const rowVersions = `SELECT string_agg(xmin::text, ' ') FROM (SELECT xmin FROM onceward_presence UNION ALL SELECT xmin FROM onceward_contacts) AS rows`
	p := newPresences(t)
	n := p.node()
	pull := func(at onceward.Instant) {
		for i := range 100 {
			n.Touch(fmt.Sprint("laptop-", i), at)
		}
		n.flush(t.Context(), time.Hour)
	}
	pull(1000)
	written := p.text(rowVersions)
	pull(2000)
	assert.Equal(t, written, p.text(rowVersions))
	assert.EqualValues(t, 2000, p.seen("laptop-7"))
}

func TestADeviceThatFallsSilentShowsItsOwnLastTime(t *testing.T) {
	p := newPresences(t)
	one, two := p.node(), p.node()
	for _, n := range []*presence{one, two} {
		n.Touch("laptop", 1000)
		n.flush(t.Context(), time.Hour)
	}
	one.Touch("laptop", 2000)
	one.flush(t.Context(), 0)
	one.Touch("other", 9000)
	one.flush(t.Context(), 0)
	assert.EqualValues(t, 2000, p.seen("laptop"))

	two.Touch("laptop", 3000)
	two.flush(t.Context(), time.Hour)
	assert.EqualValues(t, 3000, p.seen("laptop"), "it is still in touch with the other node")
}

func TestPresenceThatTheDatabaseLostIsWrittenAgain(t *testing.T) {
	p := newPresences(t)
	n := p.node()
	n.Touch("laptop", 1000)
	n.flush(t.Context(), time.Hour)
	_, err := p.db.Views().ExecContext(t.Context(), `TRUNCATE onceward_presence, onceward_contacts, onceward_nodes`)
	require.NoError(t, err)
	for _, at := range []onceward.Instant{2000, 3000} {
		n.Touch("laptop", at)
		n.flush(t.Context(), time.Hour)
	}
	assert.EqualValues(t, 3000, p.seen("laptop"))
}

func TestTheRowsOfADeadNodeAreRemoved(t *testing.T) {
	p := newPresences(t)
	dead, alive := p.node(), p.node()
	for _, at := range []onceward.Instant{1000, 2000} {
		dead.Touch("laptop", at)
		dead.flush(t.Context(), time.Hour)
	}
	alive.Touch("other", onceward.Instant(onceward.Hour))
	alive.flush(t.Context(), time.Hour)
	require.NoError(t, alive.retireNodes(t.Context()))
	assert.Equal(t, "other", p.text(`SELECT string_agg(device, ' ') FROM onceward_contacts`))
	assert.EqualValues(t, 2000, p.seen("laptop"))
}
