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
	// A round is how long a sender works between two looks at its ledger.
	round = time.Second
	// tenure must outlast a round, one delivery and the longest pause.
	tenure       = 30 * onceward.Second
	sendTimeout  = 10 * time.Second
	longestPause = 10 * time.Second
	batchSize    = 256
)

// sender publishes to one receiver. Of several nodes, the one that the ledger
// names sends. That is only to save work: two that overlap each go on from an
// event that the receiver has, so it gets repeats, but no event before its turn.
type sender struct {
	ledger   ledger
	node     string
	shared   bool
	clock    store.Clock
	stored   store.Log
	feed     Feed
	types    []string
	receiver message.Publisher
	log      zerolog.Logger

	progress progress
}

func (s *sender) run(ctx context.Context) {
	defer s.receiver.Close()
	defer s.resign(ctx)
	pauses := &backoff.ExponentialBackOff{InitialInterval: round / 4, MaxInterval: longestPause, Multiplier: 2}
	for ctx.Err() == nil {
		sending, err := s.takeTurn(ctx)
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

// takeTurn reports whether this node is the one to send, taking over if nobody else is.
func (s *sender) takeTurn(ctx context.Context) (bool, error) {
	saved, err := s.ledger.progress(ctx)
	switch {
	case err != nil:
		return false, err
	case saved.Node == s.node && s.progress.Node == s.node:
		return true, nil
	case saved.Node != s.node && s.shared && s.clock.Now() < saved.Until:
		s.progress = progress{}
		return false, nil
	}
	if intact, err := saved.Last.isIn(ctx, s.stored); err != nil {
		return false, err
	} else if !intact {
		s.log.Warn().Msg("the log no longer holds the last event that was sent, as after a restore; sending it all again")
		saved = progress{Obeyed: saved.Obeyed}
	}
	s.progress = saved
	// It sends only from the next round, by when one of several that took over at once has won.
	return !s.shared, s.save(ctx)
}

func (s *sender) save(ctx context.Context) error {
	s.progress.Node, s.progress.Until = s.node, s.clock.Now().Add(tenure)
	return s.ledger.saveProgress(ctx, s.progress)
}

// resign lets another node take over at once.
func (s *sender) resign(ctx context.Context) {
	if s.progress.Node != s.node {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*round)
	defer cancel()
	s.progress.Until = 0
	_ = s.ledger.saveProgress(ctx, s.progress) // without it, the next sender waits and repeats a little
}

func (s *sender) sendRound(ctx context.Context) error {
	before := s.progress
	timed, cancel := context.WithTimeout(ctx, round)
	defer cancel()
	err := s.obey(ctx, timed)
	for err == nil && timed.Err() == nil && s.feed.Await(timed, s.progress.Position) == nil {
		err = s.sendBatch(ctx, timed)
	}
	if ctx.Err() != nil {
		return nil
	}
	if s.progress.Failure = ""; err != nil {
		s.progress.Failure = err.Error()
	}
	now := s.progress
	idle := now.Position == before.Position && now.Failure == before.Failure && now.Obeyed == before.Obeyed && now.Resent == before.Resent
	if idle && err == nil && (!s.shared || now.Until.Sub(s.clock.Now()) > tenure*3/4) {
		return nil
	}
	return errors.Join(err, s.save(ctx))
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
		s.progress.Position, s.progress.Last = e.Position, landmark{e.Stream, e.Version, e.ID}
		if timed.Err() != nil {
			break
		}
	}
	return err
}

// obey carries out the operator's order, or as much of it as fits before timed ends.
func (s *sender) obey(ctx, timed context.Context) error {
	o, err := s.ledger.order(ctx)
	if err != nil || o.ID == s.progress.Obeyed {
		return err
	}
	if s.progress.Obeying != o.ID {
		s.progress.Obeying, s.progress.Resent = o.ID, 0
	}
	for _, entry := range slices.Clone(s.progress.Poisoned) {
		position := events.Position(entry.Position)
		switch {
		case position > o.Through:
		case o.Discard:
			s.progress.unpoison(entry.Position)
		case position <= s.progress.Resent:
		case timed.Err() != nil:
			return nil
		default:
			if err := s.resend(ctx, entry); err != nil {
				return err
			}
			s.progress.Resent = position
		}
	}
	s.progress.Obeyed = o.ID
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
