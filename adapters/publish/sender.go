package publish

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/cenkalti/backoff/v5"
	"github.com/rs/zerolog"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/sleep"
	"github.com/onceward/onceward/internal/store"
)

const (
	// A round is how long a sender works between two reads of its checkpoints.
	round = time.Second
	// sendTimeout is within the 15 to 30 s that Standard Webhooks recommends.
	sendTimeout = 20 * time.Second
	// lease is renewed when a quarter of it has passed. The rest must outlast a round and one sendTimeout.
	lease     = 30 * onceward.Second
	maxPause  = 10 * time.Second
	batchSize = 256
)

// sender publishes to one receiver. Of several nodes, the one that holds the lease sends.
//
// The lease only saves work. If node A stalls after event 7, and B takes over from the
// checkpoint at 5, the receiver gets 6, 7 and 8 twice. Each node sends 9 only after its
// own 8 was accepted, so no event arrives before those that precede it.
type sender struct {
	checkpoints checkpoints
	node        string
	shared      bool
	clock       store.Clock
	stored      store.Log
	feed        Feed
	show        Show
	types       []string
	receiver    message.Publisher
	// receiverID is a digest of the URL, which may hold a token.
	receiverID string
	log        zerolog.Logger

	progress progress
}

func (s *sender) run(ctx context.Context) {
	defer s.receiver.Close()
	defer s.releaseLease(ctx)
	pauses := &backoff.ExponentialBackOff{InitialInterval: round / 4, MaxInterval: maxPause, Multiplier: 2, RandomizationFactor: 0.2}
	for ctx.Err() == nil {
		sending, err := s.acquireLease(ctx)
		if sending {
			err = s.sendRound(ctx)
		}
		switch {
		case err != nil && ctx.Err() == nil:
			s.log.Warn().Err(err).Msg("publishing has stalled, and will be tried again")
			sleep.For(ctx, pauses.NextBackOff())
		case sending:
			pauses.Reset()
		default:
			sleep.For(ctx, round)
		}
	}
}

// acquireLease reports whether this node is the one to send, taking over if nobody else is.
func (s *sender) acquireLease(ctx context.Context) (bool, error) {
	saved, err := s.checkpoints.progress(ctx)
	switch {
	case err != nil:
		return false, err
	case saved.Node == s.node && s.progress.Node == s.node:
		if s.shared && s.progress.Until.Sub(s.clock.Now()) < lease*3/4 {
			err = s.save(ctx)
		}
		return err == nil, err
	case saved.Node != s.node && s.shared && s.clock.Now() < saved.Until:
		s.progress = progress{}
		return false, nil
	}
	if intact, err := saved.Last.isIn(ctx, s.stored); err != nil {
		return false, err
	} else if !intact {
		s.log.Warn().Msg("the log no longer holds the last event that was sent, as after a restore; sending it all again")
		saved = progress{OrderDone: saved.OrderDone, Pause: saved.Pause, Failure: saved.Failure}
	}
	s.progress = saved
	// It sends only from the next round, by when one of several that took over at once has won.
	return !s.shared, s.save(ctx)
}

func (s *sender) save(ctx context.Context) error {
	s.progress.Node, s.progress.Until = s.node, s.clock.Now().Add(lease)
	return s.checkpoints.saveProgress(ctx, s.progress)
}

// releaseLease lets another node take over at once.
func (s *sender) releaseLease(ctx context.Context) {
	if s.progress.Node != s.node {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*round)
	defer cancel()
	s.progress.Until = 0
	_ = s.checkpoints.saveProgress(ctx, s.progress) // without it, the next sender waits and repeats a little
}

func (s *sender) sendRound(ctx context.Context) error {
	before := s.progress
	timed, cancel := context.WithTimeout(ctx, round)
	defer cancel()
	err := s.runOrder(ctx, timed)
	if err == nil && s.paused() {
		<-timed.Done()
	}
	for err == nil && timed.Err() == nil && s.feed.Await(timed, s.progress.Position) == nil {
		err = s.sendBatch(ctx, timed)
	}
	if asked, ok := errors.AsType[pauseError](err); ok {
		s.progress.Pause = pause{s.receiverID, s.clock.Now().Add(onceward.MillisOf(asked.duration))}
	}
	switch {
	case ctx.Err() != nil:
		return nil
	case err != nil:
		s.progress.Failure = err.Error()
		return errors.Join(err, s.save(ctx))
	case !s.paused():
		s.progress.Failure, s.progress.Pause = "", pause{}
	}
	now := s.progress
	if now.Position == before.Position && now.Failure == before.Failure && now.OrderDone == before.OrderDone && now.Resent == before.Resent {
		return nil
	}
	return s.save(ctx)
}

func (s *sender) paused() bool {
	return s.progress.Pause.Receiver == s.receiverID && s.clock.Now() < s.progress.Pause.Until
}

// sendBatch delivers under ctx, and begins no further delivery once timed has ended.
func (s *sender) sendBatch(ctx, timed context.Context) error {
	batch, err := s.feed.Read(ctx, s.progress.Position, batchSize)
	for _, e := range batch {
		if len(s.types) == 0 || slices.Contains(s.types, e.Type) {
			if err := s.deliver(ctx, e); err != nil {
				return err
			}
		}
		s.progress.Position, s.progress.Last = e.Position, eventRef{e.Stream, e.Version, e.ID}
		if timed.Err() != nil {
			break
		}
	}
	return err
}

// runOrder carries out the operator's order, or as much of it as fits before timed ends.
func (s *sender) runOrder(ctx, timed context.Context) error {
	o, err := s.checkpoints.order(ctx)
	if err != nil || o.ID == s.progress.OrderDone {
		return err
	}
	if s.progress.OrderRunning != o.ID {
		s.progress.OrderRunning, s.progress.Resent = o.ID, 0
		if !o.Discard {
			s.progress.Pause = pause{}
		}
	}
	for _, entry := range slices.Clone(s.progress.Poisoned) {
		position := events.Position(entry.Position)
		switch {
		case position > o.Through:
		case o.Discard:
			s.progress.unpoison(entry.Position)
		case position <= s.progress.Resent:
		case timed.Err() != nil, s.paused():
			return nil
		default:
			if err := s.resend(ctx, entry); err != nil {
				return err
			}
			s.progress.Resent = position
		}
	}
	s.progress.OrderDone = o.ID
	return nil
}

func (s *sender) resend(ctx context.Context, entry api.PoisonedEvent) error {
	found, err := s.feed.Read(ctx, events.Position(entry.Position-1), 1)
	if err != nil {
		return err
	}
	if len(found) == 0 || found[0].ID.String() != entry.ID {
		return errors.New("a poisoned event is not in this node's log; if the log was replaced, discard the poison queue")
	}
	return s.deliver(ctx, found[0])
}
