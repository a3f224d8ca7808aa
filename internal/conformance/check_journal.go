package conformance

import "github.com/onceward/onceward"

func checkAfterARestore(t *trial) {
	t.action.finish(probeOutput)
	t.startAction()
	t.given(func() bool { return t.finding() != "" }, "It did not report.")
	t.letPullsEnd() // and the acknowledgement arrive
	t.kill()
	t.replaceServer()
	t.launch()
	t.given(func() bool { return t.device().ID != "" }, "It did not register after its restart.")
	t.submit(false)
	t.expectReport(onceward.FoundFinished, onceward.FoundInterrupted)
}

func checkJournalsTheClaim(t *trial) {
	t.timings.Reconcile = often
	t.start()
	t.setFault(on(claim, loseReply))
	t.action.finish(probeOutput)
	t.submit(false)
	t.given(func() bool { return t.call().State == onceward.Running }, "It did not claim the call.")
	t.restart()
	t.expectTruthAfterLostClaim()
}

func checkJournalsTheStart(t *trial) {
	t.startAction()
	t.restart()
	t.expectReport(onceward.FoundInterrupted)
	t.expect(t.action.hasEnded, "The action outlived the crash and the report.")
}

func checkJournalsTheResult(t *trial) {
	t.startAction()
	t.setFault(on(complete, loseRequest))
	t.action.finish(probeOutput)
	t.given(t.hasReported, "It did not report.")
	t.restart()
	t.expectResult()
}

// restart kills the desktop, mends the network, and waits until the desktop is heard from again.
func (t *trial) restart() {
	t.kill()
	t.setFault(nil)
	before := len(t.seen(register))
	t.launch()
	t.given(func() bool { return len(t.seen(register)) > before }, "It did not register after its restart.")
}
