package simulation

import (
	"context"
	"fmt"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
)

const slotName = "keyboard"

// actor is one goroutine of the backend.
type actor struct {
	*world
	name string
	d    dice
	ctx  context.Context
}

// start has a new actor do something at some time within limit.
func (a actor) start(name string, limit time.Duration, do func(actor)) {
	child := actor{a.world, a.name + "/" + name, a.d.fork(), a.ctx}
	a.later(child.name, a.d.upTo(limit), func() { do(child) })
}

func (a actor) wait(d time.Duration) bool { return a.pause(a.outside, a.name, d) }

// persist repeats a request until it is answered, and reports whether it succeeded.
func persist[T any](a actor, request func() (T, error)) (T, bool) {
	for {
		answer, err := request()
		if !client.Temporary(err) || !a.wait(a.d.upTo(400*time.Millisecond)) {
			return answer, err == nil
		}
	}
}

func (w *world) startWork(d dice) {
	a := actor{w, "backend", d, w.outside.ctx}
	for i := range 2 {
		id := fmt.Sprint("t", i)
		a.start(id, stormLasts/4, func(a actor) { a.turn(id) })
	}
	if d.chance(0.3) {
		a.start("hold", stormLasts, actor.holdSlot)
	}
	if d.chance(0.1) {
		a.start("force", stormLasts, actor.forceSlot)
	}
	if d.chance(0.1) {
		a.start("revoke", stormLasts, actor.revoke)
	}
}

func (a actor) turn(id string) {
	if a.d.chance(0.35) {
		a.start("stop", stormLasts, func(a actor) { a.stop(id) })
	}
	terms := api.OpenTurn{User: user}
	if a.d.chance(0.8) {
		terms.DeviceID = oneOf(a.d, a.computers...).id
	}
	opened, ok := persist(a, func() (api.Turn, error) { return a.backend.OpenTurn(a.ctx, id, terms) })
	if !ok {
		return
	}
	for i := range 1 + a.d.IntN(3) {
		key := fmt.Sprint("k", i)
		a.start(key, oneOf(a.d, 20*time.Millisecond, stormLasts/2), func(a actor) { a.call(opened, a.anyCall(id, key)) })
	}
}

func (a actor) stop(id string) {
	closing := oneOf(a.d, a.backend.StopTurn, a.backend.StopTurn, a.backend.EndTurn)
	if _, ok := persist(a, func() (api.Turn, error) { return closing(a.ctx, id) }); ok {
		a.sawClosed(id)
	}
}

func (a actor) revoke() {
	id := oneOf(a.d, a.computers...).id
	persist(a, func() (struct{}, error) { return struct{}{}, a.backend.RevokeDevice(a.ctx, id) })
}

func (a actor) anyCall(turn, key string) api.Submit {
	takes := a.d.upTo(oneOf(a.d, 50*time.Millisecond, lease/2, 3*lease))
	args, err := api.Marshal(work{
		ID: onceward.CallID(turn, key), Takes: onceward.MillisOf(takes), Fails: a.d.chance(0.1), Secret: a.d.chance(0.25),
		Leaves: oneOf(a.d, 0, 0, 0, onceward.MillisOf(a.d.upTo(3*lease))),
	})
	a.must(err)
	budget := oneOf(a.d, 8*onceward.Second, 8*onceward.Second, 8*onceward.Second, 2*onceward.Second, onceward.Second/3)
	submit := api.Submit{
		Key: key, Args: args, Tool: oneOf(a.d, plainTool, plainTool, plainTool, riskyTool), Approval: a.d.chance(0.15),
		Slot: oneOf(a.d, "", slotName, slotName), Timeout: &budget, MinTime: oneOf(a.d, 0, 0, 0, onceward.Second/4),
		Fallback: oneOf(a.d, "", "", onceward.FallbackBackend), Parallel: a.d.chance(0.3),
	}
	if submit.Fallback == "" && a.d.chance(0.2) {
		submit.WhenOffline = onceward.WaitForDevice
	}
	return submit
}

