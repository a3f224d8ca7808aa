package httpapi

import (
	"fmt"
	"net/http"
	"strconv"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/internal/admission"
	"github.com/onceward/onceward/internal/quota"
)

// resultCopies is how many times over a result is in memory while its answer is built.
const resultCopies = 4

// answer writes a whole answer. If value cannot be encoded or there is no memory for it, it fails and has written nothing.
func (a *API) answer(share *quota.Share, ticket *admission.Ticket, w http.ResponseWriter, status int, mediaType string, value any) error {
	body, err := api.Marshal(value)
	if err != nil {
		return fmt.Errorf("encoding a %T failed", value) // the library's words can quote content
	}
	ticket.ChargeAnswer(len(body))
	if op, ok := w.(*operation); ok {
		op.status, op.unsent = status, body
		return nil
	}
	if err := share.ReserveToSend(len(body)); err != nil {
		return err
	}
	header := w.Header()
	header.Set("Content-Type", mediaType)
	header.Set("Content-Length", strconv.Itoa(len(body)))
	header.Set("Cache-Control", "no-store")
	header.Set("X-Content-Type-Options", "nosniff")
	_ = http.NewResponseController(w).SetWriteDeadline(a.deadlineFor(int64(len(body)))) // if it fails, so does the write
	w.WriteHeader(status)
	_, _ = w.Write(body) // it fails only if nobody is left to tell
	return nil
}
