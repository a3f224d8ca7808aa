package desktop

import (
	"context"
	"net/http"
	"strings"

	"github.com/onceward/onceward"
	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/desktop/journal"
)

const dataOmitted = "Its data was too large to deliver, or not JSON, and was left out."

// deliver sends an entry's report until the server answers. Only then is the report forgotten.
func (e *Executor) deliver(entry journal.Entry) (wasRefused bool) {
	err := e.send(entry.ID, entry.Token, *entry.Report)
	if status := client.StatusOf(err); status == http.StatusRequestEntityTooLarge || status == http.StatusBadRequest {
		message := strings.TrimSpace(entry.Report.Message.String() + " " + dataOmitted)
		err = e.send(entry.ID, entry.Token, newOutcome(entry.Ending, message, nil, api.ReportFlags{ResultOmitted: true}).report)
	}
	// A refusal with no code may be a proxy's. The report is then kept, for the
	// cancel that follows its lapse or for the next start.
	if err == nil || refused(err) && onceward.CodeOf(err) != "" {
		e.journal.Finish(entry)
	}
	if refused(err) && entry.Ending != journal.NeverStarted {
		e.config.Log.Warn().Err(err).Str("call", entry.ID).Msg("the server refused the report")
	}
	return refused(err)
}

func (e *Executor) send(id string, token journal.Token, report api.Report) error {
	report.ExecutionToken = token.String()
	_, err := persist(e.lingering, e, func(ctx context.Context) (api.Reported, error) { return e.device.Complete(ctx, id, report) })
	return err
}
