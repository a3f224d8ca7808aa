package server

import (
	"context"
	"slices"
	"sync"

	"github.com/rs/zerolog"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/internal/clock"
	"github.com/onceward/onceward/internal/uptime"
	"github.com/onceward/onceward/projections/live"
)

// startClock gives the store its steady clock, which runs until Close.
func (s *Storage) startClock(ctx context.Context, log zerolog.Logger) (err error) {
	if s.clock, err = clock.Open(ctx, s.Store, clock.Machine{Uptime: uptime.SinceBoot, Boot: uptime.BootID()}, log); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	running.Go(func() { s.clock.Run(ctx) })
	s.Store.Clock, s.opened = s.clock, append(s.opened, stopper(func() { cancel(); running.Wait() }))
	return nil
}

type stopper func()

func (stop stopper) Close() error {
	stop()
	return nil
}

// whileIdle is a clock.WhileIdle.
func (b *Broker) whileIdle(ctx context.Context, do func()) (idle bool) {
	if b.isTiming() { // spares a busy node the pause
		return false
	}
	b.writer.Pause(ctx, func() {
		if idle = b.feed.Sync(ctx) == nil && !b.isTiming(); !idle {
			return
		}
		before := b.Clock.Now()
		if do(); b.Clock.Now().Sub(before) > onceward.Second {
			b.Queries.Devices.Presence.NoteOutage() // no device was silent during the time that was skipped
		}
	})
	return idle
}

// isTiming reports whether any call is open or any slot is held.
func (b *Broker) isTiming() (timing bool) {
	b.view.Agenda(func(task live.Task) bool {
		timing = slices.Contains([]live.TaskKind{live.ExpireCall, live.HeedSlot, live.FollowOrder, live.AdvanceSlot, live.ReadStatus}, task.Kind)
		return !timing
	})
	return timing
}
