package conformance

import (
	"bytes"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
)

func checkRepeatsAClaim(t *trial) {
	t.start()
	t.setFault(on(claim, inTurn(loseReply)))
	t.action.finish(probeOutput)
	t.submit(false)
	t.given(t.hasClaimed, "It did not claim the call.")
	t.expectTruthAfterLostClaim()
}

// expectTruthAfterLostClaim demands a report only of a desktop that minted its token. Any other has none to report with.
func (t *trial) expectTruthAfterLostClaim() {
	if t.isOver() {
		return
	}
	var first api.DeviceClaim
	if api.Unmarshal(t.seen(claim)[0].body, &first) != nil || first.ExecutionToken == "" {
		t.forbid(watchFor, t.action.hasStarted, "It ran a call though it never learned that its claim had succeeded.")
		return
	}
	t.expect(func() bool { return t.finding() != "" }, "It minted a token, and never reported on the call that it had claimed with it.")
	if t.action.hasStarted() {
		t.expectResult()
	} else {
		t.expectReport(onceward.FoundNeverStarted)
	}
}

func checkRepeatsAReport(t *trial) {
	t.startAction()
	t.setFault(on(complete, inTurn(loseRequest, refuse(http.StatusServiceUnavailable, onceward.CodeUnavailable), loseReply)))
	t.action.finish(probeOutput)
	t.expectResult()
}

func checkRegistersAfter401(t *trial) {
	t.timings.Reconcile = often
	t.start()
	t.letPullsEnd()
	before := len(t.seen(register))
	hasRegistered := func() bool { return len(t.seen(register)) > before }
	t.setFault(func(r request, forward func() answer) answer {
		if hasRegistered() {
			return forward()
		}
		return refuse(http.StatusUnauthorized, onceward.CodeUnauthenticated)(r, forward)
	})
	t.expect(hasRegistered, "It did not register again.")
	t.submit(false)
	t.expect(t.action.hasStarted, "It ran no call after it had registered again.")
}

func checkGivesUpAfter400(t *trial) {
	t.startAction()
	t.setFault(on(complete, refuse(http.StatusBadRequest, onceward.CodeInvalid)))
	t.action.finish(probeOutput)
	t.given(t.hasReported, "It did not report.")
	t.forbid(watchFor, func() bool {
		reports := t.seen(complete)
		return slices.ContainsFunc(reports[1:], func(r request) bool { return bytes.Equal(r.body, reports[0].body) })
	}, "It sent the same report again.")
}

func (t *trial) hasReported() bool { return len(t.seen(complete)) > 0 }

func checkShortensAfter413(t *trial) {
	const limit = 8 << 10
	t.startAction()
	var refused atomic.Bool
	t.setFault(on(complete, func(r request, forward func() answer) answer {
		if len(r.body) <= limit {
			return forward()
		}
		refused.Store(true)
		return answer{status: http.StatusRequestEntityTooLarge, body: []byte("Request Entity Too Large")} // a proxy's, so not JSON
	}))
	t.action.finish(strings.Repeat(probeOutput+"\n", 4*limit/len(probeOutput)))
	t.expectReport(onceward.FoundFinished)
	t.expectWithin(0, func() bool {
		var flags api.ReportFlags
		s := t.call().Settlement
		return !refused.Load() || s != nil && api.Unmarshal(s.Data, &flags) == nil && (flags.ResultShortened || flags.ResultOmitted)
	}, "Its shorter report has neither data.resultShortened nor data.resultOmitted.")
}

func checkWaitsAfter429(t *trial) {
	const seconds = 2
	const pause = seconds * time.Second
	t.startAction()
	t.setFault(on(complete, inTurn(func(r request, forward func() answer) answer {
		limited := refuse(http.StatusTooManyRequests, onceward.CodeRateLimited)(r, forward)
		limited.header.Set("Retry-After", strconv.Itoa(seconds))
		return limited
	})))
	t.action.finish(probeOutput)
	t.given(t.hasReported, "It did not report.")
	t.expectWithin(pause+t.config.Timeout, func() bool { return len(t.seen(complete)) > 1 }, "It did not repeat its report.")
	t.expectWithin(0, func() bool {
		reports := t.seen(complete)
		return reports[1].at.Sub(reports[0].at) > pause*9/10 // some timers fire a little early
	}, "It repeated its report before Retry-After had passed.")
	t.expectResult()
}
