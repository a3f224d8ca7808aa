package desktop

import (
	"context"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/desktop/journal"
)

// giveBack returns a claimed call to the server, to be approved as assessed. It
// reports false if the server refuses, so that the call is still this desktop's to report.
func (e *Executor) giveBack(entry journal.Entry, assessment api.Assessment) bool {
	ask := api.Ask{ExecutionToken: entry.Token.String(), Anew: entry.Approval.Digest != "", Assessment: assessment}
	if e.record(journal.Entry{ID: entry.ID, Stage: journal.Returning, Token: entry.Token, FileChanged: entry.FileChanged}) != nil {
		return false
	}
	e.questions.forget(entry.ID)
	_, err := persist(e.lingering, e, func(ctx context.Context) (api.Asked, error) { return e.device.Ask(ctx, entry.ID, ask) })
	return !refused(err)
}

// reportUnreturned reports a call that was to be given back as not started, in case
// that request never arrived. If it did, the server no longer knows the token, and refuses.
func (e *Executor) reportUnreturned(entry journal.Entry) (wasRefused bool) {
	if entry.Token == (journal.Token{}) {
		return false
	}
	entry = notStarted(errRestarted).onto(entry)
	err := e.send(entry.ID, entry.Token, *entry.Report)
	if err == nil {
		e.journal.Finish(entry)
	}
	return refused(err)
}

// abandonNextClaim reports a cancelled call as not started under the token of its next claim, since a copy of that
// claim may have landed after it was refused. The report can be as late, so the journal first rules out a run.
func (e *Executor) abandonNextClaim(unclaimed journal.Entry) {
	if entry := notStarted(errRestarted).onto(unclaimed.Claiming()); e.record(entry) == nil {
		e.deliver(entry)
	}
}
