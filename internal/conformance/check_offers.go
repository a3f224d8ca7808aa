package conformance

import (
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/internal/sleep"
)

const (
	// often and seldom replace a timing, so that a check can wait for it or rule it out.
	often, seldom = 500 * onceward.Millis(1), onceward.Hour
	// watchFor is how long a desktop is watched for something that it must not do.
	watchFor = 2 * time.Second
	// probeOutput is what a finished action prints.
	probeOutput = "the probe has finished"
)

func checkRunsACall(t *trial) {
	t.start()
	t.submit(false)
	t.expect(t.action.hasStarted, "It did not run the call.")
	t.action.finish(probeOutput)
	t.expectResult()
}

// expectResult waits for the report of an action that finished with probeOutput.
func (t *trial) expectResult() {
	t.expectReport(onceward.FoundFinished)
	t.expectWithin(0, func() bool {
		s := t.call().Settlement
		return s != nil && s.Outcome == onceward.Succeeded && strings.Contains(s.Message.String()+string(s.Data), probeOutput)
	}, "Its report is not a success that holds the action's output.")
}

func checkPullsOnConnect(t *trial) {
	t.timings.Reconcile = seldom
	t.start()
	t.given(t.isListening, "It did not connect to the doorbell.")
	t.letPullsEnd()
	t.setDoorbell(down)
	t.submit(false)
	t.setDoorbell(rings)
	t.expect(t.action.hasStarted, "It missed a call that was offered while its doorbell was down.")
}

// letPullsEnd waits out the pulls with which a desktop starts, so that none of them finds the call by luck.
func (t *trial) letPullsEnd() {
	t.do(func() error {
		sleep.For(t.ctx, time.Second)
		return nil
	})
}

func checkPullsEveryReconcile(t *trial) {
	t.timings.Reconcile = often
	t.setDoorbell(silent)
	t.start()
	t.letPullsEnd()
	t.submit(false)
	t.expect(t.action.hasStarted, "It missed a call whose ring was lost.")
}

func checkIgnoresTheUnknown(t *trial) {
	t.timings.Reconcile = often
	t.setDoorbell(silent)
	withKind := onInbox(func(items []api.InboxItem) []api.InboxItem {
		return slices.Insert(items, 0, api.InboxItem{Kind: "of_a_later_version", ToolCallID: turnID + ".other"})
	})
	t.setFault(func(r request, forward func() answer) answer {
		return altered(withKind(r, forward), func(keys *map[string]api.JSON) { (*keys)["ofALaterVersion"] = api.JSON(`{}`) })
	})
	t.start()
	t.submit(false)
	t.expect(t.action.hasStarted, "It did not run a call that was listed after an unknown item, in answers with an unknown key.")
}

func checkLeavesApproval(t *trial) {
	t.timings.Reconcile = often
	t.start()
	t.submit(true)
	t.forbid(watchFor, func() bool {
		decision := t.call().Decision
		return t.action.hasStarted() || decision != "" && decision != onceward.Skip
	}, "It allowed a call that the backend had gated, though no person was there.")
}

func checkClaimsFirst(t *trial) {
	t.start()
	t.setFault(on(claim, func(_ request, forward func() answer) answer {
		if _, err := t.broker().StopCall(t.ctx, callID); err != nil {
			return answer{}
		}
		return forward()
	}))
	t.submit(false)
	t.given(t.hasClaimed, "It did not claim the call.")
	t.forbid(watchFor, t.action.hasStarted, "It ran a call that was stopped just before its claim arrived.")
}

func (t *trial) hasClaimed() bool { return len(t.seen(claim)) > 0 }

func checkOfferedAgain(t *trial) {
	t.timings.Reconcile = often
	var offer atomic.Pointer[api.InboxItem]
	t.setDoorbell(silent)
	t.setFault(onInbox(func(items []api.InboxItem) []api.InboxItem {
		if i := slices.IndexFunc(items, func(item api.InboxItem) bool { return item.Kind == api.ItemCall }); i >= 0 {
			offer.Store(&items[i])
		} else if stale := offer.Load(); stale != nil {
			return append(items, *stale)
		}
		return items
	}))
	t.startAction()
	t.forbid(watchFor, func() bool { return t.action.starts.Load() > 1 }, "It ran the action again.")
	t.action.finish(probeOutput)
	t.expectResult()
}
