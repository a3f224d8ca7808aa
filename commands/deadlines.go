package commands

import (
	"context"
	"fmt"
	"maps"
	"math"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/eventlog"
	"github.com/onceward/onceward/internal/store"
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

// Deadlines performs the tasks of the live view's agenda as they fall due: it
// expires what is late, and takes the next step of whatever needs several appends.
type Deadlines struct {
	Calls       *Calls
	Turns       *Turns
	Slots       *Slots
	Credentials *Credentials
	Erasures    *Erasures
	View        *live.View
	Feed        *eventlog.Feed
	Clock       store.Clock
	Alarm       *Alarm
	Log         zerolog.Logger
}

// Alarm wakes Deadlines for a task that is due before it would wake by itself.
type Alarm struct {
	setFor atomic.Int64
	rung   chan struct{}
}

// NewAlarm returns an alarm that is not set.
func NewAlarm() *Alarm { return &Alarm{rung: make(chan struct{}, 1)} }

// RingIfBefore tells of a new task that is due at that time. 0 is no task.
func (a *Alarm) RingIfBefore(at onceward.Instant) {
	if at != 0 && int64(at) < a.setFor.Load() {
		wake.Up(a.rung)
	}
}

// processor is the state of Run: which tasks are under way, and which it has put off.
type processor struct {
	*Deadlines
	log      zerolog.Logger
	running  int
	putOff   map[live.Task]onceward.Instant // never, while the task runs
	finished chan attempt
}

type attempt struct {
	task  live.Task
	pause onceward.Millis
}

// Run fires deadlines and carries slot hand-offs on, until ctx ends.
// Each task runs on its own, so one that fails holds up no other.
func (d *Deadlines) Run(ctx context.Context) {
	p := processor{
		Deadlines: d, log: d.Log.Sample(&zerolog.BurstSampler{Burst: 1, Period: 5 * time.Second}),
		putOff: map[live.Task]onceward.Instant{}, finished: make(chan attempt, maxTasks),
	}
	timer := time.NewTimer(0)
	defer timer.Stop()
	for ctx.Err() == nil {
		d.Alarm.setFor.Store(int64(never)) // a task that is added during the scan must ring
		next := p.startDue(ctx)
		d.Alarm.setFor.Store(int64(next))
		timer.Reset(next.Sub(d.Clock.Now()).Duration())
		select {
		case <-ctx.Done():
		case <-timer.C:
		case <-d.Alarm.rung:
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
	now := p.Clock.Now()
	next = now.Add(longestSleep)
	maps.DeleteFunc(p.putOff, func(_ live.Task, until onceward.Instant) bool { return until <= now })
	p.View.Agenda(func(task live.Task) bool {
		switch due := max(task.At, p.putOff[task]); {
		case due > now:
			next = min(next, due)
		case task.Kind != live.ReadStatus || p.Slots.Status != nil:
			p.running, p.putOff[task] = p.running+1, never
			go func() { p.finished <- attempt{task, p.attempt(ctx, task)} }()
		}
		return task.At <= now && p.running < maxTasks
	})
	return next
}

func (p *processor) attempt(ctx context.Context, task live.Task) (pause onceward.Millis) {
	decided, err := p.perform(ctx, task)
	if err == nil && len(decided) == 0 && p.View.IsPending(task) {
		// Either the view is behind the aggregate, or a deadline is not due by the writer's clock.
		if err = p.Feed.Sync(ctx); task.At != live.AtOnce {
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
	p.running, p.putOff[done.task] = p.running-1, p.Clock.Now().Add(done.pause)
}

// perform proposes a task to its aggregate, which decides, and returns the events that came of it.
func (d *Deadlines) perform(ctx context.Context, task live.Task) ([]events.Data, error) {
	const cause = "deadline"
	server := access.Server()
	switch task.Kind {
	case live.ExpireCall:
		turnID, key := onceward.SplitCallID(task.ID)
		return eventsOf(d.Turns.execute(ctx, server, turnID, turnCommand{Command: turn.Expire{Key: key}, cause: cause}))
	case live.HeedSlot:
		return eventsOf(d.Slots.applyVerdict(ctx, task.ID))
	case live.FollowOrder:
		return eventsOf(d.Calls.followOrder(ctx, task.ID))
	case live.AdvanceSlot:
		return eventsOf(d.Slots.advance(ctx, task.ID))
	case live.ReadStatus:
		return d.Slots.readStatus(ctx, task.ID)
	case live.IdleTurn:
		return eventsOf(d.Turns.execute(ctx, server, task.ID, turnCommand{Command: turn.Idle{}, cause: cause}))
	case live.EndRevokedTurn:
		return eventsOf(d.Turns.execute(ctx, server, task.ID, ending(onceward.DeviceRevoked)))
	case live.FinishErasure:
		return d.Erasures.finish(ctx, task.ID)
	case live.ExpireSession:
		return eventsOf(d.Credentials.Sessions.Execute(ctx, task.ID, command(server, cause, access.Session.Expire)))
	case live.RevokeSession:
		return d.Credentials.revokeSession(ctx, task.ID)
	case live.RevokeKey:
		return d.Credentials.recordRevocation(ctx, server, task.ID, "revoke_device")
	case live.StopRevokedTurn:
		turnID, _ := onceward.SplitCallID(task.ID)
		return eventsOf(d.Turns.execute(ctx, server, turnID, stopRevoked()))
	case live.ExpireSignIn:
		return eventsOf(d.Credentials.SignIns.Execute(ctx, task.ID, command(server, cause, access.SignIn.Expire)))
	case live.ExpirePairing:
		return eventsOf(d.Credentials.Pairings.Execute(ctx, task.ID, command(server, cause, access.Pairing.Expire)))
	default:
		return nil, fmt.Errorf("no command is known for the task %s", task.Kind)
	}
}
