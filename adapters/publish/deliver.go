package publish

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/ThreeDotsLabs/watermill/message/router/middleware"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/events"
)

// MaxPoisoned is the length of a poison queue. When it is full, publishing waits at the next refused event.
const MaxPoisoned = 1000

// errRefused says that the receiver will not take this one event, which then goes to the
// poison queue. After any other failure the receiver is taken to be down, and is waited for.
var errRefused = errors.New("the receiver refused the event")

// pauseError is a failure with which the receiver asked to be sent nothing for a time.
type pauseError struct {
	error
	duration time.Duration
}

// deliver returns nil once the receiver has the event, or the poison queue does.
func (s *sender) deliver(ctx context.Context, e events.Event) error {
	shown, err := s.show(ctx, e)
	if err != nil {
		return err
	}
	body, err := api.Marshal(shown)
	if err != nil {
		return err
	}
	msg := message.NewMessage(e.ID.String(), body)
	msg.SetContext(ctx)
	if e.Trace != "" {
		msg.Metadata.Set("traceparent", e.Trace)
	}
	refused := func(err error) bool { return errors.Is(err, errRefused) }
	poison, err := middleware.PoisonQueueWithFilter(poisonQueue{s, e}, "poison", refused)
	if err != nil {
		return err
	}
	retry := middleware.Retry{
		MaxRetries: 2, InitialInterval: 50 * time.Millisecond, MaxInterval: time.Second, Multiplier: 4,
		ShouldRetry: func(try middleware.RetryParams) bool { return refused(try.Err) }, // the sender's loop retries the rest
	}
	_, err = poison(retry.Middleware(func(msg *message.Message) ([]*message.Message, error) {
		tryCtx, cancel := context.WithTimeout(ctx, sendTimeout)
		defer cancel()
		try := msg.Copy()
		try.SetContext(tryCtx)
		err := s.receiver.Publish(e.Type, try)
		if err == nil {
			s.progress.unpoison(int64(e.Position))
		}
		return nil, err
	}))(msg)
	return err
}

// poisonQueue is where Watermill puts one event that was refused.
type poisonQueue struct {
	sender *sender
	event  events.Event
}

func (q poisonQueue) Publish(_ string, messages ...*message.Message) error {
	p := &q.sender.progress
	entry := api.PoisonedEvent{
		ID: q.event.ID.String(), Position: int64(q.event.Position), Type: q.event.Type,
		Reason: messages[0].Metadata.Get(middleware.ReasonForPoisonedKey), At: q.sender.clock.Now().Time(),
	}
	switch i, found := p.findPoisoned(entry.Position); {
	case found:
		p.Poisoned[i] = entry
	case len(p.Poisoned) >= MaxPoisoned:
		return fmt.Errorf("it is full, with %d events; resend or discard them", MaxPoisoned)
	default:
		p.Poisoned = slices.Insert(p.Poisoned, i, entry)
	}
	q.sender.log.Warn().Int64("position", entry.Position).Str("reason", entry.Reason).Msg("an event went to the poison queue")
	return nil
}

func (poisonQueue) Close() error { return nil }

func (p *progress) findPoisoned(position int64) (int, bool) {
	return slices.BinarySearchFunc(p.Poisoned, position, func(e api.PoisonedEvent, position int64) int { return cmp.Compare(e.Position, position) })
}

func (p *progress) unpoison(position int64) {
	if i, found := p.findPoisoned(position); found {
		p.Poisoned = slices.Delete(p.Poisoned, i, i+1)
	}
}
