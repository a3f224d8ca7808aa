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
	"github.com/onceward/onceward/internal/store"
)

const payloadPage = 1000

// Erase records that a user's content must go. The deadline processor removes it, after a crash too.
func (b *Broker) Erase(ctx context.Context, who Caller, user string) (api.Erasure, error) {
	if err := cmp.Or(who.May(access.Administer), onceward.CheckOpaque("user", user)); err != nil {
		return api.Erasure{}, err
	}
	result, err := b.erasures.Execute(ctx, erasure.Of(user), command(who, "erase", func(e erasure.Erasure, _ onceward.Instant) ([]events.Data, error) {
		return e.Request(user)
	}))
	return showErasure(result.State), err
}

// Erasure returns a user's latest erasure.
func (b *Broker) Erasure(ctx context.Context, who Caller, user string) (api.Erasure, error) {
	if err := cmp.Or(who.May(access.Audit), onceward.CheckOpaque("user", user)); err != nil {
		return api.Erasure{}, err
	}
	e, err := b.erasures.Load(ctx, erasure.Of(user))
	if err == nil && e.RequestedAt == 0 {
		err = onceward.Refuse(onceward.CodeNotFound, "the user has never been erased")
	}
	return showErasure(e), err
}

func showErasure(e erasure.Erasure) api.Erasure {
	return api.Erasure{User: e.User, RequestedAt: e.RequestedAt.Time(), FinishedAt: e.FinishedAt.Time()}
}

// errOvertaken ends work on an erasure that another node has finished: what is stored now came after it.
var errOvertaken = errors.New("the erasure is no longer pending")

// finishErasure carries out a pending erasure. Each step can be repeated, by any node.
func (b *Broker) finishErasure(ctx context.Context, id string) ([]events.Data, error) {
	e, pending := b.view.Erasure(id)
	if !pending {
		return nil, nil
	}
	if err := b.removeContent(ctx, id, e); errors.Is(err, errOvertaken) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return eventsOf(b.erasures.Execute(ctx, id, command(access.Server(), "erase", func(now erasure.Erasure, _ onceward.Instant) ([]events.Data, error) {
		return now.Finish(e)
	})))
}

func (b *Broker) removeContent(ctx context.Context, id string, e erasure.Erasure) error {
	// confirm follows each listing, to show that all in it is from before the erasure's end.
	confirm := func() error {
		err := b.feed.Sync(ctx)
		if now, _ := b.view.Erasure(id); err == nil && now != e {
			return errOvertaken
		}
		return err
	}
	if e.User != "" {
		if err := b.stopUser(ctx, e.User, confirm); err != nil {
			return err
		}
	}
	err := b.eachPayloadPage(ctx, e.User, ulid.Zero, e.Before, func(page []store.Payload) (bool, error) {
		if err := confirm(); err != nil {
			return false, err
		}
		return true, b.deletePayloads(ctx, b.removable(page, e.User == ""))
	})
	if err != nil {
		return err
	}
	return b.scrubber.scrub(ctx, b.store.Payloads)
}

// stopUser stops the turns before it lists the grants, since an open turn could make another.
func (b *Broker) stopUser(ctx context.Context, user string, confirm func() error) error {
	turns := b.view.ListTurns(user)
	if err := confirm(); err != nil {
		return err
	}
	for _, open := range turns {
		if _, err := b.onTurn(ctx, access.Server(), open.ID, turnCommand{Command: turn.Stop{}, cause: "erase"}); err != nil {
			return err
		}
	}
	grants := b.view.ListGrants(user)
	if err := confirm(); err != nil {
		return err
	}
	for _, grant := range grants {
		if err := b.WithdrawGrant(ctx, access.Server(), grant.ID); err != nil && onceward.CodeOf(err) != onceward.CodeNotFound {
			return err
		}
	}
	return nil
}

// eachPayloadPage lists the payloads after an id, until visit returns false. Unless
// before is zero, it ends at the first that was sealed no earlier than that.
func (b *Broker) eachPayloadPage(ctx context.Context, user string, after ulid.ULID, before onceward.Instant, visit func([]store.Payload) (bool, error)) error {
	for {
		page, err := b.store.Payloads.List(ctx, user, after, payloadPage)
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

// removable leaves out the content of open turns, which is that of all open calls,
// and if asked the profiles that devices have now.
func (b *Broker) removable(page []store.Payload, keepProfiles bool) (ids []ulid.ULID) {
	for _, payload := range page {
		switch kind, id := payload.Stream.Split(); {
		case kind == events.Turns && b.view.IsOpenTurn(id):
		case kind == events.Devices && keepProfiles && b.isProfile(id, payload.ID):
		default:
			ids = append(ids, payload.ID)
		}
	}
	return ids
}

func (b *Broker) isProfile(deviceID string, id ulid.ULID) bool {
	d, _ := b.view.Device(deviceID)
	return d.Profile.ID == id
}

func (b *Broker) deletePayloads(ctx context.Context, ids []ulid.ULID) error {
	if len(ids) == 0 {
		return nil
	}
	return b.store.Payloads.Delete(ctx, ids)
}

// isErased reports whether a report on the call must keep no content. One that
// settles an open call may: an erasure stops that call's turn before it deletes.
func (b *Broker) isErased(ctx context.Context, call *turn.Call) (bool, error) {
	if call.IsOpen() || call.Settled.Report != nil {
		return false, nil
	}
	e, err := b.erasures.Load(ctx, erasure.Of(call.Turn.User))
	return e.Covers(call.SubmittedAt), err
}

// eraseIfRaced removes a late report that was committed behind an erasure. It comes
// before the runner's answer, so after a crash the repeated report does it.
func (b *Broker) eraseIfRaced(ctx context.Context, call *turn.Call) error {
	if call.Resolved == nil || call.Resolved.Report.Result.IsZero() {
		return nil
	}
	if erased, err := b.isErased(ctx, call); err != nil || !erased {
		return err
	}
	ctx, id := context.WithoutCancel(ctx), call.Resolved.Report.Result.ID
	b.vault.Forget()
	if _, err := b.store.Payloads.Get(ctx, id); errors.Is(err, store.ErrAbsent) {
		return nil
	}
	if err := b.store.Payloads.Delete(ctx, []ulid.ULID{id}); err != nil {
		return err
	}
	return b.scrubber.scrub(ctx, b.store.Payloads)
}
