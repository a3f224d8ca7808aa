package projections_test

import (
	"context"
	"errors"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/projections"
	"github.com/onceward/onceward/projections/live"
)

// counter is a projection whose one row is the number of events times its version,
// so that an event that was applied twice, or never, shows. before is called ahead of each batch.
func counter(version int, before func(*projections.Tx) error) projections.Projection {
	table := projections.Table{Name: "total", Columns: projections.Integers("id", "total")}
	return projections.Projection{Name: "counter", Version: version, Tables: []projections.Table{table},
		Apply: func(ctx context.Context, tx *projections.Tx, batch []events.Event) error {
			if before != nil {
				if err := before(tx); err != nil {
					return err
				}
			}
			total, err := totalIn(ctx, tx)
			if err != nil {
				return err
			}
			return tx.Put(ctx, table, []any{int64(1), total + int64(version*len(batch))})
		},
	}
}

func totalIn(ctx context.Context, tx *projections.Tx) (total int64, err error) {
	err = tx.QueryRowContext(ctx, `SELECT coalesce(max(total), 0) FROM `+tx.Table(projections.Table{Name: "total"})).Scan(&total)
	return total, err
}

func counted(t *testing.T, set *projections.Set) (total int64) {
	require.NoError(t, set.Read(t.Context(), "counter", func(tx *projections.Tx) (err error) {
		total, err = totalIn(t.Context(), tx)
		return err
	}))
	return total
}

// fill writes a log of more than one batch, and returns its length.
func fill(s site) int64 {
	const length = projections.BatchSize + 100
	h := newHistory(s, s.Store.Log, 1)
	for range length {
		h.add("t", &events.TurnStopped{})
	}
	h.commit()
	return length
}

func TestARebuildResumesAndSwitchesOnlyWhenWhole(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		length, healthy := fill(s), s.set(counter(1, nil))
		require.Equal(t, length, counted(t, healthy))

		crash := errors.New("crash")
		crashing := s.set(counter(1, func(tx *projections.Tx) error {
			if tx.Position > 0 {
				return crash
			}
			return nil
		}))
		require.NoError(t, crashing.Rebuild(t.Context(), access.Server(), "counter"))
		require.ErrorIs(t, crashing.CatchUp(t.Context()), crash)
		halfway := standing(t, crashing, "counter")
		require.Contains(t, halfway.Failure, "crash")
		require.EqualValues(t, 1, halfway.Generation)
		require.Positive(t, halfway.Rebuild.Position)
		require.Equal(t, length, counted(t, healthy), "the old generation serves meanwhile")

		var starts []int64
		resumed := s.set(counter(1, func(tx *projections.Tx) error { starts = append(starts, int64(tx.Position)); return nil }))
		require.NoError(t, resumed.Rebuild(t.Context(), access.Server(), "counter"))
		require.NoError(t, resumed.CatchUp(t.Context()))
		require.Equal(t, []int64{halfway.Rebuild.Position}, starts)
		require.Equal(t, length, counted(t, healthy))
		require.Nil(t, standing(t, healthy, "counter").Rebuild)
		require.Equal(t, []string{"onceward_counter_v1_g2_total"}, s.tables("counter"))
	})
}

func TestNodesThatRaceApplyEachEventOnce(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		length := fill(s)
		var nodes sync.WaitGroup
		for range 3 {
			nodes.Go(func() { assert.NoError(t, s.set(counter(1, nil)).CatchUp(t.Context())) })
		}
		nodes.Wait()
		require.Equal(t, length, counted(t, s.set(counter(1, nil))))
	})
}

// slowLog lets something happen before each read.
type slowLog struct {
	store.Log
	meanwhile func()
}

func (l slowLog) ReadAll(ctx context.Context, after events.Position, limit int) ([]events.Record, error) {
	l.meanwhile()
	return l.Log.ReadAll(ctx, after, limit)
}

func TestANodeThatWasOvertakenAppliesOnlyWhatIsLacking(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		h, fast := newHistory(t, s.Store.Log, 1), s.set(counter(1, nil))
		add := func() { h.add("t", &events.TurnStopped{}); h.commit() }
		require.NoError(t, fast.CatchUp(t.Context()))
		add()
		slow := s.Store
		slow.Log = slowLog{slow.Log, sync.OnceFunc(func() {
			assert.NoError(t, fast.CatchUp(t.Context()))
			add()
		})}
		overtaken := projections.New(projections.Config{Store: slow, DB: s.Views, Projections: []projections.Projection{counter(1, nil)}})
		require.EqualValues(t, 2, counted(t, overtaken))
	})
}