// call submits a call, and then follows it if the backend may have to run it, or cares to.
func (a actor) call(turn api.Turn, submit api.Submit) {
	id := onceward.CallID(turn.ID, submit.Key)
	a.intend(id, submit)
	if submit.Tool == riskyTool && a.d.chance(0.05) { // a revocation must not open the gate
		a.start("revoke", time.Millisecond, actor.revoke)
		a.wait(a.d.upTo(20 * time.Millisecond))
	}
	call, ok := persist(a, func() (api.Call, error) { return a.backend.Submit(a.ctx, turn.ID, submit, 0) })
	if ok && call.State == onceward.AwaitingApproval && a.d.chance(0.6) {
		a.start("decide", approvalTimeout*5/4, func(a actor) {
			decision := anyDecision(a.d)
			a.consent(id, decision, false)
			persist(a, func() (api.Decided, error) { return a.backend.Decide(a.ctx, id, decision) })
		})
	}
	if ok && a.d.chance(0.1) {
		a.start("stop", lease, func(a actor) { persist(a, func() (api.Call, error) { return a.backend.StopCall(a.ctx, id) }) })
	}
	if ok && a.d.chance(0.15) { // whatever its state, and whoever's it is
		a.start("intruder", pickupWindow, func(a actor) { a.runCall(id) })
	}
	mayRun := !turn.Bound || submit.Fallback != ""
	for follows := mayRun || a.d.chance(0.5); ok; {
		if a.saw(call); !follows || call.State == onceward.Settled {
			return
		}
		if call.State == onceward.HandedOver || call.State == onceward.Offered && !turn.Bound {
			for i := range oneOf(a.d, 0, 1, 1, 1, 2, 2) {
				a.start(fmt.Sprint("runner", i), oneOf(a.d, 10*time.Millisecond, 10*time.Millisecond, 2*pickupWindow), func(a actor) { a.runCall(id) })
			}
		}
		state := call.State
		if !mayRun {
			state = ""
		}
		call, ok = persist(a, func() (api.Call, error) { return a.backend.CallAfter(a.ctx, id, state, time.Hour) })
	}
}

// runCall is the backend as a runner. It does not fence itself, and may be slow to renew.
func (a actor) runCall(id string) {
	report := api.Report{ExecutionToken: fmt.Sprintf("%024x", a.d.Uint64()), Status: onceward.StatusSuccess, Message: api.TextOf(id)}
	_, granted := persist(a, func() (api.Claimed, error) {
		return a.backend.Claim(a.ctx, id, api.Claim{ExecutionToken: report.ExecutionToken})
	})
	if granted {
		report.Detached = a.perform(id, report.ExecutionToken)
	} else { // a claim whose answer was lost may have landed
		report.Status, report.Data = onceward.StatusError, api.JSON(`{"notStarted":true}`)
		a.wait(2 * longestDelay) // and a duplicate of it may yet
	}
	persist(a, func() (api.Reported, error) { return a.backend.Complete(a.ctx, id, report) })
}

func (a actor) perform(id, token string) *api.Detached {
	running := a.begin(id, nil, "")
	if a.d.chance(0.3) && a.wait(a.d.upTo(lease*3/2)) {
		_, _ = a.backend.Renew(a.ctx, id, token) // it runs on, whatever the answer
	}
	if a.wait(a.d.upTo(lease / 2)); a.d.chance(0.6) {
		a.end(running, onceward.Succeeded)
		return nil
	}
	a.start("detached", lease, func(a actor) {
		request := api.SlotRequest{ExecutionID: id, Lease: new(onceward.Second / 2)}
		if a.d.chance(0.3) {
			_, _ = a.backend.FollowSlot(a.ctx, slotName, request) // it is refused unless the call has the slot
		}
		a.end(running, onceward.Succeeded)
		// The status URL is asked only while a call waits, so the backend says so too.
		for a.wait(a.d.upTo(lease)) && a.owns(id) {
			_, _ = a.backend.ReleaseSlot(a.ctx, slotName, request)
		}
	})
	return &api.Detached{ExecutionID: id}
}

// holdSlot is a run that no call drives.
func (a actor) holdSlot() {
	request := api.SlotRequest{ExecutionID: "manual", Lease: new(onceward.MillisOf(lease))}
	if _, held := persist(a, func() (api.Slot, error) { return a.backend.HoldSlot(a.ctx, slotName, request) }); !held {
		return
	}
	running := a.beginExternal(request.ExecutionID)
	a.wait(a.d.upTo(lease))
	if a.end(running, onceward.Succeeded); a.d.chance(0.8) {
		persist(a, func() (api.Slot, error) { return a.backend.ReleaseSlot(a.ctx, slotName, request) })
	}
}

func (a actor) forceSlot() {
	if slot, ok := persist(a, func() (api.Slot, error) { return a.backend.Slot(a.ctx, slotName) }); ok && slot.Owner != nil && slot.Owner.Call != "" {
		persist(a, func() (api.Slot, error) {
			return a.backend.ReleaseSlot(a.ctx, slotName, api.SlotRequest{ExecutionID: slot.Owner.Call, Force: true})
		})
	}
}
