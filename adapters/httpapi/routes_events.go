package httpapi

import (
	"context"
	"net/http"
	"reflect"
	"strconv"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/events"
)

const eventsPerRead = 256

func (a *API) eventRoutes() {
	stream(a, route{
		method: http.MethodGet, path: "/v1/events", id: "followEvents", action: access.Audit, streams: eventStreamType,
		query:   []parameter{{name: "after", of: reflect.TypeFor[int64](), meaning: "The position to start after. The header `Last-Event-ID` overrides it."}},
		summary: "Follow the log", details: "Server-sent events in commit order. The id of each is its position.",
	}, a.followEvents)
}

// followEvents streams the log until its reader leaves, its key is revoked, or the node drains.
func (a *API) followEvents(r *request) error {
	if a.draining.Err() != nil {
		return errShuttingDown
	}
	position, err := r.resumePosition()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(r.ctx)
	defer cancel()
	defer context.AfterFunc(a.draining, cancel)()

	out := r.startStream(eventStreamType)
	for err = out.comment("connected"); err == nil && ctx.Err() == nil; {
		var batch []events.Event
		if batch, err = a.feed.Read(ctx, position, eventsPerRead); err != nil {
			break
		}
		// Looked at after the read, so that no event from after a revocation gets out.
		if a.auth.Recheck(r.caller) != nil {
			cancel()
			break
		}
		for i := 0; i < len(batch) && err == nil; i++ {
			position = batch[i].Position
			err = out.event(strconv.FormatInt(int64(position), 10), "message", api.LogEventOf(batch[i].Record))
		}
		if len(batch) == 0 && !a.awaitEvent(ctx, position) {
			err = out.comment("heartbeat")
		}
	}
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// awaitEvent reports whether an event came after position before a heartbeat was due.
func (a *API) awaitEvent(ctx context.Context, position events.Position) bool {
	ctx, cancel := context.WithTimeout(ctx, heartbeatEvery)
	defer cancel()
	return a.feed.Await(ctx, position) == nil
}

func (r *request) resumePosition() (events.Position, error) {
	after, err := r.number("after")
	if last := r.http.Header.Get("Last-Event-ID"); last != "" {
		if after, err = strconv.ParseInt(last, 10, 64); err != nil || after < 0 {
			return 0, onceward.Refuse(onceward.CodeInvalid, "Last-Event-ID must be the id of an event of this stream")
		}
	}
	if head := r.api.feed.Position(); err == nil && events.Position(after) > head {
		return 0, onceward.Refuse(onceward.CodeInvalid, "the log ends at position %d, before %d; if it was restored, start again from an earlier one", head, after)
	}
	return events.Position(after), err
}