func TestAReadOutlivesTheSwitchThatDropsItsTables(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		newHistory(t, s.Store.Log, 1).wander(10)
		set := s.set(counter(1, nil))
		want := counted(t, set)
		rebuild := sync.OnceFunc(func() {
			require.NoError(t, set.Rebuild(t.Context(), access.Server(), "counter"))
			require.NoError(t, set.CatchUp(t.Context()))
		})
		var got int64
		require.NoError(t, set.Read(t.Context(), "counter", func(tx *projections.Tx) (err error) {
			rebuild()
			got, err = totalIn(t.Context(), tx)
			return err
		}))
		require.Equal(t, want, got)
	})
}

type laterClock struct{ store.Clock }

func (c laterClock) Now() onceward.Instant { return c.Clock.Now().Add(onceward.Hour) }

func TestANewVersionBuildsItselfAndTheOldOneGoes(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		h := newHistory(t, s.Store.Log, 1)
		h.open("t", &events.TurnOpened{User: "ada"})
		h.commit()
		require.EqualValues(t, 1, counted(t, s.set(counter(1, nil))))
		require.EqualValues(t, 2, counted(t, s.set(counter(2, nil))))
		if s.Store.Shared {
			require.Len(t, s.tables("counter"), 2, "a node of the old release may still read its version")
			s.Store.Clock = laterClock{s.Store.Clock}
			require.NoError(t, s.set(counter(2, nil)).CatchUp(t.Context()))
		}
		require.Equal(t, []string{"onceward_counter_v2_g2_total"}, s.tables("counter"))
	})
}

func TestACheckNamesEveryKindOfDifferenceAndARebuildMendsIt(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		h, set := newHistory(t, s.Store.Log, 1), s.set()
		h.wander(100)
		require.NoError(t, set.Rebuild(t.Context(), access.Server(), "inbox"))
		require.NoError(t, set.CatchUp(t.Context()))
		require.Empty(t, differences(t, set))

		exec(t, s.Views, `UPDATE onceward_calls_v3_g1_calls SET tool = 'other' WHERE number = 2`)
		exec(t, s.Views, `DELETE FROM onceward_calls_v3_g1_calls WHERE number = 3`)
		exec(t, s.Views, `INSERT INTO onceward_activity_v2_g1_open VALUES ('zz.made_up', 1)`)
		wrong := live.New()
		wrong.Replay([]events.Event{{Record: events.Record{Position: 1, Stream: "turn-made_up"}, Data: &events.TurnOpened{User: "ada"}}})
		require.NoError(t, wrong.Save(t.Context(), s.Store.Checkpoints))
		found := differences(t, set)
		require.Equal(t, []string{"calls: 2 differs in tool", "calls: 3 is missing"}, found["calls"])
		require.Equal(t, []string{`open: "zz.made_up" is not in the log`}, found["activity"])
		require.Contains(t, found["live"], "turns: made_up is not in the log")

		require.NoError(t, set.Rebuild(t.Context(), access.Server()))
		require.NoError(t, set.CatchUp(t.Context()))
		require.Empty(t, differences(t, set))
		require.Len(t, s.tables("calls"), 4, "neither checks nor rebuilds leave tables behind")
	})
}

func TestACheckpointAheadOfTheLogIsRefusedUntilARebuild(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		newHistory(t, s.Store.Log, 1).wander(20)
		set := s.set()
		require.NoError(t, set.CatchUp(t.Context()))
		require.NoError(t, set.Rebuild(t.Context(), access.Server(), "calls"))
		exec(t, s.Views, `UPDATE onceward_projections SET position = 1000000000000`)
		require.ErrorContains(t, set.Open(t.Context()), "`onceward projections rebuild --all`")
		_, err := set.Check(t.Context(), access.Server(), func(_, _ events.Position) {})
		require.ErrorContains(t, err, "`onceward projections rebuild --all`")

		require.NoError(t, set.Rebuild(t.Context(), access.Server()))
		require.NoError(t, set.CatchUp(t.Context()))
		require.NoError(t, set.Open(t.Context()))
		require.Empty(t, differences(t, set))
	})
}

func TestAnUnreadableEventStopsARebuild(t *testing.T) {
	s := openSite(t, "")
	h := newHistory(t, s.Store.Log, 1)
	h.add("t", &events.TurnStopped{})
	h.unsent[0].Records[0].Schema = 99
	h.commit()
	err := s.set().CatchUp(t.Context())
	require.ErrorIs(t, err, events.ErrUnreadable)
	require.ErrorContains(t, err, "upgrade onceward")
}

func TestAnUnknownNameListsTheKnown(t *testing.T) {
	require.ErrorContains(t, openSite(t, "").set().Rebuild(t.Context(), access.Server(), "cals"), "live, calls, activity")
}
