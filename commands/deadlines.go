package commands

import (
	"context"
	"maps"
	"math"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/internal/wake"
	"github.com/onceward/onceward/projections/live"
)

const (
	maxTasks = 1024 // under way at once
	// The processor looks at least this often, in case the clock was set.
	longestSleep = onceward.Second
	// A task that failed, or that its aggregate did not find due, is put off for a while.
	afterFailure = onceward.Second / 4
	afterNothing = onceward.Millis(2)

	never = onceward.Instant(math.MaxInt64)
)

// alarm wakes the processor for a task that is due before it would wake by itself.
type alarm struct {
	setFor atomic.Int64
	rung   chan struct{}
}

func (a *alarm) ringIfBefore(at onceward.Instant) {
	if at != 0 && int64(at) < a.setFor.Load() {
		wake.Up(a.rung)
	}
}

// processor proposes the tasks of the live view's agenda as they fall due. All it
// remembers is which it is proposing, and which it has put off.
type processor struct {
	*Broker
	log      zerolog.Logger
	running  int
	putOff   map[live.Task]onceward.Instant // never, while the task runs
	finished chan attempt
}

type attempt struct {
	task  live.Task
	pause onceward.Millis
}

// RunDeadlines fires deadlines and carries slot hand-offs on, until ctx ends.
// Each task runs on its own, so one that fails holds up no other.
func (b *Broker) RunDeadlines(ctx context.Context) {
	p := processor{
		Broker: b, log: b.log.Sample(&zerolog.BurstSampler{Burst: 1, Period: 5 * time.Second}),
		putOff: map[live.Task]onceward.Instant{}, finished: make(chan attempt, maxTasks),
	}
	timer := time.NewTimer(0)
	defer timer.Stop()
	for ctx.Err() == nil {
		b.alarm.setFor.Store(int64(never)) // any task that comes during the look must ring
		next := p.startDue(ctx)
		b.alarm.setFor.Store(int64(next))
		timer.Reset(next.Sub(b.Now()).Duration())
		select {
		case <-ctx.Done():
		case <-timer.C:
		case <-b.alarm.rung:
		case done := <-p.finished:
			p.finish(done)
		}
		for len(p.finished) > 0 {
			p.finish(<-p.finished)
		}
	}
	for p.running > 0 {
		p.finish(<-p.finished)
	}
}

// startDue starts the tasks that are due, and returns when to look again.
func (p *processor) startDue(ctx context.Context) (next onceward.Instant) {
	now := p.Now()
	next = now.Add(longestSleep)
	maps.DeleteFunc(p.putOff, func(_ live.Task, until onceward.Instant) bool { return until <= now })
	p.view.Agenda(func(task live.Task) bool {
		switch due := max(task.At, p.putOff[task]); {
		case due > now:
			next = min(next, due)
		case task.Kind != live.ReadStatus || p.status != nil:
			p.running, p.putOff[task] = p.running+1, never
			go func() { p.finished <- attempt{task, p.attempt(ctx, task)} }()
		}
		return task.At <= now && p.running < maxTasks
	})
	return next
}

func (p *processor) attempt(ctx context.Context, task live.Task) (pause onceward.Millis) {
	decided, err := p.perform(ctx, task)
	if err == nil && len(decided) == 0 && p.view.IsPending(task) {
		// Either the view is behind the aggregate, or a deadline is not due by the writer's clock.
		if err = p.feed.Sync(ctx); task.At != live.AtOnce {
			pause = afterNothing
		}
	}
	if err != nil && ctx.Err() == nil {
		p.log.Error().Err(err).Str("task", string(task.Kind)).Str("id", task.ID).Msg("a task failed, and will be tried again")
		return afterFailure
	}
	return pause
}

func (p *processor) finish(done attempt) {
	p.running, p.putOff[done.task] = p.running-1, p.Now().Add(done.pause)
}
