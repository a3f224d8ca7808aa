package httpapi

import (
	"context"
	"io"
	"net/http"
	"slices"

	"github.com/onceward/onceward/internal/frames"
)

// startLastingStream begins an answer that any goroutine may write to, one at a time, until it closes out.
// If the reader leaves first, left is called, and must see to that. The handler must call wait before it
// returns. On a connection that takes no time, and nothing of the request is kept.
func (r *request) startLastingStream(contentType string, left func()) (out io.WriteCloser, wait func()) {
	if op, multiplexed := r.w.(*operation); multiplexed {
		r.streaming, op.isLasting = true, true
		op.conn.onCancel(op.ctx, op.id, left)
		return lastingAnswer{op.conn, op.id}, func() {}
	}
	response := lastingResponse{r.startStream(contentType), make(chan struct{})}
	return response, func() {
		defer context.AfterFunc(r.ctx, left)()
		<-response.closed
	}
}

// lastingResponse is a lasting stream over plain HTTP.
type lastingResponse struct {
	io.Writer
	closed chan struct{}
}

func (l lastingResponse) Close() error {
	close(l.closed)
	return nil
}

// lastingAnswer is a lasting stream on a connection.
type lastingAnswer struct {
	conn *connection
	id   uint32
}

func (l lastingAnswer) Write(p []byte) (int, error) {
	for part := range slices.Chunk(p, frames.MaxBody) {
		if err := l.send(frames.Part, part); err != nil {
			return 0, err
		}
	}
	return len(p), nil
}

func (l lastingAnswer) Close() error {
	defer l.conn.forget(0)
	l.conn.releaseID(l.id)
	return l.send(frames.Answer, nil)
}

func (l lastingAnswer) send(kind frames.Kind, body []byte) error {
	return l.conn.frames.Send(context.Background(), frames.Frame{Kind: kind, ID: l.id, Status: http.StatusOK, Body: body})
}
