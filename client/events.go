package client

import (
	"context"
	"errors"
	"io"
	"iter"
	"strconv"
	"time"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/internal/sleep"
)

// Events yields each event whose position is above after, once and in order, and
// then follows the log until ctx ends. It resumes after a lost connection. An
// error is the last thing that it yields: a refusal, that of ctx, or that the
// server stayed away for longer than [WithRetryFor] allows.
func (b *Backend) Events(ctx context.Context, after int64) iter.Seq2[api.LogEvent, error] {
	return b.UserEvents(ctx, "", after, nil)
}

// UserEvents is [Backend.Events] for the events of one user. Unless it is nil, presence is
// called between them with how each of the user's devices stands, and with each change of that.
func (b *Backend) UserEvents(ctx context.Context, user string, after int64, presence func(api.PresenceHint)) iter.Seq2[api.LogEvent, error] {
	return func(yield func(api.LogEvent, error) bool) {
		f := follower{link: b.link, user: user, presence: presence, after: after, lastConnected: time.Now()}
		pauses := newPauses()
		for {
			lastConnected := f.lastConnected
			err := f.follow(ctx, yield)
			if err == nil {
				return
			}
			if f.lastConnected != lastConnected {
				pauses.Reset()
			}
			broken := errors.Is(err, io.EOF) || errors.Is(err, ErrSilent) || Temporary(err)
			if pause := pauses.NextBackOff(); !broken || time.Since(f.lastConnected)+pause > b.link.retryFor {
				yield(api.LogEvent{}, err)
				return
			} else if !sleep.For(ctx, pause) {
				yield(api.LogEvent{}, ctx.Err())
				return
			}
		}
	}
}

// follower keeps a reader's place in the log across connections.
type follower struct {
	link          *link
	user          string
	presence      func(api.PresenceHint)
	after         int64
	lastConnected time.Time // when a connection was last open
}

// follow reads one connection. It returns nil only if yield asked to stop.
func (f *follower) follow(ctx context.Context, yield func(api.LogEvent, error) bool) error {
	stream, err := f.link.listen(ctx, get("/v1/events", where("user", f.user, "after", strconv.FormatInt(f.after, 10))))
	if err != nil {
		return err
	}
	defer func() {
		stream.close()
		f.lastConnected = time.Now()
	}()
	for {
		sent, err := stream.next()
		if err != nil {
			return err
		}
		if sent.id == "" || sent.data == nil {
			if err := f.takeHint(sent); err != nil {
				return err
			}
			continue
		}
		var event api.LogEvent
		if err := api.Unmarshal(sent.data, &event); err != nil {
			return err
		}
		if f.after = event.Position; !yield(event, nil) {
			return nil
		}
	}
}

// takeHint takes in what is not an event of the log: a device's presence, or a heartbeat, which may give a position.
func (f *follower) takeHint(sent serverEvent) (err error) {
	switch {
	case sent.id != "":
		f.after, err = strconv.ParseInt(sent.id, 10, 64)
	case sent.name == "presence" && f.presence != nil:
		var hint api.PresenceHint
		if err = api.Unmarshal(sent.data, &hint); err == nil {
			f.presence(hint)
		}
	}
	return err
}

// Publishers lists the receivers that the server publishes to, each with its poison queue.
func (b *Backend) Publishers(ctx context.Context) ([]api.Publisher, error) {
	page, err := send[api.Page[api.Publisher]](ctx, b.link, get("/v1/publishers", nil))
	return page.Items, err
}

// ResendPoisoned asks that a publisher send its poisoned events again. Each leaves the queue once it is accepted.
func (b *Backend) ResendPoisoned(ctx context.Context, publisher string) error {
	return do(ctx, b.link, post(at("/v1/publishers/", publisher, "/resend"), nil))
}

// DiscardPoisoned asks that a publisher give up on the events that are in its poison queue now.
func (b *Backend) DiscardPoisoned(ctx context.Context, publisher string) error {
	return do(ctx, b.link, post(at("/v1/publishers/", publisher, "/discard"), nil).unrepeatable())
}
