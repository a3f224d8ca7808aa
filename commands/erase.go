package commands

import (
	"cmp"
	"context"
	"errors"

	"github.com/oklog/ulid/v2"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/domain/access"
	"github.com/onceward/onceward/domain/erasure"
	"github.com/onceward/onceward/domain/turn"
	"github.com/onceward/onceward/events"
	"github.com/onceward/onceward/internal/content"
	"github.com/onceward/onceward/internal/eventlog"
	"github.com/onceward/onceward/internal/queries"
	"github.com/onceward/onceward/internal/store"
	"github.com/onceward/onceward/projections/live"
)

const payloadPage = 1000

// Erasures are the use cases that remove content.
type Erasures struct {
	Streams  eventlog.Repository[erasure.Erasure]
	Turns    *Turns
	Grants   *Grants
	View     *live.View
	Feed     *eventlog.Feed
	Vault    *content.Vault
	Payloads store.Payloads

	scrubber scrubber
}

// Erase records that a user's content must go. The deadline processor removes it, after a crash too.
func (x *Erasures) Erase(ctx context.Context, who access.Caller, user string) (api.Erasure, error) {
	if err := cmp.Or(who.May(access.Administer), onceward.CheckOpaque("user", user)); err != nil {
		return api.Erasure{}, err
	}
	result, err := x.Streams.Execute(ctx, erasure.Of(user), command(who, "erase", func(e erasure.Erasure, _ onceward.Instant) ([]events.Data, error) {
		return e.Request(user)
	}))
	return queries.ShowErasure(result.State), err
}

// errOvertaken ends work on an erasure that another node has finished: what is stored now came after it.
var errOvertaken = errors.New("the erasure is no longer pending")

// finish carries out a pending erasure. Each step can be repeated, by any node.
func (x *Erasures) finish(ctx context.Context, id string) ([]events.Data, error) {
	e, pending := x.View.Erasure(id)
	if !pending {
		return nil, nil
	}
	if err := x.removeContent(ctx, id, e); errors.Is(err, errOvertaken) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return eventsOf(x.Streams.Execute(ctx, id, command(access.Server(), "erase", func(now erasure.Erasure, _ onceward.Instant) ([]events.Data, error) {
		return now.Finish(e)
	})))
}

func (x *Erasures) removeContent(ctx context.Context, id string, e erasure.Erasure) error {
	// confirm follows each listing, to show that all in it is from before the erasure's end.
	confirm := func() error {
		err := x.Feed.Sync(ctx)
		if now, _ := x.View.Erasure(id); err == nil && now != e {
			return errOvertaken
		}
		return err
	}
	if e.User != "" {
		if err := x.stopUser(ctx, e.User, confirm); err != nil {
			return err
		}
	}
	err := x.eachPayloadPage(ctx, e.User, ulid.Zero, e.Before, func(page []store.Payload) (bool, error) {
		if err := confirm(); err != nil {
			return false, err
		}
		return true, x.deletePayloads(ctx, x.removable(page, e))
	})
	if err != nil {
		return err
	}
	return x.scrubber.scrub(ctx, x.Payloads)
}

// stopUser stops the turns before it lists the grants, since an open turn could make another.
func (x *Erasures) stopUser(ctx context.Context, user string, confirm func() error) error {
	turns := x.Turns.stoppable(user, everyTurn)
	if err := confirm(); err != nil {
		return err
	}
	if err := x.Turns.executeOnEach(ctx, access.Server(), turns, turnCommand{Command: turn.Stop{}, cause: "erase"}); err != nil {
		return err
	}
	grants := x.View.ListGrants(user)
	if err := confirm(); err != nil {
		return err
	}
	for _, grant := range grants {
		if err := x.Grants.Withdraw(ctx, access.Server(), grant.ID); err != nil && onceward.CodeOf(err) != onceward.CodeNotFound {
			return err
		}
	}
	return nil
}

// eachPayloadPage lists the payloads after an id, until visit returns false. Unless
// before is zero, it ends at the first that was sealed no earlier than that.
func (x *Erasures) eachPayloadPage(ctx context.Context, user string, after ulid.ULID, before onceward.Instant, visit func([]store.Payload) (bool, error)) error {
	for {
		page, err := x.Payloads.List(ctx, user, after, payloadPage)
		for before != 0 && len(page) > 0 && onceward.Instant(page[len(page)-1].ID.Time()) >= before {
			page = page[:len(page)-1]
		}
		if err != nil || len(page) == 0 {
			return err
		}
		if more, err := visit(page); err != nil || !more || len(page) < payloadPage {
			return err
		}
		after = page[len(page)-1].ID
	}
}

// removable leaves out the content of turns that have an open call, but for what a user stored
// before asking to be erased. Retention also leaves the profiles that devices have now, and the names of keys in force.
func (x *Erasures) removable(page []store.Payload, e erasure.Erasure) (ids []ulid.ULID) {
	for _, payload := range page {
		mustGo := e.User != "" && onceward.Instant(payload.ID.Time()) <= e.RequestedAt
		switch kind, id := payload.Stream.Split(); {
		case (kind == events.Turns || kind == events.Uploads) && !mustGo && x.View.HasOpenCall(id):
		case kind == events.Devices && e.User == "" && x.isProfile(id, payload.ID):
		case kind == events.Keys && e.User == "" && x.isKeyInForce(id):
		default:
			ids = append(ids, payload.ID)
		}
	}
	return ids
}

func (x *Erasures) isKeyInForce(id string) bool {
	_, found := x.View.Key(id)
	return found
}

func (x *Erasures) isProfile(deviceID string, id ulid.ULID) bool {
	d, _ := x.View.Device(deviceID)
	return d.Profile.ID == id
}

func (x *Erasures) deletePayloads(ctx context.Context, ids []ulid.ULID) error {
	if len(ids) == 0 {
		return nil
	}
	return x.Payloads.Delete(ctx, ids)
}

// covers reports whether a report on the call must keep no content. One that
// settles an open call may: an erasure stops that call's turn before it deletes.
func (x *Erasures) covers(ctx context.Context, call *turn.Call) (bool, error) {
	if call.IsOpen() || call.Settled.Report != nil {
		return false, nil
	}
	e, err := x.Streams.Load(ctx, erasure.Of(call.Turn.User))
	return e.Covers(call.SubmittedAt), err
}

// removeLateReport removes a late report that was committed behind an erasure. It comes
// before the runner's answer, so after a crash the repeated report does it.
func (x *Erasures) removeLateReport(ctx context.Context, call *turn.Call) error {
	if call.Resolved == nil || call.Resolved.Report.Result.IsZero() {
		return nil
	}
	if erased, err := x.covers(ctx, call); err != nil || !erased {
		return err
	}
	ctx, id := context.WithoutCancel(ctx), call.Resolved.Report.Result.ID
	x.Vault.Forget()
	if _, err := x.Payloads.Get(ctx, id); errors.Is(err, store.ErrAbsent) {
		return nil
	}
	if err := x.Payloads.Delete(ctx, []ulid.ULID{id}); err != nil {
		return err
	}
	return x.scrubber.scrub(ctx, x.Payloads)
}
