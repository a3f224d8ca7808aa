package eventlog_test

import (
	"context"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward/internal/eventlog"
	"github.com/onceward/onceward/test/memstore"
)

// writeAlone commits until the node presumes, and returns the context of a request that does.
func (n *node) writeAlone(t *testing.T) context.Context {
	for range 20 {
		_, err := n.Execute(t.Context(), "own", adding(1))
		require.NoError(t, err)
	}
	ctx, presumes := n.writer.Presume(t.Context())
	require.True(t, presumes)
	return ctx
}

func TestAPresumptionStandsOnlyIfNoOtherNodeHasWritten(t *testing.T) {
	for name, c := range map[string]struct {
		otherWrites, ownFollow bool
		events                 int
		stands                 bool
	}{
		"nothing happens":               {events: 1, stands: true},
		"the node writes on":            {ownFollow: true, events: 1, stands: true},
		"the command decides nothing":   {},
		"another node writes":           {otherWrites: true, events: 1},
		"and then the node alone again": {otherWrites: true, ownFollow: true, events: 1},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := memstore.New()
				n, other := start(t, s), start(t, s)
				ctx := n.writeAlone(t)
				if c.otherWrites {
					_, err := other.Execute(t.Context(), "other", adding(1))
					require.NoError(t, err)
				}
				if c.ownFollow {
					n.writeAlone(t)
				}
				_, err := n.Execute(ctx, "a", adding(c.events))
				assert.Equal(t, c.stands, err == nil, err)
				assert.Equal(t, c.stands, !eventlog.Mistaken(ctx))
				last, err := s.Log.Last(t.Context(), "turn-a")
				require.NoError(t, err)
				assert.Equal(t, c.stands, last.Version > 0)
			})
		})
	}
}

func TestNodesThatTakeTurnsNeverPresume(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := memstore.New()
		nodes := []*node{start(t, s), start(t, s)}
		for i := range 60 {
			n := nodes[i/3%2]
			_, err := n.Execute(t.Context(), "a", adding(1))
			require.NoError(t, err)
			_, presumes := n.writer.Presume(t.Context())
			assert.False(t, presumes)
		}
	})
}
