package queries

import (
	"context"

	"github.com/hashicorp/golang-lru/v2"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/audit/history"
	"github.com/onceward/onceward/internal/store"
)

// knownTurns bounds the memory of whose each turn is.
const knownTurns = 50_000

// Events shows the log to those who follow it, and says whose each event is.
type Events struct {
	reader history.Reader
	// users holds the user of each turn. Most events name none, and a turn never changes hands.
	users *lru.Cache[events.Stream, string]
}

// NewEvents returns the Events of a log.
func NewEvents(log store.Log, codec events.Codec) *Events {
	users, _ := lru.New[events.Stream, string](knownTurns) // it fails only on a size under 1
	return &Events{history.Reader{Log: log, Codec: codec}, users}
}

// UserToFollow returns whose events who gets on asking for those of a user, or of "" for the whole log.
func UserToFollow(who access.Caller, asked string) (string, error) {
	if err := who.May(access.FollowEvents); err != nil {
		return "", err
	}
	switch user, reachable := userFor(who, asked); {
	case !reachable:
		return "", onceward.Refuse(onceward.CodeForbidden, "a session may follow only its own user's events")
	case user == "":
		return "", nil
	default:
		return user, onceward.CheckOpaque("user", user)
	}
}

// Show returns an event in the form in which it is published. Its link leads to the server at a URL.
func (q *Events) Show(ctx context.Context, e events.Event, server string) (shown api.LogEvent, err error) {
	shown = api.LogEventOf(e.Record)
	if requested, asks := e.Data.(*events.CallApprovalRequested); asks {
		_, turnID := e.Stream.Split()
		shown.ApprovalURL = api.ApprovalURL(server, onceward.CallID(turnID, requested.Key))
	}
	shown.User, err = q.UserOf(ctx, e)
	return shown, err
}

// UserOf returns whose an event is. It is "" for those of slots, which users share, and of
// whatever else belongs to no user, such as a backend key or a Stop that came before its turn.
func (q *Events) UserOf(ctx context.Context, e events.Event) (string, error) {
	if kind, _ := e.Stream.Split(); kind == events.Turns {
		return q.userOfTurn(ctx, e)
	}
	user, names := userNamedIn(e.Data)
	// The end of a credential names nobody, so it is whose the event before it is.
	for version := e.Version - 1; !names && version > 0; version-- {
		before, _, err := q.reader.Page(ctx, e.Stream, version-1, 1)
		if err != nil || len(before) == 0 {
			return "", err
		}
		user, names = userNamedIn(before[0].Data)
	}
	return user, nil
}

func (q *Events) userOfTurn(ctx context.Context, e events.Event) (string, error) {
	if _, stops := e.Data.(*events.TurnStopped); stops && e.Version == 1 {
		return "", nil
	}
	if user, known := q.users.Get(e.Stream); known {
		return user, nil
	}
	opened, opens := e.Data.(*events.TurnOpened)
	if !opens {
		_, id := e.Stream.Split()
		opening, err := q.reader.Opening(ctx, id)
		if opened, _ = opening.Data.(*events.TurnOpened); opened == nil {
			return "", err
		}
	}
	q.users.Add(e.Stream, opened.User)
	return opened.User, nil
}

// userNamedIn reports false for the events that end a key, session, pairing or sign-in.
func userNamedIn(data events.Data) (user string, names bool) {
	switch e := data.(type) {
	case *events.KeyRevoked, *events.SessionEnded, *events.SessionRevoked, *events.PairingExpired, *events.SignInEnded:
		return "", false
	case *events.DeviceRegistered:
		user = e.User
	case *events.DeviceRevoked:
		user = e.User
	case *events.KeyCreated:
		user = e.User
	case *events.SessionOpened:
		user = e.User
	case *events.PairingCreated:
		user = e.User
	case *events.PairingRedeemed:
		user = e.User
	case *events.SignInOpened:
		user = e.User
	case *events.GrantWithdrawn:
		user = e.User
	case *events.ErasureRequested:
		user = e.User
	case *events.ErasureFinished:
		user = e.User
	}
	return user, true
}
