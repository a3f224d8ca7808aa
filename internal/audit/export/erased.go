package export

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/domain/erasure"
	"github.com/onceward/onceward/events"
)

// absence is content that the store no longer has.
type absence struct {
	user string
	// position is where in the log the content dates from, and sealed when it was stored.
	position events.Position
	sealed   onceward.Instant
}

// erasures is what some erasure events account for.
type erasures struct {
	// until has the position at which each user's last erasure finished. One that is pending has no bound.
	until map[string]events.Position
	// expired is the time before which retention removes everyone's content.
	expired onceward.Instant
}

func newErasures() *erasures { return &erasures{until: map[string]events.Position{}} }

func (x *erasures) note(e events.Event) {
	switch data := e.Data.(type) {
	case *events.ErasureRequested:
		x.until[data.User], x.expired = math.MaxInt64, max(x.expired, data.Before)
	case *events.ErasureFinished:
		x.until[data.User] = e.Position
	}
}

func (x *erasures) explain(a absence) bool {
	return a.sealed < x.expired || a.user != "" && a.position < x.until[a.user]
}

// accountFor says why the store lacks content of e. It reads the erasures after it
// has found the content absent, and so sees the request of any that deleted it.
func (w *writer) accountFor(ctx context.Context, e events.Event, ref events.Ref) (attachment, error) {
	a, err := w.absenceOf(ctx, e, ref)
	if err != nil {
		return attachment{}, err
	}
	for _, id := range []string{erasure.Of(a.user), erasure.Retention} {
		if w.erasures.explain(a) {
			break
		}
		stream := events.Erasures.Stream(id)
		if err := w.Reader.Walk(ctx, stream, w.erasuresRead[stream], func(e events.Event) bool {
			if w.erasures.note(e); e.Position <= w.tree.End {
				w.signedErasures.note(e)
			}
			w.erasuresRead[stream] = e.Version
			return true
		}); err != nil {
			return attachment{}, err
		}
	}
	explained := w.erasures.explain(a)
	return attachment{ID: ref.ID, Erased: explained, Later: explained && !w.signedErasures.explain(a), Lost: !explained}, nil
}

// absenceOf dates a turn's content from the turn's opening: an erasure stops the
// turns that are open, and also removes what is reported for their calls afterwards.
func (w *writer) absenceOf(ctx context.Context, e events.Event, ref events.Ref) (a absence, err error) {
	if kind, id := e.Stream.Split(); kind == events.Turns {
		if w.opening.Stream != e.Stream {
			w.opening, err = w.Reader.Opening(ctx, id)
		}
		e = w.opening
	}
	a = absence{position: e.Position, sealed: onceward.Instant(ref.ID.Time())}
	switch data := e.Data.(type) {
	case *events.TurnOpened:
		a.user = data.User
	case *events.KeyCreated:
		a.user = data.User
	case *events.DeviceRegistered:
		// A registration reuses the profile of the one before, which an erasure may have deleted between the two.
		a.user = data.User
		err = w.Reader.Walk(ctx, e.Stream, max(e.Version-2, 0), func(previous events.Event) bool {
			if slices.Contains(events.Refs(previous.Data), ref) {
				a.position = previous.Position
			}
			return false
		})
	}
	return a, err
}

// erasureCheck holds the content that a whole export calls erased to the erasures
// among its events, so that this does not rest on the server's word alone.
type erasureCheck struct {
	*erasures
	// unexplained has each user's newest absence that no erasure so far explains.
	unexplained map[string]absence
}

// take notes an event, and content of it that belongs to user.
func (c erasureCheck) take(e events.Event, content []attachment, user string) {
	c.note(e)
	if request, ok := e.Data.(*events.ErasureRequested); ok && request.User != "" {
		delete(c.unexplained, request.User)
	}
	for _, attached := range content {
		a := absence{user, e.Position, onceward.Instant(attached.ID.Time())}
		switch e.Data.(type) {
		case *events.CallResolved, *events.DeviceRegistered, *events.KeyCreated: // These can race an erasure, and follow its end.
			a.position = 0
		}
		if attached.Erased && !attached.Later && !c.explain(a) && a.sealed >= c.unexplained[user].sealed {
			a.position = e.Position
			c.unexplained[user] = a
		}
	}
}

func (c erasureCheck) result() error {
	for _, user := range slices.Sorted(maps.Keys(c.unexplained)) {
		if a := c.unexplained[user]; !c.explain(a) {
			return errLost(a.position, user)
		}
	}
	return nil
}

func errLost(position events.Position, user string) error {
	whose := ""
	if user != "" {
		whose = fmt.Sprintf(" (user %q)", user)
	}
	return fmt.Errorf("content of the event at position %d%s is gone, and no erasure or retention accounts for it", position, whose)
}
