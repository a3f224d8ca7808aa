package httpapi

import (
	"context"
	"net/http"

	"github.com/onceward/onceward/internal/room"
)

// Mount serves a pattern of http.ServeMux, such as "/mcp" or "/", with a handler
// that does its own authentication. Call it before serving. The handler shares
// the node's room for bodies and answers, so its reads and writes may be refused.
func (a *API) Mount(pattern string, handler http.Handler) {
	a.site.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		body := &meteredReader{ReadCloser: r.Body, room: a.uploads}
		defer body.release()
		ctx, leave := a.answers.Enter(r.Context(), mountedCopies)
		defer leave()
		r = r.WithContext(ctx)
		r.Body = body
		handler.ServeHTTP(boundedWriter{w, ctx}, r)
	})
}

// boundedWriter fails a write that finds no room as if the reader had gone, since its answer may have begun.
type boundedWriter struct {
	http.ResponseWriter
	request context.Context
}

func (w boundedWriter) Write(p []byte) (int, error) {
	if err := room.Keep(w.request, len(p)); err != nil {
		return 0, err
	}
	return w.ResponseWriter.Write(p)
}

// Unwrap is for http.ResponseController.
func (w boundedWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
