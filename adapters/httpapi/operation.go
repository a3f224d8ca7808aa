package httpapi

import (
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/onceward/onceward/internal/admission"
	"github.com/onceward/onceward/internal/frames"
	"github.com/onceward/onceward/internal/quota"
)

// operation is the http.ResponseWriter of one request on a connection. Of an
// answer's header, only Retry-After is sent.
type operation struct {
	conn        *connection
	ctx         context.Context
	id          uint32
	requestBody []byte
	share       *quota.Share
	ticket      *admission.Ticket
	// route is the one that took the request, and gives a failure its shape.
	route *route
	// isLasting is set if a lastingAnswer ends the request.
	isLasting bool

	header http.Header
	status int
	unsent []byte
}

func (o *operation) Header() http.Header {
	if o.header == nil {
		o.header = http.Header{}
	}
	return o.header
}

func (o *operation) WriteHeader(status int) { o.status = status }

func (o *operation) Write(p []byte) (int, error) {
	o.unsent = append(o.unsent, p...)
	return len(p), nil
}

// FlushError sends what was written as parts. It is for http.ResponseController.
func (o *operation) FlushError() error { return o.send(frames.Part) }

// SetWriteDeadline has nothing to do: the connection drops a reader that stalls.
func (o *operation) SetWriteDeadline(time.Time) error { return nil }

func (o *operation) finish() {
	if err := o.share.ReserveToSend(len(o.unsent)); err != nil {
		o.unsent = nil
		o.conn.api.fail(o, o.route, err)
	}
	_ = o.send(frames.Answer) // it fails only if nobody is left to tell
}

// send sends all that is unsent, ending with a frame of the kind last.
func (o *operation) send(last frames.Kind) error {
	f := frames.Frame{Kind: frames.Part, ID: o.id, Status: uint16(o.status)}
	if text := o.header.Get("Retry-After"); text != "" {
		seconds, _ := strconv.ParseUint(text, 10, 16) // fail wrote it
		f.RetryAfter = uint16(seconds)
	}
	rest := o.unsent
	o.unsent = o.unsent[:0]
	for ; len(rest) > frames.MaxBody; rest = rest[frames.MaxBody:] {
		f.Body = rest[:frames.MaxBody]
		if err := o.conn.frames.Send(o.ctx, f); err != nil {
			return err
		}
	}
	f.Kind, f.Body = last, rest
	return o.conn.frames.Send(o.ctx, f)
}
