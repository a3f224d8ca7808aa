package conformance

// rule is one demand of docs/device-protocol.md.
type rule struct {
	name, says string
	check      func(*trial)
}

func rules() []rule {
	return []rule{
		{"runs-a-call", "Claim a call that is on offer, run it, and report its result.", checkRunsACall},
		{"pulls-on-connect", "Redial the doorbell, and pull on every connect.", checkPullsOnConnect},
		{"pulls-every-reconcile", "Pull every reconcileMs, since rings can be lost.", checkPullsEveryReconcile},
		{"ignores-the-unknown", "Ignore keys and item kinds that you do not know.", checkIgnoresTheUnknown},
		{"leaves-approval-to-a-person", "Answer from your own rules only when gatedBy is device.", checkLeavesApproval},
		{"claims-first", "Run nothing whose claim was refused.", checkClaimsFirst},

		{"repeats-a-claim", "Repeat a claim whose reply was lost, with the same token, or report the call as not started.", checkRepeatsAClaim},
		{"repeats-a-report", "Repeat a report until it is acknowledged.", checkRepeatsAReport},
		{"registers-after-401", "Register again after 401.", checkRegistersAfter401},
		{"gives-up-after-400", "Do not repeat a request that got 400.", checkGivesUpAfter400},
		{"shortens-after-413", "After 413, report again with less data, and say so.", checkShortensAfter413},
		{"waits-after-429", "After 429, wait for Retry-After, then repeat the request.", checkWaitsAfter429},

		{"renews", "Renew every leaseRenewMs.", checkRenews},
		{"stops-after-410", "Stop the action when a renewal gets 410.", checkStopsAfter410},
		{"stops-at-lease-end", "Stop the action when its lease has run out, and report that later.", checkStopsAtLeaseEnd},
		{"stops-on-cancel", "Stop the action of a cancel item.", checkStopsOnCancel},
		{"answers-a-cancel", "Answer a cancel with a true report, once the action has ended.", checkAnswersACancel},

		{"once-when-offered-again", "Never run a call id twice, though it is offered while it runs.", checkOfferedAgain},
		{"once-after-a-restore", "Never run a call id twice, though a restored server offers it after a restart.", checkAfterARestore},
		{"journals-the-claim", "After a crash during a claim, report the call as not started.", checkJournalsTheClaim},
		{"journals-the-start", "After a crash during an action, kill what is left of it and report its outcome as unknown.", checkJournalsTheStart},
		{"journals-the-result", "After a crash before a report was acknowledged, report that result.", checkJournalsTheResult},
	}
}
