package simulation

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"testing/synctest"
	"time"
)

var errCrashed = errors.New("the process has crashed")

// dice are a source of choices that belongs to one goroutine.
type dice struct{ *rand.Rand }

func newDice(seed uint64) dice { return dice{rand.New(rand.NewPCG(seed, 0))} }

func (d dice) fork() dice                             { return newDice(d.Uint64()) }
func (d dice) chance(p float64) bool                  { return d.Float64() < p }
func (d dice) upTo(limit time.Duration) time.Duration { return time.Duration(d.Int64N(int64(limit))) }

func oneOf[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// faults are the chances, at each step, that something goes wrong.
type faults struct{ late, lost, duplicated, crash, diskFull float64 }

// longestDelay bounds how late a step is.
const longestDelay = 2 * time.Second

// process is one life of a program. Once it has crashed, it takes no more steps.
type process struct {
	name string
	ctx  context.Context
	// crash is nil for a process that does not crash.
	crash func(dice)

	// The scheduler's lock guards these.
	asleepUntil, cutOffUntil time.Time
}

// step is one operation on the simulated world.
type step struct {
	by   *process
	what string
	// after is the least time that it takes. A prompt step is never late.
	after  time.Duration
	prompt bool

	at       time.Time
	luck     luck
	released chan struct{}
}

// luck is what the scheduler decided for a step.
type luck struct {
	dice
	faults
}

// scheduler releases one step at a time, and only when all else is at rest. It
// sorts new steps before it draws their delays, so the order in which goroutines
// happened to ask does not matter.
type scheduler struct {
	dice    dice
	arrived chan struct{}
	queue   []*step // by time
	taken   int

	mu       sync.Mutex
	arrivals []*step
	faults   faults
}

// take waits for the turn of a step.
func (s *scheduler) take(ctx context.Context, next step) (luck, error) {
	if next.by.ctx.Err() != nil {
		return luck{}, errCrashed
	}
	next.released = make(chan struct{})
	s.mu.Lock()
	s.arrivals = append(s.arrivals, &next)
	s.mu.Unlock()
	select {
	case s.arrived <- struct{}{}:
	default:
	}
	select {
	case <-next.released:
	case <-next.by.ctx.Done():
	case <-ctx.Done():
	}
	if next.by.ctx.Err() != nil {
		return luck{}, errCrashed
	}
	if err := ctx.Err(); err != nil {
		return luck{}, err
	}
	return next.luck, nil
}

// pause reports whether d passed before the process ended.
func (s *scheduler) pause(p *process, what string, d time.Duration) bool {
	_, err := s.take(p.ctx, step{by: p, what: what, after: d, prompt: true})
	return err == nil
}

func (s *scheduler) run(ctx context.Context) {
	timer := time.NewTimer(time.Hour)
	defer timer.Stop()
	for synctest.Wait(); ctx.Err() == nil; synctest.Wait() {
		s.admit()
		wait := time.Hour
		if len(s.queue) > 0 {
			wait = time.Until(s.queue[0].at)
		}
		if wait <= 0 {
			s.releaseFirst()
			continue
		}
		timer.Reset(wait)
		select {
		case <-timer.C:
		case <-s.arrived:
		case <-ctx.Done():
		}
	}
}

func (s *scheduler) admit() {
	s.mu.Lock()
	defer s.mu.Unlock()
	select {
	case <-s.arrived:
	default:
	}
	slices.SortStableFunc(s.arrivals, func(a, b *step) int {
		return cmp.Or(cmp.Compare(a.by.name, b.by.name), cmp.Compare(a.what, b.what), cmp.Compare(a.after, b.after))
	})
	for _, next := range s.arrivals {
		if next.by.ctx.Err() != nil {
			continue
		}
		limit := 4 * time.Millisecond
		if !next.prompt && s.dice.chance(s.faults.late) {
			limit = oneOf(s.dice, 100*time.Millisecond, longestDelay)
		}
		s.enqueue(next, time.Now().Add(next.after+s.dice.upTo(limit)))
	}
	s.arrivals = s.arrivals[:0]
}

func (s *scheduler) enqueue(next *step, at time.Time) {
	next.at = at
	place, _ := slices.BinarySearchFunc(s.queue, at, func(other *step, at time.Time) int { return other.at.Compare(at) })
	s.queue = slices.Insert(s.queue, place, next)
}

func (s *scheduler) releaseFirst() {
	first := s.queue[0]
	s.queue = slices.Delete(s.queue, 0, 1)
	s.mu.Lock()
	chances, wakes := s.faults, first.by.asleepUntil
	if time.Now().Before(first.by.cutOffUntil) {
		chances.lost = 1
	}
	s.mu.Unlock()
	switch {
	case first.by.ctx.Err() != nil:
	case time.Now().Before(wakes):
		s.enqueue(first, wakes.Add(s.dice.upTo(4*time.Millisecond)))
	case first.by.crash != nil && s.dice.chance(chances.crash):
		first.by.crash(s.dice.fork())
	default:
		s.taken++
		first.luck = luck{s.dice.fork(), chances}
		close(first.released)
	}
}

// locked runs use under the scheduler's lock.
func (s *scheduler) locked(use func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	use()
}
