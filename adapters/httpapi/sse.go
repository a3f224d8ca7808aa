package httpapi

import (
	"errors"
	"net/http"
	"time"

	"github.com/onceward/onceward/api"
	"github.com/onceward/onceward/internal/sleep"
)

const (
	eventStreamType = "text/event-stream"
	// heartbeatEvery keeps proxies from closing a quiet stream, and lets a client notice a dead one.
	heartbeatEvery = 15 * time.Second
)

var errReaderGone = errors.New("the stream's reader has left or stalled")

// streamWriter writes an answer of any length. Each write has a deadline of its
// own, so a reader that stalls is dropped and one that keeps up never is.
type streamWriter struct {
	*request
	control *http.ResponseController
	buffer  []byte
}

// startStream begins a successful answer. The request can no longer be refused.
func (r *request) startStream(contentType string) *streamWriter {
	r.streaming = true
	r.ticket.ChargeAnswer(0)
	header := r.w.Header()
	header.Set("Content-Type", contentType)
	header.Set("Cache-Control", "no-cache")
	header.Set("X-Accel-Buffering", "no")
	header.Set("X-Content-Type-Options", "nosniff")
	return &streamWriter{request: r, control: http.NewResponseController(r.w)}
}

// Write sends p as soon as the caller has paid for it, unless the credential that opened the stream has ended.
func (s *streamWriter) Write(p []byte) (int, error) {
	if pause := s.ticket.ChargeSent(len(p)); pause > 0 && !sleep.For(s.ctx, pause) {
		return 0, errReaderGone
	}
	if err := s.api.auth.Recheck(s.caller); err != nil {
		return 0, err
	}
	_ = s.control.SetWriteDeadline(s.api.deadlineFor(int64(len(p)))) // if it fails, so does the write
	n, err := s.w.Write(p)
	if err == nil {
		err = s.control.Flush()
	}
	_ = s.control.SetWriteDeadline(time.Time{}) // HTTP/2 would end even an idle stream at the deadline
	if err != nil {
		return n, errReaderGone
	}
	return n, nil
}

// comment sends a line that clients ignore.
func (s *streamWriter) comment(text string) error {
	_, err := s.Write(appendComment(s.buffer[:0], text))
	return err
}

// event sends one server-sent event, whose id may be empty.
func (s *streamWriter) event(id, name string, data any) (err error) {
	if s.buffer, err = appendEvent(s.buffer[:0], id, name, data); err == nil {
		_, err = s.Write(s.buffer)
	}
	return err
}

func appendComment(b []byte, text string) []byte {
	return append(append(append(b, ": "...), text...), "\n\n"...)
}

func appendEvent(b []byte, id, name string, data any) ([]byte, error) {
	encoded, err := api.Marshal(data)
	if id != "" {
		b = append(append(append(b, "id: "...), id...), '\n')
	}
	b = append(append(append(b, "event: "...), name...), "\ndata: "...)
	return append(append(b, encoded...), "\n\n"...), err
}
