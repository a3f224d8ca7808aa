package clock

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/test/conformance"
	"github.com/onceward/onceward/test/memstore"
)

const day = 24 * time.Hour

// site is a store whose wall clock a test sets. In a synctest bubble, time.Now is the true time.
type site struct {
	t           *testing.T
	store       store.Store
	epoch       time.Time
	wrong       atomic.Int64
	down, quiet atomic.Bool
}

func inSite(t *testing.T, shared bool, test func(*site)) {
	synctest.Test(t, func(t *testing.T) {
		s := &site{t: t, store: memstore.New(), epoch: time.Now()}
		s.store.Wall, s.store.Shared = s, shared
		test(s)
	})
}

func (s *site) Read(context.Context) (time.Time, error) {
	if s.down.Load() {
		return time.Time{}, errors.New("down")
	}
	return s.wall(), nil
}

func (s *site) wall() time.Time       { return time.Now().Add(time.Duration(s.wrong.Load())).Round(0) }
func (s *site) step(by time.Duration) { s.wrong.Add(int64(by)) }

type node struct {
	*Steady
	stop   func()
	paused atomic.Int64
}

// start runs a node on the machine whose boot has that name.
func (s *site) start(boot string) *node {
	n := &node{}
	uptime := func() time.Duration {
		return time.Since(s.epoch) + time.Duration(len(boot))*day - time.Duration(n.paused.Load())
	}
	ctx, cancel := context.WithCancel(s.t.Context())
	var err error
	n.Steady, err = Open(ctx, s.store, Machine{Uptime: uptime, Boot: boot}, zerolog.Nop())
	require.NoError(s.t, err)
	var running sync.WaitGroup
	running.Go(func() { n.Run(ctx) })
	running.Go(func() {
		n.Converge(ctx, func(_ context.Context, do func()) bool {
			quiet := s.quiet.Load()
			if quiet {
				do()
			}
			return quiet
		})
	})
	n.stop = func() { cancel(); running.Wait() }
	s.t.Cleanup(n.stop)
	synctest.Wait()
	return n
}

func (s *site) requireAt(want time.Time, within time.Duration, nodes ...*node) {
	s.t.Helper()
	for _, n := range nodes {
		require.WithinDuration(s.t, want, n.now(), within)
	}
}

func TestNoStepOfTheWallClockMovesIt(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		type move struct {
			step, then time.Duration
			node       int
			outage     bool
		}
		moves := rapid.SliceOfN(rapid.Custom(func(r *rapid.T) move {
			return move{
				step:   rapid.SampledFrom([]time.Duration{0, time.Second, -time.Second, 70 * time.Second, day, -day}).Draw(r, "step"),
				then:   time.Duration(rapid.IntRange(0, 2000).Draw(r, "ms")) * time.Millisecond,
				node:   rapid.IntRange(0, 5).Draw(r, "restarted node"),
				outage: rapid.Bool().Draw(r, "outage"),
			}
		}), 1, 12).Draw(r, "moves")
		inSite(t, true, func(s *site) {
			boots := []string{"a", "bb", "ccc"}
			nodes := []*node{s.start(boots[0]), s.start(boots[1]), s.start(boots[2])}
			for _, m := range moves {
				s.step(m.step)
				if m.node < len(nodes) {
					nodes[m.node].stop()
					nodes[m.node] = s.start(boots[m.node])
				}
				s.down.Store(m.outage)
				time.Sleep(m.then)
				synctest.Wait()
				s.down.Store(false)
				s.requireAt(time.Now(), time.Millisecond, nodes...)
			}
		})
	})
}

func TestManySmallStepsAreNotFollowed(t *testing.T) {
	inSite(t, true, func(s *site) {
		a, b := s.start("a"), s.start("bb")
		for range 200 {
			s.step(100 * time.Millisecond)
			time.Sleep(250 * time.Millisecond)
		}
		s.requireAt(time.Now(), tolerance, a, b)
	})
}

func TestARestart(t *testing.T) {
	for name, c := range map[string]struct {
		whileUp, whileDown time.Duration
		boot               string
		counted            time.Duration
	}{
		"keeps the offset":                          {whileUp: day, boot: "next", counted: time.Hour},
		"ignores a step if the machine stayed up":   {whileDown: day, boot: "a", counted: time.Hour},
		"does not go back after the machine's, too": {whileDown: -day, boot: "next"},
	} {
		t.Run(name, func(t *testing.T) {
			inSite(t, false, func(s *site) {
				first := s.start("a")
				s.step(c.whileUp)
				time.Sleep(2 * syncAlone)
				first.stop()
				stopped := time.Now()
				time.Sleep(time.Hour)
				s.step(c.whileDown)
				s.requireAt(stopped.Add(c.counted), 2*syncAlone, s.start(c.boot))
			})
		})
	}
}

func TestItNeverStartsBeforeTheLog(t *testing.T) {
	inSite(t, true, func(s *site) {
		entry, tomorrow := conformance.Entry("slot-a", 0, 1), time.Now().Add(day)
		entry.Records[0].Time = onceward.InstantOf(tomorrow)
		conformance.Commit(s.t, s.store.Log, entry)
		n := s.start("a")
		time.Sleep(10 * time.Second)
		s.requireAt(tomorrow.Add(10*time.Second), time.Millisecond, n)
	})
}

func TestANodeWhoseMachineWasPausedRejoinsTheOthers(t *testing.T) {
	inSite(t, true, func(s *site) {
		a, b := s.start("a"), s.start("bb")
		b.paused.Store(int64(time.Hour))
		time.Sleep(2 * time.Second)
		s.requireAt(time.Now(), tolerance, a, b)
	})
}

func TestItConvergesSlowlyWhileAnythingIsTimed(t *testing.T) {
	for step, perSecond := range map[time.Duration]time.Duration{70 * time.Second: busyGain, -70 * time.Second: -busyLoss} {
		inSite(t, true, func(s *site) {
			a, b := s.start("a"), s.start("bb")
			s.step(step)
			time.Sleep(trustWallAfter + 200*time.Second)
			for _, n := range []*node{a, b} {
				assert.InEpsilon(s.t, float64(200*perSecond), float64(time.Until(n.now())), 0.1)
			}
			s.quiet.Store(true)
			time.Sleep(6 * time.Minute)
			s.requireAt(s.wall(), time.Millisecond, a, b)
		})
	}
}

func TestALoneIdleNodeCatchesUpOnceTheStepHasLasted(t *testing.T) {
	inSite(t, false, func(s *site) {
		s.quiet.Store(true)
		n := s.start("a")
		s.step(day)
		time.Sleep(trustWallAfter - time.Second)
		s.requireAt(time.Now(), time.Millisecond, n)
		time.Sleep(5 * time.Second)
		s.requireAt(s.wall(), time.Millisecond, n)
	})
}
