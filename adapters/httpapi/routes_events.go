package httpapi

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/admission"
	"github.com/onceward/onceward/internal/auth"
	"github.com/onceward/onceward/internal/queries"
)

const (
	eventsPerRead = 256
	// catchUpCost is the admission that a full read costs a session, since it reads everyone's events to find its own.
	catchUpCost = 4
	// presenceEvery is how often a stream of one user's events looks at that user's devices.
	presenceEvery = time.Second
	// afterNow is the value of `after` that skips all that is in the log already.
	afterNow = "now"
)

func (a *API) eventRoutes() {
	stream(a, route{
		method: http.MethodGet, path: "/v1/events", id: "followEvents", action: access.FollowEvents, streams: eventStreamType,
		query: []parameter{
			{name: "after", meaning: "The position to start after, or `now`. The header `Last-Event-ID` overrides it."},
			{name: "user", meaning: "Sends only this user's events. A session gets those of its own user."},
		},
		summary: "Follow the log",
		details: "Server-sent events in commit order. The id of each is its position. " +
			"A stream of one user's events also has events named `presence`, with no id, which hold `deviceId`, `presence` and `signedIn`.",
	}, a.followEvents)
}

// follower is one reader's place in the log.
type follower struct {
	*request
	out *streamWriter
	// user is empty if the reader gets the whole log.
	user string
	// position is that of the last event that was read, whether or not it was sent.
	position events.Position
	// presences holds what the reader was last told of each device.
	presences                    map[string]api.PresenceHint
	nextPresences, nextHeartbeat time.Time
}

// followEvents streams the log until its reader leaves, its credential ends, or the node drains.
func (a *API) followEvents(r *request) error {
	if a.draining.Err() != nil {
		return errShuttingDown
	}
	user, refused := queries.UserToFollow(r.caller, r.query.Get("user"))
	position, err := r.resumePosition()
	if err := cmp.Or(refused, err); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(r.ctx)
	defer cancel()
	defer context.AfterFunc(a.draining, cancel)()

	r.ticket.ChargeAnswer(0) // a stream needs no worker back when it ends
	return r.ticket.Park(ctx, 1, func() error {
		f := &follower{request: r, out: r.startStream(eventStreamType), user: user, position: position, nextHeartbeat: time.Now().Add(heartbeatEvery)}
		greeting := "connected"
		if r.query.Get("after") == afterNow { // so that a reader which reconnects before its first event misses none
			greeting += "\nid: " + strconv.FormatInt(int64(position), 10)
		}
		err := f.out.comment(greeting)
		for err == nil && ctx.Err() == nil {
			err = f.step(ctx)
		}
		if ctx.Err() != nil || errors.Is(err, auth.ErrNoCredential) {
			return nil
		}
		return err
	})
}

// step sends one batch of events and whatever else is due, and waits if there are no more.
func (f *follower) step(ctx context.Context) error {
	batch, err := f.api.feed.Read(ctx, f.position, eventsPerRead)
	// The credential is looked at after the read, so that no event from after a revocation gets out.
	if err := cmp.Or(f.api.auth.Recheck(f.caller), err); err != nil {
		return err
	}
	for _, e := range batch {
		if err := f.send(ctx, e); err != nil {
			return err
		}
	}
	if err := cmp.Or(f.hintAtPresences(ctx), f.heartbeat()); err != nil {
		return err
	}
	if len(batch) == eventsPerRead {
		return f.payForCatchingUp(ctx)
	}
	wake := f.nextHeartbeat
	if f.user != "" && f.nextPresences.Before(wake) {
		wake = f.nextPresences
	}
	ctx, cancel := context.WithDeadline(ctx, wake)
	defer cancel()
	_ = f.api.feed.Await(ctx, f.position) // the next step is due either way
	return nil
}

func (f *follower) send(ctx context.Context, e events.Event) error {
	shown, err := f.api.queries.Events.Show(ctx, e, f.api.public.URL(f.http))
	if f.position = e.Position; err != nil || f.user != "" && shown.User != f.user {
		return err
	}
	f.nextHeartbeat = time.Now().Add(heartbeatEvery)
	return f.out.event(strconv.FormatInt(shown.Position, 10), "message", shown)
}

func (f *follower) hintAtPresences(ctx context.Context) error {
	if f.user == "" || time.Now().Before(f.nextPresences) {
		return nil
	}
	told := f.presences
	f.presences, f.nextPresences = map[string]api.PresenceHint{}, time.Now().Add(presenceEvery)
	for _, hint := range f.api.queries.Devices.Presences(ctx, f.caller, f.user) {
		if f.presences[hint.DeviceID] = hint; hint != told[hint.DeviceID] {
			if err := f.out.event("", "presence", hint); err != nil {
				return err
			}
		}
	}
	return nil
}

// heartbeat also gives a reader of one user's events its position, so that it need not have the others' read again when it reconnects.
func (f *follower) heartbeat() error {
	if time.Now().Before(f.nextHeartbeat) {
		return nil
	}
	f.nextHeartbeat = time.Now().Add(heartbeatEvery)
	if f.user == "" {
		return f.out.comment("heartbeat")
	}
	return f.out.comment("heartbeat\nid: " + strconv.FormatInt(int64(f.position), 10))
}

func (f *follower) payForCatchingUp(ctx context.Context) error {
	ticket, err := f.api.admission.Admit(ctx, f.caller.Principal, admission.Ordinary, 0)
	ticket.ChargeCalls(catchUpCost)
	ticket.Close()
	return err
}

func (r *request) resumePosition() (events.Position, error) {
	after, err := r.number("after")
	if r.query.Get("after") == afterNow {
		after, err = int64(r.api.feed.Position()), nil
	}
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
