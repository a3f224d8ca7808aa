package client

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"time"

	"github.com/onceward/onceward"
)

// silenceTimeout is how long a stream may be silent: two missed heartbeats, and some slack.
const silenceTimeout = 40 * time.Second

// ErrSilent ends a stream whose heartbeats stopped coming, as they do on a
// connection that died while the computer slept.
var ErrSilent = errors.New("the server's stream went silent; reconnect")

// eventStream reads server-sent events.
type eventStream struct {
	ctx           context.Context
	cancel        context.CancelCauseFunc
	watchdog      *time.Timer
	lines         *bufio.Scanner
	isMultiplexed bool
}

// serverEvent is one event. A block of comments is one with no fields.
type serverEvent struct {
	id, name string
	data     []byte
}

func (l *link) listen(ctx context.Context, r request) (*eventStream, error) {
	s := &eventStream{}
	s.ctx, s.cancel = context.WithCancelCause(ctx)
	s.watchdog = time.AfterFunc(silenceTimeout, func() { s.cancel(ErrSilent) })
	defer s.watchdog.Stop()
	body, err := l.stream(s.ctx, r)
	if err != nil {
		s.cancel(err)
		return nil, context.Cause(s.ctx)
	}
	context.AfterFunc(s.ctx, func() { _ = body.Close() }) // nothing more is read
	_, s.isMultiplexed = body.(*exchange)
	s.lines = bufio.NewScanner(body)
	s.lines.Buffer(nil, onceward.MaxBodyBytes)
	return s, nil
}

// next returns the next event, or io.EOF if the server ended the stream. The
// watchdog runs only in here, so a slow consumer is not mistaken for a dead server.
func (s *eventStream) next() (serverEvent, error) {
	s.watchdog.Reset(silenceTimeout)
	defer s.watchdog.Stop()
	var event serverEvent
	for s.lines.Scan() {
		if len(s.lines.Bytes()) == 0 {
			return event, nil
		}
		field, value, _ := bytes.Cut(s.lines.Bytes(), []byte(":"))
		value = bytes.TrimPrefix(value, []byte(" "))
		switch string(field) {
		case "id":
			event.id = string(value)
		case "event":
			event.name = string(value)
		case "data":
			if event.data != nil {
				event.data = append(event.data, '\n')
			}
			event.data = append(event.data, value...)
		}
	}
	return serverEvent{}, cmp.Or(context.Cause(s.ctx), s.lines.Err(), io.EOF)
}

func (s *eventStream) close() { s.cancel(nil) }
