package desktop

import (
	"context"
	"math/bits"
	"net/http"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/desktop/journal"
)

// deliver sends an entry's report until the server answers. Only then is the report forgotten.
func (e *Executor) deliver(entry journal.Entry) (wasRefused bool) {
	err := e.sendToFit(entry)
	if isAnswered(err) {
		e.journal.Finish(entry)
	}
	if refused(err) && entry.Ending != journal.NeverStarted {
		e.config.Log.Warn().Err(err).Str("call", entry.ID).Msg("the server refused the report")
	}
	return refused(err)
}

// isAnswered reports whether the server itself has had a report. A refusal with no code may
// be a proxy's. The report is then kept, for the cancel that follows its lapse or for the next start.
func isAnswered(err error) bool { return err == nil || refused(err) && onceward.CodeOf(err) != "" }

// sendToFit sends an entry's report, with less of its data each time that it is refused for its size.
func (e *Executor) sendToFit(entry journal.Entry) error {
	err := e.send(entry.ID, entry.Token, *entry.Report)
	if entry.Report.Output != nil && client.StatusOf(err) == http.StatusRequestEntityTooLarge {
		entry = withOutput(entry, nil) // the result matters more
		err = e.send(entry.ID, entry.Token, *entry.Report)
	}
	// A proxy does not say what its limit is. Most are a power of two, as nginx's 1 MiB, so each of those is tried.
	for limit := 1 << bits.Len(uint(len(entry.Report.Data))) / 2; limit > reportOverhead && client.StatusOf(err) == http.StatusRequestEntityTooLarge; limit /= 2 {
		err = e.send(entry.ID, entry.Token, shortened(*entry.Report, entry.Ending, limit))
	}
	if status := client.StatusOf(err); status == http.StatusRequestEntityTooLarge || status == http.StatusBadRequest {
		err = e.send(entry.ID, entry.Token, withoutData(*withOutput(entry, nil).Report, entry.Ending))
	}
	return err
}

func (e *Executor) send(id string, token journal.Token, report api.Report) error {
	report.ExecutionToken = token.String()
	_, err := persist(e.lingering, e, func(ctx context.Context) (api.Reported, error) { return e.device.Complete(ctx, id, report) })
	return err
}
