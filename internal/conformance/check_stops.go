package conformance

import (
	"slices"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
)

const (
	// longLease outlasts a check. It is under the call's budget, so that there is something to renew.
	shortLease, longLease = 4 * time.Second, 30 * time.Minute
	// stopWithin is how long after its lease the server takes the action of a self-fencing desktop to be over.
	stopWithin = 5 * time.Second
)

func checkRenews(t *trial) {
	t.lease = shortLease
	t.startAction()
	t.forbid(shortLease+time.Second, func() bool { return t.call().Settlement != nil }, "The call ended while its action was still to run.")
	t.action.finish(probeOutput)
	t.expectResult()
}

func checkStopsAfter410(t *trial) {
	t.timings.LeaseRenew, t.timings.Reconcile = often, often
	t.setDoorbell(silent)
	t.setFault(onInbox(func(items []api.InboxItem) []api.InboxItem {
		return slices.DeleteFunc(items, func(item api.InboxItem) bool { return item.Kind == api.ItemCancel })
	}))
	t.startAction()
	t.stopCall()
	t.expect(t.action.hasEnded, "The action went on after a Stop that only its renewals could tell of.")
}

func checkStopsAtLeaseEnd(t *trial) {
	t.lease = shortLease
	t.startAction()
	t.setFault(loseRequest)
	t.setDoorbell(down)
	t.expectWithin(shortLease+stopWithin, t.action.hasEnded, "The action outlived its lease while the server was out of reach.")
	t.setFault(nil)
	t.setDoorbell(rings)
	t.expectReport(onceward.FoundInterrupted)
}

func checkStopsOnCancel(t *trial) {
	t.timings.LeaseRenew = seldom
	t.startAction()
	t.stopCall()
	t.expect(t.action.hasEnded, "The action went on after a Stop.")
}

func checkAnswersACancel(t *trial) {
	t.startAction()
	t.stopCall()
	t.expectReport(onceward.FoundInterrupted)
	t.expectWithin(time.Second, t.action.hasEnded, "It reported while the action was still running.")
}
