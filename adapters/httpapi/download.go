package httpapi

import (
	"net/http"

	"github.com/onceward/onceward"
)

// downloadRoom bounds the answers over largeAnswer that wait for their readers. A claim's
// answer is never that large: a runner that did not mint its token could not ask for it again.
const (
	downloadRoom = 256 << 20
	largeAnswer  = 2 * onceward.MaxArgsBytes
)

// roomToSend takes room for body until release is called, or refuses.
func (a *API) roomToSend(body []byte) (release func(), err error) {
	if len(body) <= largeAnswer {
		return func() {}, nil
	}
	held := min(int64(len(body)), downloadRoom)
	if !a.downloads.TryAcquire(held) {
		return nil, errAnswersUnread
	}
	return func() { a.downloads.Release(held) }, nil
}

// boundedWriter holds a mounted handler to downloadRoom. Its answer may have
// begun, so a write that finds no room fails as if the reader had gone.
type boundedWriter struct {
	http.ResponseWriter
	api *API
}

func (w boundedWriter) Write(p []byte) (int, error) {
	release, err := w.api.roomToSend(p)
	if err != nil {
		return 0, err
	}
	defer release()
	return w.ResponseWriter.Write(p)
}

// Unwrap is for http.ResponseController.
func (w boundedWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
